/** Lets a workload's pods act as a Google service account, and reach their buckets. */
import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuIdentity } from '../app/interfaces';
import { type AnyCluster, detailsOf, providerIn, readinessOf } from '../gke/common/cluster-details';
import type { Fields } from '../gke/kubernetes/fields';
import { needsApis } from '../surroundings/apis/needs-apis';
import { TpuIdentity } from '../surroundings/identity/tpu-identity';
import { google } from '../terraform/bindings';
import { dependOn } from '../terraform/dependencies';
import { referencedResource } from '../terraform/references';
import { isKnown } from '../terraform/tokens';
import type { Problems } from '../validation/problems';
import { bucketMountsOf } from './mounts';
import type { Reads, WorkloadProps } from './workload-props';

export interface Account {
  readonly identity: ITpuIdentity;
  /** The grants to the Kubernetes service account. */
  readonly bindings: TerraformResource[];
}

interface Workload {
  readonly props: WorkloadProps & Reads;
  readonly name: string;
  readonly namespace: string;
  readonly hostNetwork?: boolean;
}

export function createAccount(
  scope: Construct,
  cluster: AnyCluster,
  { props, name, namespace, hostNetwork }: Workload,
): Account {
  const mounts = bucketMountsOf(props);
  const provider = providerIn(TerraformStack.of(scope), cluster);
  const identity =
    props.identity ?? new TpuIdentity(scope, 'Pods', { project: detailsOf(cluster).project, provider });
  for (const mount of mounts) {
    mount.mounting.prepare(mount);
    if (mount.readOnly) mount.storage.grantRead(identity);
    else mount.storage.grantReadWrite(identity);
  }
  props.streamed?.grantRead(identity);

  const binding = bindAccount(scope, cluster, identity, `${namespace}/${name}`);
  const grant = { provider, member: memberOf(cluster, `${namespace}/${name}`) };
  const direct = hostNetwork
    ? mounts.flatMap((mount) => mount.mounting.grantToPods(scope, grant, mount))
    : [];
  direct.forEach((each) => dependOn(each, readinessOf(cluster)));
  return { identity, bindings: [binding, ...new Set(direct)] };
}

export const memberOf = (cluster: AnyCluster, account: string): string =>
  `serviceAccount:${cluster.project}.svc.id.goog[${account}]`;

/** Lets the Kubernetes service account `NAMESPACE/NAME` act as the identity. */
export function bindAccount(
  scope: Construct,
  cluster: AnyCluster,
  identity: ITpuIdentity,
  account: string,
): TerraformResource {
  const created = referencedResource(identity.email, 'google_service_account');
  const binding = new (google.ServiceAccountIamMember())(scope, 'WorkloadIdentity', {
    provider: providerIn(TerraformStack.of(scope), cluster),
    member: memberOf(cluster, account),
    role: 'roles/iam.workloadIdentityUser',
    serviceAccountId: created?.getStringAttribute('name') ?? `projects/-/serviceAccounts/${identity.email}`,
  });
  needsApis(binding, 'iam', 'iamcredentials');
  // Google creates the project's identity pool with its first cluster.
  dependOn(binding, readinessOf(cluster));
  return binding;
}

export const serviceAccountOf = (metadata: Fields, { email }: ITpuIdentity): Fields => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { ...metadata, annotations: { 'iam.gke.io/gcp-service-account': email } },
});

export function checkIsServiceAccount(identity: ITpuIdentity | undefined, problems: Problems): void {
  if (!isKnown(identity?.email) || identity.email.endsWith('.gserviceaccount.com')) return;
  const remedy = `Pods can act only as a service account, and ${identity.email} is none. Pass NAME@PROJECT.iam.gserviceaccount.com.`;
  problems.refuse('INVALID_VALUE', identity, remedy);
}
