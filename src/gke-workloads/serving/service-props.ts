import { commandLine, workloadFields, type WorkloadProps, workloadRules } from '../workload-props';
import { integer, knownAtSynth, objectOf, type Readers, refine, word } from '../../validation/readers';
import { METRICS_PORT } from '../pod-template';
import { type Autoscaling, autoscaling } from './autoscaling';
import { type Expose, expose } from './expose-props';
import { type Probes, probes, type Rollout, rollout } from './rollout-props';

/** The props that `TpuService` and `VllmService` share beside those of any workload. */
export interface ServiceOptions {
  /**
   * The port that the program listens on, which is also the Service's.
   * @default 8000
   */
  readonly port?: number;
  /**
   * The copies, each of which takes a slice.
   * @default - 1 at first, and a deploy keeps any count that an autoscaler or `kubectl scale` has set since
   */
  readonly replicas?: number;
  /**
   * Sets the count of copies by a metric of the server, in place of `replicas`.
   * @default - none
   */
  readonly autoscaling?: Autoscaling;
  /**
   * How an edit replaces the copies, and how a copy stops.
   * @default - see each field
   */
  readonly rollout?: Rollout;
  /**
   * How patient the checks of a copy are.
   * @default - see each field
   */
  readonly probes?: Probes;
  /**
   * Gives it an address outside the cluster.
   * @default - only pods of the cluster can reach it
   */
  readonly expose?: Expose;
}

/** The props of `TpuService`. */
export interface TpuServiceProps extends WorkloadProps, ServiceOptions {
  /**
   * A path, such as `/health`, that answers once a copy can take requests.
   * @default - a copy is ready when its port is open
   */
  readonly readinessPath?: string;
  /**
   * On a slice of several hosts, the program and arguments of every host but the first, which is at `$LWS_LEADER_ADDRESS`.
   * @default - they run `command` and `args` too, and can tell their place by `LWS_WORKER_INDEX`
   */
  readonly workerCommand?: string[];
}

export const DEFAULT_PORT = 8000;

export const serviceFields: Readers<ServiceOptions> = {
  port: refine(integer(1, 65_535), (port, problems) =>
    port === METRICS_PORT.containerPort
      ? problems.refuse('INVALID_VALUE', port, 'The TPU runtime serves its metrics there. Use another.')
      : port,
  ),
  replicas: knownAtSynth(integer(0, 100_000)),
  autoscaling,
  rollout,
  probes,
  expose,
};

export const misplacedInService = {
  ...workloadRules.misplacedProps,
  sliceCount: 'Use replicas.',
  minReplicas: 'Put it in autoscaling.',
  maxReplicas: 'Put it in autoscaling.',
};

export const serviceProps = objectOf<TpuServiceProps>(
  {
    ...workloadFields,
    ...serviceFields,
    readinessPath: refine(word, (path, problems) =>
      /^(?!\w+:\/\/)[!-~]+$/.test(path)
        ? path.replace(/^\/?/, '/')
        : problems.refuse('INVALID_VALUE', path, 'Pass only the path of a URL, such as /health.'),
    ),
    workerCommand: commandLine,
  },
  { ...workloadRules, misplacedProps: misplacedInService },
);
