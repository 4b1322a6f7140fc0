/** What ends a job and what starts it again, under the real JobSet controller. */
import { setTimeout as sleep } from 'node:timers/promises';
import { TpuBucket, TpuCluster, TpuIdentity } from 'cdktf-google-tpu';
import { addClass, addJob, addPool } from '../../support/gke';
import { useGoogleOnce } from '../support/google-project';
import { useLiveCluster } from '../support/kubernetes/live-cluster';

const ACCOUNT = 'gke-nodes@my-project.iam.gserviceaccount.com';
const cluster = useLiveCluster('jobSet');
const { kubelet, plane } = cluster;
const world = useGoogleOnce({
  'projects/my-project/locations/us-east5/clusters/ours': {},
  [`projects/my-project/serviceAccounts/${ACCOUNT}`]: {},
  'b/scratch': {},
});

/** Jobs of two slices of two hosts each, so that all can run at once. A test of one hands it the pods, by slice and host. */
const SMALL = {
  'evicted-slowly': {},
  'peer-first': {},
  'other-slice-first': {},
  'all-save': {},
  'one-saves': {},
  'dead-node': {},
  bug: { maxRestarts: 2 },
  'fails-fast': { restartOnAnyFailure: false },
  'shut-down': {},
};
const endings = new Map();
kubelet.onSigterm = ({ metadata }) => endings.get(metadata.uid) ?? { code: 143, afterMs: 0 };

function evict(pod, code, afterMs) {
  endings.set(pod.metadata.uid, { code, afterMs });
  return kubelet.evict(pod);
}

beforeAll(async () => {
  cluster.serve(world.google);
  await world.write((stack) => {
    const identity = TpuIdentity.fromEmail(stack, 'nodes', ACCOUNT);
    const ours = TpuCluster.fromExisting(stack, 'cluster', {
      name: 'ours',
      identity,
      jobSet: cluster.charts.jobSet,
    });
    addJob(addPool(ours, { name: 'trillium', sliceCount: 2 }), { name: 'train' });
    const shape = { acceleratorType: undefined, machineType: 'ct6e-standard-4t', topology: '2x4' };
    const small = addClass(ours, { ...shape, name: 'small', deploy: false });
    for (const [name, props] of Object.entries(SMALL)) addJob(small, { name, sliceCount: 2, ...props }, name);
    const runOn = ours.addCpuPool('head', { name: 'head', maxNodes: 1 });
    const bucket = TpuBucket.fromName(stack, 'scratch', 'scratch');
    addJob(small, { name: 'one-client', sliceCount: 2, pathways: { runOn, bucket } }, 'one-client');
  });
  // The pools that GKE would create for the class.
  for (let index = 0; index < 2 * (Object.keys(SMALL).length + 1); index++)
    await cluster.addNodes({
      name: `nap-${index}`,
      config: { machineType: 'ct6e-standard-4t', labels: { 'cloud.google.com/compute-class': 'small' } },
      placementPolicy: { tpuTopology: '2x4' },
      initialNodeCount: 2,
    });
  await world.project.cdktf('deploy');
});

const poolsOf = (pods) => pods.map(({ spec }) => spec.nodeName.split('.')[0]);

test.concurrent('two slices land one to a pool, start again when a node is lost, and complete', async () => {
  const job = cluster.job('train');
  const pods = await job.runs(8);
  expect([poolsOf(pods.slice(0, 4)), poolsOf(pods.slice(4))].sort()).toEqual([
    Array(4).fill('trillium'),
    Array(4).fill('trillium-1'),
  ]);
  await kubelet.exit(pods[2], 137, true);
  expect(await job.finishes(8, 1)).toBe('Completed after 1 restarts');
});

