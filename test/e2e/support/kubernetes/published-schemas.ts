/** Reduces what Kubernetes and a CustomResourceDefinition publish to the form of src/gke/kubernetes/patches/schemas.json. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { controllerFiles, jobSetDefinition } from '../../../../scripts/support/tools';
import type { ControlPlane } from './control-plane';

export const readDefinition = (path = jobSetDefinition()) => parse(readFileSync(path, 'utf8'));

const KUEUE_KINDS =
  'admissionchecks clusterqueues cohorts localqueues provisioningrequestconfigs resourceflavors workloadpriorityclasses';

export const leaderWorkerSetDefinition = () =>
  readDefinition(join(controllerFiles('lws'), 'definitions/leaderworkerset.x-k8s.io_leaderworkersets.yaml'));

export const kueueDefinitions = () =>
  KUEUE_KINDS.split(' ').map((plural) =>
    readDefinition(join(controllerFiles('kueue'), `definitions/kueue.x-k8s.io_${plural}.yaml`)),
  );

/** Kubernetes' own kinds that people install beside a job, by API. */
const KINDS = {
  v1: 'ConfigMap LimitRange Namespace PersistentVolume PersistentVolumeClaim Pod ResourceQuota Secret Service ServiceAccount',
  'apps/v1': 'DaemonSet Deployment StatefulSet',
  'autoscaling/v2': 'HorizontalPodAutoscaler',
  'batch/v1': 'CronJob Job',
  'networking.k8s.io/v1': 'Ingress NetworkPolicy',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'scheduling.k8s.io/v1': 'PriorityClass',
  'storage.k8s.io/v1': 'StorageClass',
};

/** Kubernetes 1.34 lists these and drops them in silence, since their feature gates are off. */
const GATED = {
  PodSpec: ['hostnameOverride'],
  Container: ['restartPolicyRules'],
  EnvVarSource: ['fileKeyRef'],
  Lifecycle: ['stopSignal'],
  Volume: ['image'],
  VolumeProjection: ['clusterTrustBundle', 'podCertificate'],
  TypedObjectReference: ['namespace'],
};
/** A definition keeps only these of a template's metadata. */
const TEMPLATE_METADATA = ['annotations', 'finalizers', 'labels', 'name', 'namespace'];
const SCALARS = { Quantity: 'quantity', IntOrString: 'integer-or-string', Time: 'string' };

class Types {
  readonly all: Record<string, Record<string, string>> = {};

  private readonly references = new Map<string, string>();

  constructor(private readonly components: object) {}

  of(schema, name: string): string {
    const reference = (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);
    if (reference) {
      const short = reference.split('.').at(-1);
      if ((this.references.get(short) ?? reference) !== reference)
        throw new Error(`Two types are named ${short}.`);
      this.references.set(short, reference);
      return SCALARS[short] ?? this.of(this.components[reference], short);
    }
    if (schema.enum) return `(${schema.enum.join('|')})`;
    if (schema['x-kubernetes-int-or-string']) return schema.pattern ? 'quantity' : 'integer-or-string';
    if (schema.items) return `${this.of(schema.items, name)}[]`;
    if (schema.additionalProperties) return `${this.of(schema.additionalProperties, name)}{}`;
    if (schema.type !== 'object') return schema.type;
    this.all[name] ??= Object.fromEntries(
      Object.entries<any>(schema.properties ?? {}).map(([field, inner]) => [
        field,
        this.ofField(name, field, inner, schema.properties) + (schema.required?.includes(field) ? '!' : ''),
      ]),
    );
    return name;
  }

  private ofField(owner: string, field: string, schema, siblings): string {
    if (GATED[owner]?.includes(field)) return 'gated';
    if (field === 'status' && 'apiVersion' in siblings) return 'server';
    // Its other values are gated too.
    if (`${owner}.${field}` === 'Container.restartPolicy') return '(Always)';
    // An account keeps only the names of its secrets.
    if (`${owner}.${field}` === 'ServiceAccount.secrets') {
      const fields = Object.keys(this.components['io.k8s.api.core.v1.ObjectReference'].properties);
      this.all.SecretName = Object.fromEntries(
        fields.map((each) => [each, each === 'name' ? 'string' : 'server']),
      );
      return 'SecretName[]';
    }
    if (field === 'metadata') return /Template/.test(owner) ? 'TemplateMeta' : 'ObjectMeta';
    // The definition has a copy of this type, without the values of its enums.
    if (`${owner}.${field}` === 'JobSet.spec.replicatedJobs.template') return 'JobTemplateSpec';
    if (/^LeaderWorkerSet.*\.(leader|worker)Template$/.test(`${owner}.${field}`)) return 'PodTemplateSpec';
    return this.of(schema, `${owner}.${field}`);
  }
}

export async function componentsOf(plane: ControlPlane) {
  const components = {};
  for (const group of Object.keys(KINDS).map((api) => (api === 'v1' ? 'api/v1' : `apis/${api}`)))
    Object.assign(components, (await plane.call('GET', `/openapi/v3/${group}`)).body.components.schemas);
  return components;
}

export async function publishedSchemas(plane: ControlPlane, definitions: any[]) {
  const components = await componentsOf(plane);
  const types = new Types(components);
  const apiVersions = {};
  for (const [api, kinds] of Object.entries(KINDS))
    for (const kind of kinds.split(' ')) {
      const module = api === 'v1' ? 'core.v1' : api.replace(/(\.[^/]*)?\//, '.');
      apiVersions[types.of({ $ref: `io.k8s.api.${module}.${kind}` }, kind)] = api;
    }
  for (const { spec } of definitions) {
    const { name, schema } = spec.versions.at(-1);
    apiVersions[types.of(schema.openAPIV3Schema, spec.names.kind)] = `${spec.group}/${name}`;
  }
  types.all.apiVersions = { ...apiVersions, ComputeClass: 'cloud.google.com/v1' };

  const { properties } = components['io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta'];
  const metadata = (own: string[]) =>
    Object.fromEntries(
      Object.keys(properties).map((field) => [
        field,
        own.includes(field) ? types.of(properties[field], field) : 'server',
      ]),
    );
  types.all.TemplateMeta = metadata(TEMPLATE_METADATA);
  types.all.ObjectMeta = metadata([...TEMPLATE_METADATA, 'ownerReferences']);
  return Object.fromEntries(Object.entries(types.all).sort(([a], [b]) => (a < b ? -1 : 1)));
}
