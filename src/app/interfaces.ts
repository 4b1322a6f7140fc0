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
  /** The ways out that this network is known to lack for a worker without an external address, such as `Cloud NAT`. */
  readonly missingEgress: string[];
  /** The resources that must exist before a TPU boots on this network. */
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
  /** Lets the account list and read the bucket's objects, and read the bucket's settings. */
  grantBucketRead(bucket: ITpuBucket): void;
  /** Lets the account read, write and delete the bucket's objects, and read the bucket's settings. */
  grantBucketReadWrite(bucket: ITpuBucket): void;
  /** Lets the account read a Secret Manager secret, given by its id or its `projects/…/secrets/…` path. */
  grantSecretAccess(secret: string): void;
  /** Lets the account pull from a repository, given as `projects/…/locations/…/repositories/…` or `LOCATION-docker.pkg.dev/PROJECT/NAME`. */
  grantArtifactRegistryRead(repository: string): void;
  /** Gives the account a role, such as `roles/tpu.viewer`, on its whole project. */
  grantProjectRole(role: string): void;
}

/** Storage that pods and hosts can mount, through a workload's `volumes` or `StartupScript.mount`: a bucket, a file system, a disk or a claim. */
export interface ITpuStorage extends IConstruct {
  /** Lets the identity read the storage. For a bucket, that is to list and read objects, and to read its settings. Other storage needs no grant. */
  grantRead(identity: ITpuIdentity): void;
  /** Lets the identity read the storage as `grantRead` does, and write and delete in it. */
  grantReadWrite(identity: ITpuIdentity): void;
}

/** A Cloud Storage bucket, created or existing. */
export interface ITpuBucket extends ITpuStorage {
  /** The bucket's name. */
  readonly bucketName: string;
  /** `gs://` and the name. */
  readonly url: string;
  /** The bucket's region or multi-region, if it is known. */
  readonly location?: string;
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