const LOSSES = {
  'evicted-slowly': [
    'a peer exits 1 while an evicted host still saves',
    async (pods) => {
      await evict(pods[0], 143, 4000);
      await kubelet.exit(pods[1], 1);
    },
  ],
  'peer-first': [
    'a peer exits 1 before the lost host is reported',
    async (pods) => {
      await kubelet.exit(pods[1], 1);
      await kubelet.exit(pods[0], 137, true);
    },
  ],
  'other-slice-first': [
    'the other slice exits 1 while that of the lost host still ends',
    async (pods) => {
      endings.set(pods[1].metadata.uid, { code: 143, afterMs: 5000 });
      await kubelet.exit(pods[0], 137, true);
      await Promise.all(pods.slice(2).map((pod) => kubelet.exit(pod, 1)));
    },
  ],
  'all-save': [
    'all hosts are evicted, and exit 0 at once',
    (pods) => Promise.all(pods.map((pod) => evict(pod, 0, 300))),
  ],
  'one-saves': ['one host is evicted and exits 0, and the others run on', (pods) => evict(pods[3], 0, 500)],
};

for (const [name, [title, lose]] of Object.entries<any>(LOSSES))
  test.concurrent(`it starts again, once, when ${title}`, async () => {
    const job = cluster.job(name);
    await lose(await job.runs(4));
    expect(await job.finishes(4, 1)).toBe('Completed after 1 restarts');
  });

test.concurrent(
  'a pod on a node that never answers holds the restart until the node is deleted',
  async () => {
    const job = cluster.job('dead-node');
    const pods = await job.runs(4);
    await evict(pods[0], 0, Infinity);
    await kubelet.exit(pods[1], 134);
    await sleep(5000);
    expect((await job.read()).status.restarts ?? 0).toBe(0);
    const node = `/api/v1/nodes/${pods[0].spec.nodeName}`;
    const { metadata, ...rest } = (await plane.call('GET', node)).body;
    await plane.call('DELETE', node);
    await plane.create({ ...rest, metadata: { name: `${metadata.name}-new`, labels: metadata.labels } });
    expect(await job.finishes(4, 1)).toBe('Completed after 1 restarts');
  },
);

test.concurrent('a bug ends it after maxRestarts', async () => {
  const job = cluster.job('bug');
  for (const restarts of [0, 1, 2]) await kubelet.exit((await job.runs(4, restarts))[0], 1);
  expect(await job.ends()).toBe('Failed after 2 restarts');
});

test.concurrent('with restartOnAnyFailure false, 42 starts it again and 1 ends it', async () => {
  const job = cluster.job('fails-fast');
  await kubelet.exit((await job.runs(4))[0], 42);
  await kubelet.exit((await job.runs(4, 1))[0], 1);
  expect(await job.ends()).toBe('Failed after 1 restarts');
});

test.concurrent(
  'nodes that shut down delete no pod, so there the exit code decides, as the guide says',
  async () => {
    const job = cluster.job('shut-down');
    await Promise.all((await job.runs(4)).map((pod) => kubelet.exit(pod, 143, true)));
    await Promise.all((await job.runs(4, 1)).map((pod) => kubelet.exit(pod, 0, true)));
    expect(await job.ends()).toBe('Completed after 1 restarts');
  },
);

test.concurrent(
  'Pathways replaces a lost worker alone, starts again with its head, and ends with its program',
  async () => {
    const job = cluster.job('one-client');
    const [head, ...workers] = await job.runs(5);
    const [onHead, ...pools] = poolsOf([head, ...workers]);
    expect([onHead, pools[0] === pools[1], pools[1] === pools[2], pools[2] === pools[3]]).toEqual([
      'head',
      true,
      false,
      true,
    ]);
    expect(workers[0].metadata.labels['jobset.sigs.k8s.io/coordinator']).toBe(
      'one-client-pathways-head-0-0.one-client',
    );

    await kubelet.exit(workers[1], 137, true);
    expect((await job.runs(5))[0].metadata.uid).toBe(head.metadata.uid);
    await evict(head, 0, 0);
    await kubelet.exit((await job.runs(5, 1))[0], 0);
    expect(await job.ends()).toBe('Completed after 1 restarts');
    await plane.until(async () => (await job.pods()).length === 1);
  },
);
