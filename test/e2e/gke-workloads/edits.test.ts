/** What a later deploy does to a job or a service that runs, on a real control plane. */
import { TpuBucket, TpuCluster } from 'cdktf-google-tpu';
import { addClass, addJob, addPool, addService, objectOf } from '../../support/gke';
import { plannedActions, useGoogle } from '../support/google-project';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { readDefinition } from '../support/kubernetes/published-schemas';
import { USUAL_ENGINES } from '../support/project';

const plane = useControlPlane();
const world = useGoogle({ 'projects/my-project/locations/us-east5/clusters/ours': {}, 'b/cache': {} });
beforeAll(() => plane.define(readDefinition()));
beforeEach(() => (world.google.controlPlane = plane));

const PRIORITY = 'kueue.x-k8s.io/priority-class';
const clusterIn = (stack) =>
  TpuCluster.fromExisting(stack, 'cluster', { name: 'ours', jobSet: { install: false } });
const deploymentAt = (namespace) => `/apis/apps/v1/namespaces/${namespace}/deployments/llm`;
const read = async (path) => (await plane.call('GET', path)).body;

test('a deploy keeps the count that something else gave a service, unless the code has one', async () => {
  const { project, write } = world;
  const path = deploymentAt('scaled');
  const deploy = async (props) => {
    await write((stack) => {
      const mounts = [
        {
          bucket: TpuBucket.fromName(stack, 'cache', 'cache'),
          mountPath: '/cache',
          mountOptions: ['file-cache:max-size-mb:512'],
        },
      ];
      const service = addService(addClass(clusterIn(stack)), {
        name: 'llm',
        namespace: 'scaled',
        mounts,
        ...props,
      });
      const { volumes, containers } = objectOf(service, 'Deployment').spec.template.spec;
      expected = { template: { spec: { volumes, containers: [{ image: containers[0].image }] } } };
    });
    await project.run('apply');
    return (await read(path)).spec;
  };
  let expected;
  expect(await deploy({})).toMatchObject({ ...expected, replicas: 1 });
  await plane.call('PATCH', path, { spec: { replicas: 4 } });
  expect(await deploy({ image: 'vllm:2' })).toMatchObject({ ...expected, replicas: 4 });
  await project.expectNoChange();
  expect((await deploy({ replicas: 2 })).replicas).toBe(2);
  expect((await deploy({})).replicas).toBe(2);
  await project.run('destroy');
});

describe.each(USUAL_ENGINES)('under %s', (engine) => {
  test("a job's priority changes in place, and its queue does not", async () => {
    const project = (world.project = world.another(engine));
    const path = `/apis/jobset.x-k8s.io/v1alpha2/namespaces/${engine}/jobsets/train`;
    const write = (priority, props = {}) =>
      world.write((stack) => {
        const mounts = [{ bucket: TpuBucket.fromName(stack, 'cache', 'cache'), mountPath: '/cache' }];
        const job = addJob(addPool(clusterIn(stack)), {
          name: 'train',
          namespace: engine,
          queueName: 'research',
          mounts,
          ...props,
        });
        job.patch('JobSet', { metadata: { labels: { [PRIORITY]: priority } } });
      });
    await write('low');
    await project.run('apply');
    const before = await read(path);

    await write('high');
    expect(await plannedActions(project)).toEqual(['helm_release.job: update']);
    await project.run('apply', 'plan');
    const { metadata, spec } = await read(path);
    expect([metadata.uid, metadata.labels[PRIORITY], spec]).toEqual([
      before.metadata.uid,
      'high',
      before.spec,
    ]);
    expect(JSON.stringify(before.spec)).toContain('rename-dir-limit');

    await write('high', { queueName: 'other' });
    const [, flag] = /cannot change its kueue.x-k8s.io\/queue-name.* (-replace=\S+)\./.exec(
      await project.fail('plan'),
    )!;
    await project.run('apply', flag);
    const again = await read(path);
    expect([again.metadata.uid === metadata.uid, again.metadata.labels['kueue.x-k8s.io/queue-name']]).toEqual(
      [false, 'other'],
    );
    await project.run('destroy');
  });
});

describe.each(USUAL_ENGINES)('under %s', (engine) => {
  /** A login to the control plane that can be taken away, as Google's is after an hour. */
  async function revocableToken(name) {
    const account = { kind: 'ServiceAccount', name, namespace: 'default' };
    const path = `/api/v1/namespaces/default/serviceaccounts/${name}`;
    await plane.create({ apiVersion: 'v1', kind: account.kind, metadata: { name, namespace: 'default' } });
    await plane.create({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [account],
    });
    const { token } = (await plane.call('POST', `${path}/token`, { spec: {} })).body.status;
    const revoke = async () => {
      await plane.call('DELETE', path);
      await plane.until(async () => (await plane.call('GET', '/api', undefined, token)).status === 401);
    };
    return { token, revoke };
  }

  test('with a token that has expired since the plan, no removal, edit or destroy passes, and the next deploy does it', async () => {
    const project = (world.project = world.another(engine));
    const namespace = `expired-${engine}`;
    const write = (props?) =>
      world.write((stack) => {
        const runOn = addPool(clusterIn(stack), { acceleratorType: 'v6e-4', autoscaling: { maxSlices: 2 } });
        if (!props) return;
        addService(runOn, { name: 'llm', namespace });
        addJob(runOn, { name: 'train', namespace, ...props });
      });
    const releases = () => project.instances.filter(({ address }) => /^helm_release/.test(address)).length;
    await write({});
    await project.run('apply');

    for (const [index, [props, ...flags]] of [
      [undefined],
      [{ image: 'python:2' }],
      [{}, '-destroy'],
    ].entries()) {
      const { token, revoke } = await revocableToken(`${namespace}-${index}`);
      await write(props);
      project.env = { GOOGLE_OAUTH_ACCESS_TOKEN: token };
      await project.run('plan', '-out=plan', ...flags);
      project.env = {};
      await revoke();
      await project.fail('apply', 'plan');
      expect([releases(), (await read(deploymentAt(namespace))).kind]).toEqual([2, 'Deployment']);
    }

    await write();
    await project.run('apply');
    expect([releases(), (await read(deploymentAt(namespace))).code]).toEqual([0, 404]);
  });
});
