/** What a real API server and a real scheduler make of the manifests. */
import { TerraformOutput, TerraformVariable } from 'cdktf';
import { TpuCluster, TpuNodePool } from 'cdktf-google-tpu';
import { addClass, addJob, addPool, addService, GKE_SHAPES, newCluster, objectOf } from '../../support/gke';
import { useGoogle } from '../support/google-project';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { JOBSETS, jobsOf } from '../support/kubernetes/jobset';
import { nodesOf } from '../support/kubernetes/nodes';
import { everyKindOfManifest } from '../support/kubernetes/samples';

const plane = useControlPlane();
const world = useGoogle({ 'projects/my-project/locations/us-east5/clusters/ours': {} });
beforeAll(() => plane.define(JOBSETS));

const withJobs = (objects: any[]) =>
  objects.flatMap((each) => (each.kind === 'JobSet' ? [each, jobsOf(each).at(-1)] : [each]));

test.each(GKE_SHAPES)('the manifests of %s pass strict validation', async (shape) => {
  const objects = withJobs(everyKindOfManifest(shape));
  const objections = await Promise.all(objects.map((each) => plane.objectionTo(each)));
  expect(objections.filter(Boolean)).toEqual([]);
  expect(objects.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining([
      'JobSet',
      'Job',
      'ComputeClass',
      ...(shape.hosts === 1 ? ['Deployment', 'Service'] : []),
    ]),
  );
});

test('that validation refuses a misspelt field in a JobSet, in its pod and in a class', async () => {
  const computeClass = addClass(newCluster());
  const [job, other] = ['one', 'two'].map((id) => addJob(computeClass, {}, id));
  computeClass.patch('ComputeClass', { spec: { priorites: [] } }, { newerFields: ['priorites'] });
  job.patch('JobSet', { spec: { failurePolicy: { maxRestart: 1 } } }, { newerFields: ['maxRestart'] });
  other.patchPod({ spec: { hostNetwrk: true } }, { newerFields: ['hostNetwrk'] });
  const objects = [
    objectOf(computeClass, 'ComputeClass'),
    objectOf(job, 'JobSet'),
    jobsOf(objectOf(other, 'JobSet'))[0],
  ];
  for (const object of objects) expect(await plane.objectionTo(object)).toMatch(/unknown field/);
});

