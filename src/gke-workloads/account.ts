/** Lets a workload's pods act as a Google service account, and reach their buckets. */
import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuIdentity } from '../app/interfaces';
import { shortHash } from '../formats/slug';
import { detailsOf, providerIn, readinessOf } from '../gke/common/cluster-details';
import { FURTHER_APIS } from '../surroundings/apis/further-apis';
import { BUCKET_ROLES } from '../surroundings/identity/grant-targets';
import { TpuIdentity } from '../surroundings/identity/tpu-identity';
import { noteWritableMount } from '../surroundings/storage/fuse';
import { google } from '../terraform/bindings';
import { dependOn } from '../terraform/dependencies';
import { referencedResource, replacedWith } from '../terraform/references';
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
  const { mounts = [] } = props;
  const provider = providerIn(TerraformStack.of(scope), cluster);
  const identity =
    props.identity ?? new TpuIdentity(scope, 'Pods', { project: detailsOf(cluster).project, provider });
  for (const { bucket, readOnly } of mounts) {
    if (readOnly) bucket.grantRead(identity);
    else bucket.grantReadWrite(identity);
    if (!readOnly) noteWritableMount(bucket);
  }

  const grant = { provider, member: `serviceAccount:${cluster.project}.svc.id.goog[${namespace}/${name}]` };
  const created = referencedResource(identity.email, 'google_service_account');
  const binding = new (google.ServiceAccountIamMember())(scope, 'WorkloadIdentity', {
    ...grant,
    role: 'roles/iam.workloadIdentityUser',
    serviceAccountId: created?.getStringAttribute('name') ?? `projects/-/serviceAccounts/${identity.email}`,
  });
  FURTHER_APIS.set(binding, ['iam', 'iamcredentials']);

  // On the host's network the driver logs in as the Kubernetes account itself.
  const direct = new Map<string, TerraformResource>();
  for (const { bucket, readOnly } of hostNetwork ? mounts : []) {
    const role = readOnly ? BUCKET_ROLES.read : BUCKET_ROLES.readWrite;
    const id = `Mount-${shortHash(`${bucket.node.path} ${role}`)}`;
    const lifecycle = replacedWith(scope, bucket.bucketName, 'google_storage_bucket');
    if (!direct.has(id))
      direct.set(
        id,
        new (google.StorageBucketIamMember())(scope, id, {
          ...grant,
          role,
          bucket: bucket.bucketName,
          lifecycle,
        }),
      );
  }

  const bindings = [binding, ...direct.values()];
  // Google creates the project's identity pool with its first cluster.
  bindings.forEach((each) => dependOn(each, readinessOf(cluster)));
  return { identity, bindings };
}
