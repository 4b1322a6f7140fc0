/** Kueue's objects for a cluster's pools, priorities and teams. */
import { type ITpuNodes, nodeDetailsOf } from '../../gke/common/tpu-nodes';
import type { Fields } from '../../gke/kubernetes/fields';
import { replaceLater } from '../../terraform/expressions';
import { isKnown } from '../../terraform/tokens';
import { TPU } from '../pod';
import type { Resources } from '../resources';
import type { Quota } from './quotas';
import { LOCAL_QUEUE } from './team';

const COHORT = 'tpus';

/** It names no nodes, so it serves the pods of every pool and those without TPUs. A dot keeps its name apart from a pool's. */
const ANY_NODE = 'any.node';

/**
 * A pod that asks for a resource which its queue lacks waits for ever. These amounts are above any cluster's, and
 * those of a thousand teams add up within Kueue's integers.
 */
const UNLIMITED = {
  cpu: '10M',
  memory: '8Pi',
  'ephemeral-storage': '8Pi',
  'hugepages-2Mi': '8Pi',
  'hugepages-1Gi': '8Pi',
};

export const COVERED = [TPU, ...Object.keys(UNLIMITED)];

const kueue = (kind: string, name: string, fields: Fields, namespace?: string): Fields => ({
  apiVersion: 'kueue.x-k8s.io/v1beta2',
  kind,
  metadata: { name, namespace },
  ...fields,
});

const flavorOf = (pool: ITpuNodes): string => nodeDetailsOf(pool).pool!;
const isQueued = (pool: ITpuNodes): boolean => nodeDetailsOf(pool).isQueued === true;

const chipGroup = (quotas: readonly Quota[]): Fields => ({
  coveredResources: [TPU],
  flavors: quotas.map(({ pool, chips, borrowUpTo }) => ({
    name: flavorOf(pool),
    resources: [{ name: TPU, nominalQuota: chips, borrowingLimit: borrowUpTo }],
  })),
});

/** Has GKE's queue asked for all of a job's nodes before the job starts. */
function provisioningOf(pool: ITpuNodes): Fields[] {
  const name = flavorOf(pool);
  const { maxRunDuration: duration } = nodeDetailsOf(pool);
  const seconds =
    duration && (isKnown(duration) ? `${parseInt(duration, 10)}` : replaceLater(duration, 's', ''));
  const config = {
    provisioningClassName: 'queued-provisioning.gke.io',
    managedResources: [TPU],
    parameters: seconds && { maxRunDurationSeconds: seconds },
    podSetUpdates: {
      nodeSelector: [
        {
          key: 'autoscaling.gke.io/provisioning-request',
          valueFromProvisioningClassDetail: 'ResizeRequestName',
        },
      ],
    },
  };
  const check = {
    controllerName: 'kueue.x-k8s.io/provisioning-request',
    parameters: { apiGroup: 'kueue.x-k8s.io', kind: 'ProvisioningRequestConfig', name },
  };
  return [
    kueue('ProvisioningRequestConfig', name, { spec: config }),
    kueue('AdmissionCheck', name, { spec: check }),
  ];
}

/** `free` has the chips of each pool that no team is guaranteed. The cohort lends them to all. */
export function sharedObjects(
  free: ReadonlyMap<ITpuNodes, number>,
  priorities: Record<string, number>,
): Fields[] {
  const pools = [...free.keys()];
  const spare = [...free].map(([pool, chips]) => ({ pool, chips }));
  return [
    ...pools.map((pool) =>
      kueue('ResourceFlavor', flavorOf(pool), {
        spec: { nodeLabels: pool.nodeSelector, tolerations: pool.tolerations },
      }),
    ),
    kueue('ResourceFlavor', ANY_NODE, {}),
    ...pools.filter(isQueued).flatMap(provisioningOf),
    kueue('Cohort', COHORT, { spec: { resourceGroups: [chipGroup(spare)] } }),
    ...Object.entries(priorities).map(([name, value]) => kueue('WorkloadPriorityClass', name, { value })),
  ];
}

export function queuesOfTeam(name: string, quotas: readonly Quota[], limits: Resources = {}): Fields[] {
  const checks = quotas
    .filter(({ pool }) => isQueued(pool))
    .map(({ pool }) => ({ name: flavorOf(pool), onFlavors: [flavorOf(pool)] }));
  const resources = Object.entries({ ...UNLIMITED, ...limits }).map(([resource, nominalQuota]) => ({
    name: resource,
    nominalQuota,
    borrowingLimit: resource in limits ? 0 : undefined,
  }));
  const spec = {
    cohortName: COHORT,
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
    preemption: {
      withinClusterQueue: 'LowerPriority',
      reclaimWithinCohort: 'Any',
      borrowWithinCohort: { policy: 'LowerPriority' },
    },
    resourceGroups: [
      chipGroup(quotas),
      { coveredResources: Object.keys(UNLIMITED), flavors: [{ name: ANY_NODE, resources }] },
    ],
    admissionChecksStrategy: checks.length > 0 ? { admissionChecks: checks } : undefined,
  };
  return [
    kueue('ClusterQueue', name, { spec }),
    kueue('LocalQueue', LOCAL_QUEUE, { spec: { clusterQueue: name } }, name),
  ];
}
