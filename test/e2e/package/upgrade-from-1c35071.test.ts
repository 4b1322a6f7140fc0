import * as library from 'cdktf-google-tpu';
import { commandOn } from '../../support/command';
import { plannedActions, useGoogle } from '../support/google-project';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { PROGRAMS } from '../support/programs-of-1c35071';
import { ENGINES, USUAL_ENGINES } from '../support/project';
import { fixturePath, restore, synthesize } from '../support/recording';

const JOBSETS = '/apis/jobset.x-k8s.io/v1alpha2/jobsets';
const DEPLOYMENTS = '/apis/apps/v1/deployments';
const BUDGETS = '/apis/policy/v1/poddisruptionbudgets';
const plane = useControlPlane();
const world = useGoogle();

/** Puts back what the release deployed, and synthesizes its program with today's code. */
async function upgrade(name, engine) {
  const upgraded = { ...world, plane, project: world.another(engine) };
  world.google.controlPlane = plane;
  await restore(upgraded, PROGRAMS[name], fixturePath('1c35071', name));
  await synthesize(upgraded, PROGRAMS[name], library);
  return upgraded.project;
}

describe.each(ENGINES)('under %s', (engine) => {
  test('TPUs that were got through capacity options plan no change, with or without a refresh', async () => {
    const project = await upgrade('capacity-options', engine);
    await project.expectNoChange();
    expect(await project.run('plan', '-refresh=false')).toContain('No changes');
  });

  test('keep restores a TPU of that release, and not one that runs once, and its protection holds', async () => {
    const project = await upgrade('capacity-options', engine);
    const { emulator } = world;
    const member = emulator.nodes.find(({ name }) => /fleet.*-0$/.test(name))!;
    emulator.preempt(member.name);
    emulator.remove(emulator.queuedResources.find(({ name }) => name.includes('flex'))!.name);
    const keep = await commandOn(world).run(['keep', project.cwd, '--once'], {
      env: { TERRAFORM_BINARY_NAME: engine },
    });
    expect([keep.status, keep.stdout.match(/ replaced .*/g)]).toEqual([
      0,
      [expect.stringContaining('fleet["0"]')],
    ]);
    await project.expectNoChange();
    expect(await project.fail('destroy')).toContain('deletionProtection');
  });

  test('hunts in mid-flight go on with the requests that they have, and ask for none', async () => {
    const project = await upgrade('hunt-in-flight', engine);
    const { emulator } = world;
    const [before, creates] = [emulator.queuedResources, project.calls('POST').length];
    expect(Object.values((await project.plan()).actions)).toEqual(['update', 'update']);
    emulator.restoreCapacity();
    await project.run('apply');
    expect(
      emulator.queuedResources.map(({ name, state }) => `${name.split('/')[5]} ${state.state}`).sort(),
    ).toEqual(['ordered ACTIVE', 'race ACTIVE']);
    expect(before.map(({ createTime }) => createTime)).toEqual(
      expect.arrayContaining(emulator.queuedResources.map(({ createTime }) => createTime)),
    );
    expect(project.calls('POST')).toHaveLength(creates);
    await project.expectNoChange();
    await project.expectDestroyToNothing();
  });
});

describe.each(USUAL_ENGINES)('on GKE, under %s', (engine) => {
  test('a cluster, a pool, a class, jobs and services plan only grants, and each takes the corrections with its next edit', async () => {
    const project = await upgrade('gke', engine);
    const podsOfServices = async () =>
      (await plane.list('/api/v1/pods?labelSelector=cdktf-google-tpu%2Fworkload'))
        .filter(({ metadata }) => /^(serve|scaled)/.test(metadata.name))
        .map(({ metadata }) => metadata.uid);
    const pods = await plane.until(async () => [await podsOfServices()].find(({ length }) => length === 3));
    expect(await plannedActions(project)).toEqual([
      'storage_bucket_iam_member.serve_Pods_BucketGet: create',
      'storage_bucket_iam_member.train_Pods_BucketGet: create',
    ]);
    expect(await project.run('apply', 'plan')).toMatch(
      /cannot write to Cloud Storage.* Set autoprovisioningScopes/,
    );
    await project.expectNoChange();
    expect([await podsOfServices(), await plane.list(BUDGETS)]).toEqual([pods, []]);

    const live = async (path, name) =>
      (await plane.list(path)).find(({ metadata }) => metadata.name.startsWith(name));
    const [job, service] = [() => live(JOBSETS, 'train'), () => live(DEPLOYMENTS, 'serve')];
    const [jobBefore, { metadata }] = [await job(), await service()];
    await plane.call('PATCH', `/apis/apps/v1/namespaces/default/deployments/${metadata.name}`, {
      spec: { replicas: 4 },
    });
    const edit = async (jobPatch) => {
      const TpuCluster = class extends library.TpuCluster {
        constructor(scope, id, props) {
          super(scope, id, { ...props, autoprovisioningScopes: ['cloud-platform'] });
        }
      };
      const build = (_, stack) => {
        PROGRAMS.gke.build({ ...library, TpuCluster }, stack);
        stack.node.findChild('serve').patchPod({ metadata: { labels: { edited: engine } } });
        stack.node.findChild('train').patch('JobSet', jobPatch);
      };
      await synthesize({ ...world, plane, project }, { ...PROGRAMS.gke, build }, library);
      return project.run('apply');
    };
    expect(await edit({ metadata: { labels: { team: 'speech' } } })).not.toContain('cannot write');
    expect(await job()).toMatchObject({
      metadata: { uid: jobBefore.metadata.uid, labels: { team: 'speech' } },
    });
    expect((await job()).spec).toEqual(jobBefore.spec);
    const { spec } = await service();
    expect([spec.replicas, JSON.stringify(spec), world.google.recreations]).toEqual([
      4,
      expect.stringMatching(/ttl-secs:60.*startupProbe.*preStop/),
      [],
    ]);
    expect((await plane.list(BUDGETS)).map((each) => each.metadata.name)).toEqual([
      `${metadata.name}-copies`,
    ]);

    await edit({ spec: { failurePolicy: { maxRestarts: 8 } } });
    expect(JSON.stringify((await job()).spec)).toMatch(/rename-dir-limit.*gke-gcsfuse-cache/);
    await project.run('destroy');
  });
});
