/** The probes and the drain of a server that loads and compiles for many minutes, and streams its answers. */
import { pick } from '../../formats/objects';
import { detailsOf } from '../../gke/common/cluster-details';
import { FEATURES, unmetNeed } from '../../gke/common/gke-version';
import { type Fields, plain } from '../../gke/kubernetes/fields';
import type { Patches } from '../../gke/kubernetes/patches/patches';
import { isKnown } from '../../terraform/tokens';
import { mainOf, type Pod } from '../pod';
import type { ResolvedWorkload } from '../resolve-workload';
import { secondsIn } from './rollout-props';
import type { TpuServiceProps } from './service-props';

export const PROBE_PERIOD_SECONDS = 10;
const HANDLERS = ['httpGet', 'tcpSocket', 'exec', 'grpc'];
const SECONDS_AFTER_SIGTERM = 100;

export const startupSeconds = ({ probes }: Pick<TpuServiceProps, 'probes'>): number =>
  secondsIn(probes?.startupFor ?? '1h');
export const probeTimeoutSeconds = ({ probes }: TpuServiceProps): number =>
  secondsIn(probes?.timeout ?? '10s');
export const drainSeconds = ({ rollout }: TpuServiceProps): number => secondsIn(rollout?.drainFor ?? '30s');

interface Context {
  readonly workload: ResolvedWorkload<TpuServiceProps>;
  readonly patches: Patches;
  /** The chart's amendments are a plain file, which can hold nothing that Terraform completes. */
  readonly isAmendment: boolean;
}

/** Fills in a patched pod. What a patch has set or removed stays so. */
export function completePodLife(pod: Pod, context: Context): void {
  const main = mainOf(pod) as Fields | undefined;
  if (!main) return;
  completeProbes(main, context);
  completeDrain(pod.spec as unknown as Fields, main, context);
}

function completeProbes(main: Fields, { workload: { props }, patches, isAmendment }: Context): void {
  const readiness = plain(main.readinessProbe as Fields | undefined);
  if (!readiness) return;
  const timeoutSeconds = (readiness.timeoutSeconds ??= probeTimeoutSeconds(props));
  const handler = pick(readiness, HANDLERS);
  if (isAmendment && !isKnown(JSON.stringify(handler))) return;
  const restartAfter = props.probes?.restartAfter;
  const limits = {
    startupProbe: startupSeconds(props),
    livenessProbe: restartAfter && secondsIn(restartAfter),
  };
  for (const [key, seconds] of Object.entries(limits)) {
    const patched = plain(main[key] as Fields | undefined);
    const isTheirs = patched ? HANDLERS.some((each) => each in patched) : patches.mention(key);
    if (!seconds || isTheirs) continue;
    const failureThreshold = Math.ceil(seconds / PROBE_PERIOD_SECONDS);
    main[key] = {
      ...handler,
      periodSeconds: PROBE_PERIOD_SECONDS,
      timeoutSeconds,
      failureThreshold,
      ...patched,
    };
  }
}

function completeDrain(spec: Fields, main: Fields, { workload: { props, nodes }, patches }: Context): void {
  const seconds = drainSeconds(props);
  const grace = (spec.terminationGracePeriodSeconds ??= seconds + SECONDS_AFTER_SIGTERM);
  const hasTime = props.rollout?.drainFor !== undefined || Number(plain(grace)) > seconds;
  const isTooOld = unmetNeed(nodes.cluster && detailsOf(nodes.cluster).version, [FEATURES.sleepHook]);
  const isTheirs = patches.mention(main.lifecycle ? 'preStop' : 'lifecycle');
  if (seconds > 0 && hasTime && !isTooOld && !isTheirs && plain(main.lifecycle ?? {}))
    main.lifecycle = { ...(main.lifecycle as Fields), preStop: { sleep: { seconds } } };
}
