import type { TerraformResource } from 'cdktf';
import type { IConstruct } from 'constructs';
import { instance, type Reader } from '../validation/readers';

/** A network that TPUs can join, created or existing. */
export interface ITpuNetwork extends IConstruct {
  /** The VPC's path. */
  readonly networkId: string;
  /** The subnetwork's path. */
  readonly subnetworkId: string;
  /** The subnetwork's region. */
  readonly region: string;
  /** The subnetwork's range, if it is known. */
  readonly cidrBlock?: string;
  /** The network tag that the firewall rules apply to, if this construct makes any. */
  readonly workerTag?: string;
  /** The networks of the second and later NICs. */
  readonly extraNetworks: ITpuNetwork[];
  /** What a worker without an external address is known to lack here, such as `Cloud NAT`. */
  readonly missingEgress: string[];
  /** What must exist before a TPU boots here. */
  readonly prerequisites: TerraformResource[];
  /** A /29 for a TPU Node. It depends on the key alone, so it stays put as other nodes come and go. */
  nodeBlock(key: string): string;
}

/** A service account that TPUs can run as, created or existing. */
export interface ITpuIdentity extends IConstruct {
  /** The account's email address. */
  readonly email: string;
  /** The grants that must exist before a TPU boots with it. */
  readonly prerequisites: TerraformResource[];
  /** Lets it list and read the bucket's objects, and read the bucket's settings. */
  grantBucketRead(bucket: ITpuBucket): void;
  /** The same, and lets it write and delete objects. */
  grantBucketReadWrite(bucket: ITpuBucket): void;
  /** Lets it read a Secret Manager secret, given by its id or its `projects/…/secrets/…` path. */
  grantSecretAccess(secret: string): void;
  /** Lets it pull from a repository, given as `projects/…/locations/…/repositories/…` or `LOCATION-docker.pkg.dev/PROJECT/NAME`. */
  grantArtifactRegistryRead(repository: string): void;
  /** Gives it a role, such as `roles/tpu.viewer`, on its whole project. */
  grantProjectRole(role: string): void;
}

/** A Cloud Storage bucket, created or existing. */
export interface ITpuBucket extends IConstruct {
  /** The bucket's name. */
  readonly bucketName: string;
  /** `gs://` and the name. */
  readonly url: string;
  /** The bucket's region or multi-region, if it is known. */
  readonly location?: string;
  /** Lets the identity list and read objects, and read the bucket's settings. */
  grantRead(identity: ITpuIdentity): void;
  /** The same, and lets it write and delete objects. */
  grantReadWrite(identity: ITpuIdentity): void;
}

export const network: Reader<ITpuNetwork> = instance(
  (value) => 'subnetworkId' in value && 'prerequisites' in value,
  'a TpuNetwork, or TpuNetwork.fromExisting(...) for one that exists',
);

export const identity: Reader<ITpuIdentity> = instance(
  (value) => 'grantBucketRead' in value,
  'a TpuIdentity, or TpuIdentity.fromEmail(...) for an account that exists',
);

export const bucket: Reader<ITpuBucket> = instance(
  (value) => 'bucketName' in value && 'grantRead' in value,
  'a TpuBucket, or TpuBucket.fromName(...) for one that exists',
);
