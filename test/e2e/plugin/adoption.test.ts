import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import { providerBinary, PLATFORM } from '../../../scripts/support/tools';
import { gcloudOn } from '../support/gcloud';
import { HAND_MADE, makeByHand } from '../support/hand-made-tpus';
import { PARENT, until, useProjects } from '../support/project';

const world = useProjects();
const gcloud = gcloudOn(world);

const FLAGS = '--accelerator-type=v6e-8 --description=manual --labels=team=ml --async';
const described = {
  acceleratorType: 'v6e-8',
  networkConfig: { enableExternalIps: true },
  description: 'manual',
};

// google-beta's binary cannot be had. Terraform wants one under the old address, but asks it only for a schema.
beforeAll(() => {
  const { version, path } = providerBinary('google6');
  const folder = join(
    world.sandbox.home,
    '.terraform.d/plugins/registry.terraform.io/hashicorp/google-beta',
    version,
    PLATFORM,
  );
  mkdirSync(folder, { recursive: true });
  symlinkSync(path, join(folder, 'terraform-provider-google-beta'));
});

const ADOPTED = [
  {
    type: 'tpuapi_node',
    betaType: 'google_tpu_v2_vm',
    path: `${PARENT}/nodes/old`,
    create: `tpu-vm create old --version=v2-alpha-tpuv6e --spot ${FLAGS}`,
    add: (stack, own = {}) =>
      new TpuVm(stack, 'tpu', {
        name: 'old',
        ...described,
        labels: { team: 'ml' },
        schedulingConfig: { spot: true },
        ...own,
      }),
  },
  {
    type: 'tpuapi_queued_resource',
    betaType: 'google_tpu_v2_queued_resource',
    path: `${PARENT}/queuedResources/old`,
    create: `queued-resources create old --runtime-version=v2-alpha-tpuv6e --spot --node-count=2 --valid-until-duration=6h ${FLAGS}`,
    add: (stack, own = {}) =>
      new QueuedResource(stack, 'tpu', {
        name: 'old',
        spot: true,
        queueingPolicy: { validUntilDuration: '360m' },
        nodeSpecs: [
          {
            multisliceParams: { nodeCount: 2, nodeIdPrefix: 'old' },
            node: { ...described, labels: { team: 'ml' }, ...own },
          },
        ],
      }),
  },
];

describe.each(ADOPTED)('a $type', ({ type, betaType, path, create, add }) => {
  async function expectKept(beforeDestroy = async () => {}) {
    const { project } = world;
    expect(Object.values((await project.plan()).actions).filter((action) => action !== 'update')).toEqual([]);
    await project.run('apply');
    await project.expectNoChange();
    expect(['POST', 'PATCH', 'DELETE'].map((method) => project.calls(method).length)).toEqual([1, 0, 0]);
    expect(project.instances).toMatchObject([{ address: `${type}.tpu`, attributes: { id: path } }]);
    await beforeDestroy();
    await project.expectDestroyToNothing();
  }

  test('that gcloud made is imported as it is, and code that asks for something else fails the plan', async () => {
    const { project } = world;
    await gcloud.run(create);
    await project.write((stack) => add(stack, { runtimeVersion: 'other' }).importFrom('old'));
    expect(await project.fail('apply')).toContain(
      'runtimeVersion: the code says "other", Google has "v2-alpha-tpuv6e"',
    );
    await project.write((stack) => add(stack).importFrom('old'));
    expect(await project.fail('apply', `-replace=${type}.tpu`)).toContain('An import never replaces');

    await project.write((stack) => add(stack).importFrom('nothing'));
    expect(await project.fail('plan')).toContain('Cannot import non-existent remote object');
    await project.write((stack) => add(stack).importFrom(path));
    await expectKept();
  });

  test('that has ended is imported as ended, and is not created again unless the code says so', async () => {
    const { project, emulator } = world;
    await gcloud.run(create);
    await until(() => emulator.nodes[0]?.state === 'READY');
    emulator.preempt('old');
    await project.write((stack) => add(stack).importFrom(path));
    await expectKept(async () => {
      expect(project.instances[0].attributes.state).toMatch(/PREEMPTED|SUSPENDED/);
      await project.write((stack) => add(stack).addOverride('replace_when_ended', true));
      expect((await project.plan()).actions).toEqual({ [`${type}.tpu`]: 'delete then create' });
    });
  });

  test("takes over google-beta's state without being recreated", async () => {
    const { project } = world;
    await gcloud.run(create);
    const recorded = JSON.parse(
      readFileSync(join(__dirname, '../../fixtures/google-beta-state.json'), 'utf8'),
    );
    writeFileSync(
      project.statePath,
      JSON.stringify({ ...recorded, resources: recorded.resources.filter((each) => each.type === betaType) }),
    );

    await project.write((stack) => add(stack).moveFromId(`${betaType}.tpu`));
    await expectKept();
  });
});

test('a construct that moves within the stack keeps its TPU', async () => {
  const { project } = world;
  await project.write((stack) => new TpuVm(stack, 'before', { name: 'vm', ...described }));
  await project.run('apply');
  await project.write((stack) =>
    new TpuVm(stack, 'after', { name: 'vm', ...described }).moveFromId('tpuapi_node.before'),
  );
  expect((await project.plan()).actions).toEqual({});
});

test('an import that leaves out the external address or the name loses no TPU', async () => {
  const { project, emulator } = world;
  for (const { create } of ADOPTED) await gcloud.run(create);
  const [vm, request] = ADOPTED;
  await project.write((stack) => request.add(stack, { networkConfig: undefined }).importFrom('old'));
  expect(await project.fail('apply')).toContain('enableExternalIps: the code says nothing, Google has true');
  await project.write((stack) =>
    vm.add(stack, { name: 'other', deletionProtection: true }).importFrom('old'),
  );
  expect(await project.fail('apply')).toContain('name: the code says "other", Google has "old"');

  await project.write((stack) => vm.add(stack, { networkConfig: undefined }).importFrom('old'));
  const { actions, text } = await project.plan();
  expect(actions).toEqual({ 'tpuapi_node.tpu': 'update' });
  expect(text).toMatch(
    /old will be changed in place.*enableExternalIps: the code says nothing, Google has true/,
  );
  expect([project.calls('DELETE'), emulator.nodes.length]).toEqual([[], 3]);
});

test('a multislice that reads back with its count block is imported too', async () => {
  await world.restart({ echoesMultisliceParams: true });
  const { create, add, path } = ADOPTED[1];
  await gcloud.run(create);
  await world.project.write((stack) => add(stack).importFrom(path));
  expect((await world.project.plan()).actions).toEqual({ 'tpuapi_queued_resource.tpu': 'update' });
});

// cdktf runs Terraform for each import. All forty go through `adopt` in cli/packed.test.ts.
test('TPUs that gcloud made, some of them ended, are imported with nothing created, changed or destroyed', async () => {
  const { project, emulator } = world;
  await makeByHand(world);
  const before = [emulator.queuedResources, emulator.nodes];
  await project.write((stack) => {
    for (const { name, zone, collection, props } of HAND_MADE.filter((_, index) => index % 3 === 0))
      new (collection === 'nodes' ? TpuVm : QueuedResource)(stack, name, props as any).importFrom(
        `${zone}/${name}`,
      );
  });
  expect(await project.run('apply')).toMatch(/14 imported, 0 added, \d+ changed, 0 destroyed/);
  await project.expectNoChange();
  expect([emulator.queuedResources, emulator.nodes]).toEqual(before);
});