describe('on nodes built from the requests that GKE received', () => {
  const SHAPES =
    'v3-8 v3-32 v4-8 v4-16 v5e-1 v5e-8 v5e-16 v5p-8 v5p-16 v6e-4 v6e-8 v6e-16 tpu7x-2 tpu7x-8 tpu7x-16'.split(
      ' ',
    );
  const CAPACITIES = {
    demand: {},
    spot: { spot: true },
    flex: { flexStart: {} },
    reserved: { reservationName: 'projects/owner/reservations/ours/reservationBlocks/b' },
  };

  /** The pool of each pod, by its Job or Deployment, once that many are bound. */
  async function placement(count: number) {
    const bound = await plane.until(async () => {
      const pods = (await plane.list('/api/v1/pods')).filter(({ spec }) => spec.nodeName);
      return pods.length >= count ? pods : undefined;
    });
    const pools: Record<string, string[]> = {};
    for (const { metadata, spec } of bound)
      (pools[metadata.labels['job-name'] ?? metadata.labels['app.kubernetes.io/name']] ??= []).push(
        spec.nodeName.split('.')[0],
      );
    return pools;
  }

  test('the scheduler binds every pod, each slice in one pool of its own construct', async () => {
    const { project, google, write } = world;
    const expected: { name: string; hosts: number; pools: string[] }[] = [];
    await write((stack) => {
      const cluster = TpuCluster.fromExisting(stack, 'cluster', { name: 'ours' });
      const output = (workload) =>
        new TerraformOutput(stack, `${workload.name}-objects`, { value: workload.manifestsJson });
      const run = (name: string, props) => {
        const pool = addPool(
          cluster,
          { name, taints: [{ key: 'team', value: 'ml', effect: 'NoExecute' }], ...props },
          name,
        );
        output(addJob(pool, { name, deploy: false, queueName: props.queuedProvisioning && 'queue' }, name));
        expected.push({ name, hosts: pool.accelerator.hosts, pools: pool.names });
      };
      for (const name of SHAPES) run(name, { acceleratorType: name, sliceCount: /-16$/.test(name) ? 2 : 1 });
      run('two-hosts', { acceleratorType: undefined, machineType: 'ct6e-standard-4t', topology: '2x4' });
      run('twin', { acceleratorType: 'v6e-16' });
      run('queued', { acceleratorType: 'v6e-16', queuedProvisioning: true });
      const reservationName = new TerraformVariable(stack, 'path', { default: 'projects/p/reservations/r' })
        .stringValue;
      run('by-variable', { acceleratorType: 'v6e-8', reservationName });
      const intolerant = addJob(addPool(cluster, { acceleratorType: 'v6e-4' }), {
        name: 'intolerant',
        deploy: false,
      });
      intolerant.patchPod({ spec: { tolerations: null } });
      output(intolerant);
      const serving = addPool(
        cluster,
        { name: 'serving', acceleratorType: 'v6e-8', autoscaling: { maxSlices: 2 } },
        'serving',
      );
      output(addService(serving, { name: 'served', replicas: 2, deploy: false }));

      // A pool whose cluster is only named has no label of its own, so only its kind of capacity tells it apart.
      for (const [name, capacity] of Object.entries(CAPACITIES)) {
        const pool = new TpuNodePool(stack, name, {
          name,
          cluster: 'ours',
          location: 'us-east5',
          acceleratorType: 'v6e-1',
          ...capacity,
        });
        new TerraformOutput(stack, `${name}-selector`, { value: pool.nodeSelector });
      }
    });
    await project.run('apply', '-parallelism=50');
    const nodes = google.created('nodePools').flatMap(({ nodePool }) => nodesOf(nodePool));
    await Promise.all(nodes.map((node) => plane.create(node)));
    const outputs = Object.entries<any>(project.state.outputs).filter(([name]) => name.endsWith('-objects'));
    const objects = outputs.flatMap(([, { value }]) => JSON.parse(value).items);
    await Promise.all(
      objects
        .flatMap((each) => (each.kind === 'JobSet' ? jobsOf(each) : [each]))
        .map((each) => plane.create(each)),
    );

    const found = await placement(expected.reduce((sum, { hosts, pools }) => sum + hosts * pools.length, 2));
    expect(found.served).toEqual(['serving', 'serving']);
    for (const { name, hosts, pools } of expected) {
      const slices = pools.map((_, index) => found[`${name}-slice-${index}`]).sort();
      expect(slices).toEqual(pools.map((pool) => Array(hosts).fill(pool)));
    }

    // The same nodes do turn away a pod that does not fit them.
    const [refused] = await plane.until(async () => {
      const pods = await plane.list('/api/v1/pods?labelSelector=job-name%3Dintolerant-slice-0');
      return pods[0]?.status.conditions ? pods : undefined;
    });
    expect(refused.status.conditions).toMatchObject([{ reason: 'Unschedulable' }]);

    const selected = async (name: string) => {
      const selector = Object.entries(project.output(`${name}-selector`)).map((pair) => pair.join('='));
      const matching = await plane.list(`/api/v1/nodes?labelSelector=${encodeURIComponent(selector.join())}`);
      return matching.map(({ metadata }) => metadata.name.split('.')[0]);
    };
    expect(await Promise.all(Object.keys(CAPACITIES).map(selected))).toEqual([
      ['demand', 'reserved'],
      ['spot'],
      ['flex'],
      ['reserved'],
    ]);
  });
});
