/** The parts of a patched workload that the checks and the corrections read. Any of them may be a token. */
import { type Fields, itemsOf, plain, valueAt } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import type { Metadata } from '../gke/kubernetes/patches/check-object';
import type { Problems } from '../validation/problems';

export const TPU = 'google.com/tpu';
export const WORKER_TEMPLATE = 'workerTemplate';

type Amounts = Readonly<Record<string, string | number>>;
type Port = string | number;
type Probe = Readonly<Partial<Record<'httpGet' | 'tcpSocket' | 'grpc', { readonly port: Port }>>>;

export interface Container extends Partial<
  Record<'readinessProbe' | 'livenessProbe' | 'startupProbe', Probe>
> {
  readonly name: string;
  readonly image?: string;
  readonly command?: string[];
  readonly args?: string[];
  readonly env?: { readonly name: string; readonly value?: string }[];
  readonly ports?: { readonly name?: string; readonly containerPort: number }[];
  readonly resources?: { readonly limits?: Amounts; readonly requests?: Amounts };
  readonly restartPolicy?: string;
  lifecycle?: Fields;
  readonly volumeMounts?: { readonly name: string; readonly mountPath: string }[];
}

export interface Volume {
  readonly name: string;
  readonly emptyDir?: { readonly medium?: string; readonly sizeLimit?: string };
  readonly csi?: {
    readonly driver: string;
    readonly readOnly?: boolean;
    readonly volumeAttributes?: Record<string, string>;
  };
}

export interface PodSpec {
  readonly containers: Container[];
  readonly initContainers?: Container[];
  volumes?: Volume[];
  readonly nodeSelector?: Readonly<Record<string, string>>;
  readonly tolerations?: Readonly<Partial<Record<'key' | 'operator' | 'value' | 'effect', string>>>[];
  readonly hostNetwork?: boolean;
  readonly restartPolicy?: string;
  readonly terminationGracePeriodSeconds?: number;
  readonly serviceAccountName?: string;
  readonly serviceAccount?: string;
}

export interface Pod {
  metadata?: Metadata;
  readonly spec: PodSpec;
}

export type Path = readonly (string | number)[];

export const PROBES = ['readinessProbe', 'livenessProbe', 'startupProbe'] as const;

/** Each place where a container's probes can name a port. */
export const PROBE_PORTS: readonly Path[] = PROBES.flatMap((probe) =>
  ['httpGet', 'tcpSocket'].map((handler) => [probe, handler, 'port']),
);

export const problemsAt = (problems: Problems, path: Path): Problems =>
  path.reduce((inner, step) => inner.at(step), problems);

/** The pod templates of a JobSet, a Deployment or a LeaderWorkerSet, each with the way to it from the object. */
export function podsOf(object: Fields): { pod: Pod; path: Path }[] {
  const jobs = itemsOf(valueAt(object, ['spec', 'replicatedJobs']) as unknown[]);
  const paths = [
    ['spec', 'template'],
    ...['leaderTemplate', WORKER_TEMPLATE].map((each) => ['spec', 'leaderWorkerTemplate', each]),
    ...jobs.map((_, index) => ['spec', 'replicatedJobs', index, 'template', 'spec', 'template']),
  ];
  return paths
    .filter((path) => plain(valueAt(object, [...path, 'spec'])))
    .map((path) => ({ pod: valueAt(object, path) as Pod, path }));
}

/** The container that has the user's program. */
export const mainOf = ({ spec }: Pod): Container | undefined =>
  itemsOf(spec.containers).find(({ name }) => name === CONTAINER);

/** The chips that a pod asks for. NaN if only Terraform will know. */
export function chipsOf({ spec }: Pod): number {
  if (spec.containers !== undefined && !plain(spec.containers)) return NaN;
  return itemsOf(spec.containers)
    .map((container) => valueAt(container, ['resources', 'limits', TPU]) ?? 0)
    .reduce<number>((sum, chips) => sum + Number(plain(chips)), 0);
}
