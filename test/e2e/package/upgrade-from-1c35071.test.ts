import * as library from 'cdktf-google-tpu';
import { commandOn } from '../../support/command';
import { useGoogle } from '../support/google-project';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { PROGRAMS } from '../support/programs-of-1c35071';
import { ENGINES } from '../support/project';
import { fixturePath, restore, synthesize } from '../support/recording';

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

  test('a cluster, a pool, a class, jobs and services plan no change', async () => {
    await (await upgrade('gke', engine)).expectNoChange();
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
