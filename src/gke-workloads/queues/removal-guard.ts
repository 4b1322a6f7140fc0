/**
 * Refuses the removal of a team that has unfinished jobs. By then the team has left the code, so the cluster must do it.
 * A release that depends on all that the jobs need is the first to go, and an admission policy refuses its uninstall.
 */
import { TerraformLocal, type TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { jsonOf } from '../../terraform/locals';
import { shortHash, slug } from '../../formats/slug';
import type { AnyCluster } from '../../gke/common/cluster-details';
import { KUEUE_NAMESPACE } from '../../gke/kubernetes/controllers';
import { setUnprinted } from '../../gke/kubernetes/deliveries';
import type { Fields } from '../../gke/kubernetes/fields';
import { addRelease } from '../../gke/kubernetes/release';

const ADMISSION = 'admissionregistration.k8s.io/v1';

const HAS_ENDED =
  'has(params.metadata.deletionTimestamp) || (has(params.status) && has(params.status.terminalState) && params.status.terminalState != "")';

function guardObjects(team: string, name: string): Fields[] {
  // Helm's record of the release gets these labels too. With that refused as well, the release stays as it was.
  const labels = { name, status: 'uninstalling' };
  const remedy = `Wait for its end, or end all with: kubectl delete jobsets --all --namespace ${team}`;
  const policy = {
    // Where JobSet is gone, so are its jobs.
    failurePolicy: 'Ignore',
    paramKind: { apiVersion: 'jobset.x-k8s.io/v1alpha2', kind: 'JobSet' },
    matchConstraints: {
      objectSelector: { matchLabels: labels },
      resourceRules: [
        {
          apiGroups: [''],
          apiVersions: ['v1'],
          resources: ['configmaps', 'secrets'],
          operations: ['CREATE', 'UPDATE'],
        },
      ],
    },
    validations: [
      {
        expression: HAS_ENDED,
        messageExpression: `"The team ${team} cannot be removed, since its job " + params.metadata.name + " has not ended. ${remedy}"`,
      },
    ],
  };
  const binding = {
    policyName: name,
    validationActions: ['Deny'],
    paramRef: { namespace: team, selector: {}, parameterNotFoundAction: 'Allow' },
  };
  const annotations = {
    'helm.sh/hook': 'pre-delete',
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
  };
  return [
    { apiVersion: ADMISSION, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec: policy },
    { apiVersion: ADMISSION, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name }, spec: binding },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels, annotations } },
  ];
}

export function addRemovalGuard(scope: Construct, cluster: AnyCluster, team: string): TerraformResource {
  const name = `tputeam-${slug(team, 30)}-${shortHash(team)}`;
  const release = addRelease(scope, 'Guard', { cluster, name, namespace: KUEUE_NAMESPACE });
  setUnprinted(release, jsonOf(new TerraformLocal(scope, 'GuardManifests', guardObjects(team, name))));
  return release;
}
