/** The Nodes that GKE would register for a pool, from its API request and Google's tables alone. */
import { chipsOf } from '../../../../src/testing/emulator/google/tpu-machines';

/** By machine series: the accelerator's label, and the topology of one host by its chips. */
const FLAT = { 1: '1x1', 4: '2x2', 8: '2x4' };
const CUBIC = { 1: '1x1x1', 4: '2x2x1' };
const SERIES = {
  ct3: ['tpu-v3-device', FLAT],
  ct3p: ['tpu-v3-slice', FLAT],
  ct4p: ['tpu-v4-podslice', CUBIC],
  ct5lp: ['tpu-v5-lite-podslice', FLAT],
  ct5p: ['tpu-v5p-slice', CUBIC],
  ct6e: ['tpu-v6e-slice', FLAT],
  tpu7x: ['tpu7x', CUBIC],
};
const EFFECTS = {
  NO_SCHEDULE: 'NoSchedule',
  PREFER_NO_SCHEDULE: 'PreferNoSchedule',
  NO_EXECUTE: 'NoExecute',
};

/** An autoscaled pool is taken at its full size. */
export function nodesOf({
  name,
  locations,
  config,
  placementPolicy,
  autoscaling,
  initialNodeCount,
  queuedProvisioning,
}: any) {
  const [accelerator, oneHost] = SERIES[config.machineType.split('-')[0]] ?? [];
  const chips = chipsOf(config.machineType)!;
  const reservation = config.reservationAffinity?.values?.[0].replace(
    /^projects\/.*?\/reservations\/|\/reservationBlocks\/.*/g,
    '',
  );
  const gkes = {
    'gke-nodepool': name,
    'gke-tpu-accelerator': accelerator,
    'gke-tpu-topology': placementPolicy?.tpuTopology ?? oneHost?.[chips],
    'placement-policy-name': placementPolicy?.policyName,
    'gke-provisioning': config.spot ? 'spot' : config.flexStart ? 'flex-start' : 'standard',
    'gke-spot': config.spot ? 'true' : undefined,
    'gke-flex-start': config.flexStart ? 'true' : undefined,
    'reservation-name': reservation,
  };
  const labels = {
    ...config.labels,
    'topology.gke.io/zone': locations?.[0],
    ...Object.fromEntries(Object.entries(gkes).map(([key, value]) => [`cloud.google.com/${key}`, value])),
  };
  const taints = [
    ...(accelerator ? [{ key: 'google.com/tpu', value: 'present', effect: 'NO_SCHEDULE' }] : []),
    ...(queuedProvisioning?.enabled
      ? [{ key: 'cloud.google.com/gke-queued', value: 'true', effect: 'NO_SCHEDULE' }]
      : []),
    ...(config.taints ?? []),
  ].map((taint) => ({ ...taint, effect: EFFECTS[taint.effect] }));
  const cpus = Number(config.machineType.split('-')[2]);
  const capacity = accelerator
    ? { cpu: '180', memory: '720Gi', pods: '32', 'google.com/tpu': `${chips}` }
    : { cpu: `${cpus}`, memory: `${4 * cpus}Gi`, pods: '32' };
  return Array.from(
    { length: autoscaling?.totalMaxNodeCount || autoscaling?.maxNodeCount || initialNodeCount },
    (_, index) => ({
      apiVersion: 'v1',
      kind: 'Node',
      metadata: {
        name: `${name}.${index}`,
        labels: { ...labels, 'kubernetes.io/hostname': `${name}.${index}` },
      },
      spec: { taints },
      status: { capacity, allocatable: capacity },
    }),
  );
}
