import type { TerraformProvider, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuBucket, ITpuNetwork } from '../../app/interfaces';
import type { Step } from '../startup/steps';
import type { MountProfile } from './fuse';

export interface Mount {
  readonly mountPath: string;
  readonly readOnly?: boolean;
  readonly folder?: string;
  readonly profile?: MountProfile;
}

export interface PodVolume {
  /** The volume without its name. */
  readonly source: object;
  /** What the pod needs for it. */
  readonly annotations?: Readonly<Record<string, string>>;
}

export interface Member {
  readonly member: string;
  readonly provider?: TerraformProvider;
}

/** What a bucket supplies. It is reached from anywhere, by whoever is granted it. */
export interface BucketMounting {
  readonly bucket: ITpuBucket;
  /** Called for each mount, before the others. */
  prepare(mount: Mount): void;
  podVolume(mount: Mount & { readonly mountOptions?: string[] }, isOnHostNetwork: boolean): PodVolume;
  hostStep(mount: Mount & { readonly flags?: Record<string, string> }): Step;
  /** What a pod on the host's network needs beside its identity's grants. A repeated call gives the same resources. */
  grantToPods(scope: Construct, pods: Member, mount: Mount): TerraformResource[];
}

/** Where a volume is, and who can use it. */
export interface Site {
  /** A zone or a region. */
  readonly location?: string;
  /** For a file system, if it is known. */
  readonly network?: ITpuNetwork;
  /** For a disk, which only some generations can attach, and only in its zone. */
  readonly diskType?: string;
  /** With the reason and the remedy, for when there are more. */
  readonly hostLimit?: { readonly most: number; readonly advice: string };
}

/** What a PersistentVolume needs to stand for storage that is made outside the cluster. */
export interface CsiSource {
  readonly driver: 'pd' | 'filestore' | 'lustre';
  readonly volumeHandle: string;
  readonly volumeAttributes?: Readonly<Record<string, string>>;
  readonly mountOptions?: readonly string[];
  /** What the code says of it that a replacement would change. Kubernetes cannot edit a volume, so its name has this. */
  readonly identity: string;
}

/** A PersistentVolumeClaim that is in a cluster already. */
export interface ClaimSource {
  readonly name: string;
  readonly namespace: string;
  readonly clusterKey: string;
}

/** What a file system, a disk or a claim supplies. None of them asks who is reading. */
export interface VolumeMounting {
  readonly bucket?: undefined;
  readonly site: Site;
  readonly isReadOnly?: boolean;
  readonly inPods: CsiSource | ClaimSource;
  /** Absent for what only pods can mount. */
  hostStep?(mount: Mount): Step;
  /** What must exist before a pod mounts it. */
  readonly prerequisites: readonly TerraformResource[];
}

/** What one kind of `ITpuStorage` supplies. Workloads and startup scripts know storage only through this. */
export type Mounting = BucketMounting | VolumeMounting;
