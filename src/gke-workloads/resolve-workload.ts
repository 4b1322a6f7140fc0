/** The rules that a job and a service share. */
import type { Construct } from 'constructs';
import { defaultName } from '../app/default-name';
import { WORKLOAD_RELEASE_PREFIX } from '../contract/helm-releases';
import { type NodeDetails, nodeDetailsOf } from '../gke/common/tpu-nodes';
import { checkHelmIsInstalled } from '../gke/kubernetes/helm-peer';
import { claimRelease, LONGEST_RELEASE_NAME, type ReleaseName } from '../gke/kubernetes/release-names';
import { rfc1035Name } from '../validation/names';
import type { Problems } from '../validation/problems';
import { atMostOne } from '../validation/readers';
import { checkIsServiceAccount } from './account';
import { type ClaimedVolume, claimVolumes } from './claimed-volumes';
import { checkDemand } from './demand';
import { bucketMountsOf, checkMounts, mountsProp } from './mounts';
import type { ITpuTeam } from './queues/team';
import type { Reads, WorkloadProps } from './workload-props';

export interface ResolvedWorkload<P extends WorkloadProps = WorkloadProps> {
  readonly props: P;
  readonly nodes: NodeDetails;
  readonly name: string;
  readonly namespace: string;
  readonly release: ReleaseName & { readonly createNamespace: boolean };
  readonly serviceAccountName?: string;
  readonly claimed: readonly ClaimedVolume[];
  readonly slices: number;
  /** The queue that decides when it runs. */
  readonly queue?: string;
  readonly hostNetwork?: boolean;
}

/** What differs between the kinds of workload. */
export interface WorkloadSize extends Pick<ResolvedWorkload, 'slices' | 'queue' | 'hostNetwork'> {
  /** The prop that gives the slices. */
  readonly prop: string;
  /** What Kubernetes adds to the name, at most, in names of 63 characters. */
  readonly suffix?: string;
  /** Whether it adds to the cluster even if it is not deployed. */
  readonly needsCluster?: boolean;
}

type Props = WorkloadProps & Reads & { readonly team?: ITpuTeam };

/** The name of an account that is there already. */
export const givenAccount = ({ serviceAccountName, identity, team }: Props): string | undefined =>
  serviceAccountName ?? (identity ? undefined : team?.serviceAccountName);

/** Whether the workload makes a Kubernetes service account of its own. */
export const needsAccount = (props: Props): boolean =>
  givenAccount(props) === undefined &&
  ((props.identity ?? props.streamed) !== undefined || bucketMountsOf(props).length > 0);

export function resolveWorkload<P extends Props>(
  scope: Construct,
  props: P,
  problems: Problems,
  sizeOn: (nodes: NodeDetails) => WorkloadSize,
): ResolvedWorkload<P> | undefined {
  const {
    runOn,
    name = defaultName(scope),
    namespace = props.team?.namespace ?? 'default',
    deploy = true,
  } = props;
  atMostOne(props, ['identity', 'serviceAccountName'], problems);
  checkVariables(props, problems);
  checkMounts(props, problems);
  if (deploy) checkHelmIsInstalled(problems.at('deploy'));
  if (!runOn) return undefined;

  const nodes = nodeDetailsOf(runOn);
  const { prop, suffix = '', needsCluster, ...size } = sizeOn(nodes);
  rfc1035Name(Math.min(63 - suffix.length, LONGEST_RELEASE_NAME - WORKLOAD_RELEASE_PREFIX.length))(
    name,
    problems.at('name'),
  );
  if (!problems.at(prop).refused) checkDemand(scope, runOn, size, problems.at(prop));
  if (!nodes.cluster && (deploy || needsCluster || needsAccount(props))) {
    const remedy = `${runOn.node.path} has only its cluster's name or resource. Give it TpuCluster.fromExisting(...) as its cluster.`;
    problems.at('runOn').refuse('INVALID_VALUE', runOn, remedy);
  }
  if (nodes.lacksWorkloadIdentity && needsAccount(props)) {
    const key = props.identity ? 'identity' : props.streamed ? 'runOn' : mountsProp(props);
    const remedy = `It needs Workload Identity, and ${runOn.node.path} has workloadMetadataMode GCE_METADATA. Change that.`;
    problems.at(key).refuse('CONFLICTING_PROPS', props[key], remedy);
  }
  checkIsServiceAccount(props.identity, problems.at('identity'));
  const release = { name: WORKLOAD_RELEASE_PREFIX + name, namespace };
  if (nodes.cluster) claimRelease(scope, nodes.cluster, release, name, problems);
  const serviceAccountName = needsAccount(props) ? name : givenAccount(props);
  const createNamespace = !props.team && props.serviceAccountName === undefined;
  return {
    props,
    nodes,
    name,
    namespace,
    release: { ...release, createNamespace },
    serviceAccountName,
    claimed: claimVolumes(props.volumes, { name, namespace, cluster: nodes.cluster }, problems.at('volumes')),
    ...size,
  };
}

function checkVariables({ env = {}, secrets = {} }: WorkloadProps, problems: Problems): void {
  for (const name of Object.keys(secrets).filter((each) => Object.hasOwn(env, each)))
    problems
      .at('secrets')
      .at(name)
      .refuse('CONFLICTING_PROPS', secrets[name], 'env sets it too. Keep one of the two.');
}
