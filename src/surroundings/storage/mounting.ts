import type { TerraformProvider, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { Step } from '../startup/steps';

export interface Mount {
  readonly mountPath: string;
  readonly readOnly?: boolean;
  readonly folder?: string;
}

export interface PodVolume {
  /** The pod's volumes are named after this and their place in the list. */
  readonly stem: string;
  /** The volume without its name. */
  readonly source: object;
  /** What the pod needs for it. */
  readonly annotations?: Readonly<Record<string, string>>;
}

/** What one kind of `ITpuStorage` supplies. Workloads and startup scripts know storage only through this. */
export interface Mounting {
  /** Called for each mount, before the others. */
  prepare(mount: Mount): void;
  podVolume(mount: Mount & { readonly mountOptions?: string[] }, isOnHostNetwork: boolean): PodVolume;
  hostStep(mount: Mount & { readonly flags?: Record<string, string> }): Step;
  /** What a pod on the host's network needs beside its identity's grants. A repeated call gives the same resources. */
  grantToPods(scope: Construct, pods: Member, mount: Mount): TerraformResource[];
}

export interface Member {
  readonly member: string;
  readonly provider?: TerraformProvider;
}
