/** A Helm chart that installs the objects in its values. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { CHART_PATH } from '../../contract/helm-releases';
import { onSynthesize } from '../../terraform/cdktf-internals';
import { TreeState } from '../../terraform/tree-state';
import type { Amendment } from './amendments';
import type { ReleaseName } from './release-names';

// A change of the path or the version upgrades every release, which runs each deleted job again.
export const CHART = { chart: CHART_PATH, version: '1.0.0' };

/** The annotation of an object that an uninstall leaves. */
export const KEPT_BY_HELM = { 'helm.sh/resource-policy': 'keep' };

const AMEND = `{{- $file := printf "amendments/%s/%s.%s.json" .Release.Namespace .Release.Name (first (.Values.objects | default (list dict))).kind }}
{{- range $step := ternary "" (.Files.Get $file) (hasKey .Values "amended") | default "[]" | fromJsonArray }}
  {{- $at := $.Values.objects }}
  {{- range $step.within }}{{ $at = index $at (ternary . (int .) (kindIs "string" .)) }}{{ end }}
  {{- if not (hasKey $step "field") }}{{ $_ := set $.Values "objects" (concat $at $step.append) }}
  {{- else if hasKey $step "value" }}{{ $_ := set $at $step.field $step.value }}
  {{- else if not (hasKey $step "append") }}{{ $_ := unset $at $step.field }}
  {{- else if kindIs "string" $step.append }}{{ $_ := set $at $step.field (print (get $at $step.field) $step.append) }}
  {{- else }}{{ $_ := set $at $step.field (concat (get $at $step.field) $step.append) }}
  {{- end }}
{{- end }}
`;

// Helm removes a field that the last revision had, and Kubernetes then takes 1, so a count that was once written is
// carried on. An object that never had one is marked and goes on without, since a rollback would bring an old count back.
const KEEP_REPLICAS = `  {{- if and (has $object.kind (list "Deployment" "LeaderWorkerSet")) (not (hasKey $object.spec "replicas")) }}
    {{- $live := lookup $object.apiVersion $object.kind ($object.metadata.namespace | default $.Release.Namespace) $object.metadata.name }}
    {{- $mark := "cdktf-google-tpu/uncounted" }}
    {{- if and $live (not (dig "metadata" "annotations" $mark "" $live)) }}
      {{- $_ := set $object.spec "replicas" $live.spec.replicas }}
    {{- else }}
      {{- $_ := set $object.metadata "annotations" (set ($object.metadata.annotations | default dict) $mark "true") }}
    {{- end }}
  {{- end }}
`;

// What may change under a running job comes apart from its objects, which stay as they were installed.
const EDIT_JOB = `{{- range $field, $value := .Values.edits }}
  {{- $job := first $.Values.objects }}
  {{- $holders := dict "metadata" $job "ttlSecondsAfterFinished" $job.spec }}
  {{- $_ := set (get $holders $field | default $job.metadata.labels) $field $value }}
{{- end }}
`;

// Helm refuses an object that it did not create, so a namespace that is to outlive the release is left out if it is another's.
const SKIP_FOREIGN_NAMESPACE = `  {{- if and (eq $object.kind "Namespace") (eq (dig "metadata" "annotations" "helm.sh/resource-policy" "" $object) "keep") }}
    {{- with lookup "v1" "Namespace" "" $object.metadata.name }}
      {{- if ne (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $.Release.Name }}{{ $object = dict }}{{ end }}
    {{- end }}
  {{- end }}
`;

const FILES = {
  'Chart.yaml': `apiVersion: v2\nname: cdktf-google-tpu\nversion: ${CHART.version}\n`,
  // toJson prints text without reading it as a template.
  'templates/objects.yaml': `${AMEND}${EDIT_JOB}{{- range $object := .Values.objects }}\n${KEEP_REPLICAS}${SKIP_FOREIGN_NAMESPACE}---\n{{ with $object }}{{ toJson . }}{{ end }}\n{{- end }}\n`,
};

const AMENDMENTS = new TreeState<Map<string, { readonly owner: Construct; readonly json: string }>>(
  'amendments',
);

/**
 * Has the chart amend a release's objects, of which the first is a `kind`. Terraform sees no change in that. False if it
 * cannot: the release has no plain name, or one of that name on another cluster needs other amendments.
 */
export function amendInChart(
  owner: Construct,
  { namespace, name }: ReleaseName,
  kind: string,
  steps: Amendment[],
): boolean {
  if (![namespace, name].every((each) => /^[\w.-]+$/.test(each))) return steps.length === 0;
  const stack = TerraformStack.of(owner);
  const files = AMENDMENTS.get(stack) ?? AMENDMENTS.set(stack, new Map());
  const [file, json] = [
    `amendments/${namespace}/${name}.${kind}.json`,
    `${JSON.stringify(steps, null, 2)}\n`,
  ];
  const other = files.get(file);
  if (other && other.owner !== owner) return other.json === json;
  files.set(file, { owner, json });
  return true;
}

/** Writes the chart below the stack's working directory at each synth. */
export function addChart(construct: Construct): void {
  onSynthesize(construct, (workingDirectory) => {
    const stack = TerraformStack.of(construct);
    const folder = join(workingDirectory, CHART.chart);
    const amendments = [...(AMENDMENTS.get(stack) ?? [])].map(([file, { json }]) => [file, json]);
    rmSync(folder, { recursive: true, force: true });
    for (const [file, content] of [...Object.entries(FILES), ...amendments]) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), content);
    }
  });
}
