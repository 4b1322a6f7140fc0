/** Lets a workload's pods act as a Google service account, and reach their buckets. */
import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuIdentity } from '../app/interfaces';
import { detailsOf, providerIn, readinessOf } from '../gke/common/cluster-details';
import { needsApis } from '../surroundings/apis/needs-apis';
import { TpuIdentity } from '../surroundings/identity/tpu-identity';
import { mountingOf } from '../surroundings/storage/kinds';
import { google } from '../terraform/bindings';
import { dependOn } from '../terraform/dependencies';
import { referencedResource } from '../terraform/references';
import { mountsOf } from './mounts';
import type { ResolvedWorkload } from './resolve-workload';

export interface Account {
  readonly identity: ITpuIdentity;
  /** The grants to the Kubernetes service account. */
  readonly bindings: TerraformResource[];
}

export function createAccount(
  scope: Construct,
  { props, nodes, name, namespace, hostNetwork }: ResolvedWorkload,
): Account {
  const cluster = nodes.cluster!;
  const mounts = mountsOf(props);
  const provider = providerIn(TerraformStack.of(scope), cluster);
  const identity =
    props.identity ?? new TpuIdentity(scope, 'Pods', { project: detailsOf(cluster).project, provider });
  for (const mount of mounts) {
    mountingOf(mount.storage).prepare(mount);
    if (mount.readOnly) mount.storage.grantRead(identity);
    else mount.storage.grantReadWrite(identity);
  }

  const grant = { provider, member: `serviceAccount:${cluster.project}.svc.id.goog[${namespace}/${name}]` };
  const created = referencedResource(identity.email, 'google_service_account');
  const binding = new (google.ServiceAccountIamMember())(scope, 'WorkloadIdentity', {
    ...grant,
    role: 'roles/iam.workloadIdentityUser',
    serviceAccountId: created?.getStringAttribute('name') ?? `projects/-/serviceAccounts/${identity.email}`,
  });
  needsApis(binding, 'iam', 'iamcredentials');

  const direct = hostNetwork
    ? mounts.flatMap((mount) => mountingOf(mount.storage).grantToPods(scope, grant, mount))
    : [];
  const bindings = [binding, ...new Set(direct)];
  // Google creates the project's identity pool with its first cluster.
  bindings.forEach((each) => dependOn(each, readinessOf(cluster)));
  return { identity, bindings };
}
