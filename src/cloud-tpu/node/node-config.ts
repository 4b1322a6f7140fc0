import type { IResolvable } from 'cdktf';
import { generationNamed } from '../../catalog/shapes';
import { accelerator, type Accelerator } from '../../hardware/accelerator';
import { topology } from '../../hardware/shape-readers';
import { type BootDiskConfig, bootDiskFields, vmFields, type VmProps } from '../../tpu/host-props';
import { choice, flag, objectOf, type Readers, refine, word } from '../../validation/readers';
import { cidr, resourceLink } from '../../validation/values';

/** A slice by generation and topology. */
export interface AcceleratorConfig {
  /** The generation: `V4`, `V5P`, `V6E` and so on. `v5e` is sent as `V5LITE_POD`. */
  readonly type: string;
  /** Chips per side, such as `4x4x8`. */
  readonly topology: string;
}

/** The capacity that a node runs on. */
export interface SchedulingConfig {
  /**
   * Uses Spot capacity, which Google may take back at any time.
   * @default false
   */
  readonly spot?: boolean | IResolvable;
  /**
   * Like Spot, but ends after 24 hours.
   * @default false
   */
  readonly preemptible?: boolean | IResolvable;
  /**
   * Draws on any matching reservation.
   * @default false
   */
  readonly reserved?: boolean | IResolvable;
  /**
   * The name or path of one reservation to draw on. It is sent through v2alpha1.
   * @default - no named reservation
   */
  readonly reservationName?: string;
  /**
   * `STANDARD`, `SPOT`, or `RESERVATION_BOUND` for a calendar-mode reservation. It is sent through v2alpha1.
   * @default - what the other fields imply
   */
  readonly provisioningModel?: string;
}

/** The Cloud TPU API's `Node`: one slice. */
export interface NodeConfig extends VmProps {
  /**
   * The slice, such as `v6e-16`. See `AcceleratorType`.
   * @default - `acceleratorConfig` must be set
   */
  readonly acceleratorType?: string | Accelerator;
  /**
   * The slice by generation and topology, in place of `acceleratorType`.
   * @default - `acceleratorType` must be set
   */
  readonly acceleratorConfig?: AcceleratorConfig;
  /**
   * The software image.
   * @default - the generation's own, for JAX and PyTorch; required when the generation is not known at synth
   */
  readonly runtimeVersion?: string;
  /**
   * An IPv4 block for the node. Workers seem to draw on their subnet regardless, so it is best left out.
   * @default - Google's choice
   */
  readonly cidrBlock?: string;
  /**
   * Spot, preemptible or reserved capacity.
   * @default - on demand, or what the queued resource says
   */
  readonly schedulingConfig?: SchedulingConfig;
  /**
   * The boot disk of each host. A size is sent through v2alpha1.
   * @default - 100 GB, with a key that Google manages
   */
  readonly bootDiskConfig?: BootDiskConfig;
  /**
   * Signals the job to save a checkpoint before maintenance. It is sent through v2alpha1.
   * @default false
   */
  readonly autocheckpointEnabled?: boolean | IResolvable;
}

export const provisioningModel = choice(['STANDARD', 'SPOT', 'RESERVATION_BOUND']);

export const nodeFields: Readers<NodeConfig> = {
  acceleratorType: accelerator,
  acceleratorConfig: objectOf<AcceleratorConfig>(
    { type: refine(word, (type) => generationNamed(type)?.configType ?? type.toUpperCase()), topology },
    { required: { type: "'V5P'", topology: "'2x2x4'" } },
  ),
  runtimeVersion: word,
  ...vmFields,
  cidrBlock: cidr(),
  schedulingConfig: objectOf<SchedulingConfig>({
    spot: flag,
    preemptible: flag,
    reserved: flag,
    reservationName: resourceLink,
    provisioningModel,
  }),
  bootDiskConfig: objectOf<BootDiskConfig>(bootDiskFields),
  autocheckpointEnabled: flag,
};

/** Props that other constructs have at this level. */
export const NOT_IN_A_NODE = {
  spot: 'Set it on the QueuedResource itself.',
  reservationName: 'Set it on the QueuedResource itself.',
  sliceCount: 'Several slices need a QueuedResource.',
  flexStart: 'Flex-start is a prop of QueuedResource, TpuSlice and TpuNodePool.',
  topology: 'Use acceleratorConfig: { type, topology }.',
  machineType: 'acceleratorType also takes a single-host machine type.',
};
