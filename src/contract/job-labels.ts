/** What JobSet, LeaderWorkerSet and Kueue read and write in a workload's metadata. */
export const QUEUE_LABEL = 'kueue.x-k8s.io/queue-name';
export const PRIORITY_LABEL = 'kueue.x-k8s.io/priority-class';
export const EXCLUSIVE_TOPOLOGY = 'alpha.jobset.sigs.k8s.io/exclusive-topology';

const POOL_LABEL = 'cloud.google.com/gke-nodepool';

// Without this, the scheduler spreads the pods of one slice over several, and none can start.
export const onePoolForEachSlice = (hosts: number): object | undefined =>
  hosts > 1 ? { [EXCLUSIVE_TOPOLOGY]: POOL_LABEL } : undefined;
export const ONE_POOL_FOR_EACH_COPY = { 'leaderworkerset.sigs.k8s.io/exclusive-topology': POOL_LABEL };

/** A pod's place in a service of several hosts. Host 0 is its copy's leader. */
export const COPY_LABELS = {
  copy: 'leaderworkerset.sigs.k8s.io/group-index',
  host: 'leaderworkerset.sigs.k8s.io/worker-index',
};
