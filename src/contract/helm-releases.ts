/** What synth, the command and the post-renderer agree on of Helm releases. The names are frozen. */
export const CHART_PATH = './charts/cdktf-google-tpu';
export const WORKLOAD_RELEASE_PREFIX = 'tpu-';
/** Of the releases beside a workload's own. They are no longer than its prefix, so that every name fits. */
export const VOLUMES_RELEASE_PREFIX = 'tpv-';
export const EXPOSURE_RELEASE_PREFIX = 'tpx-';
export const QUEUES_RELEASE = 'tpuqueues';
/** The alias of each helm provider that the library declares starts with this. */
export const HELM_ALIAS_PREFIX = 'tpu_';
export const WORKLOAD_LABEL = 'cdktf-google-tpu/workload';

/** What the post-renderer is given. `name` may start with `NAMESPACE/`. */
export interface ChartPatch {
  readonly kind: string;
  readonly name: string;
  readonly fields: object;
  /** The chart need not have the object. */
  readonly isOptional?: boolean;
}
