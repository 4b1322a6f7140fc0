import { TerraformOutput } from 'cdktf';
import { Accelerator, QueuedResource, TpuFleet, TpuReport, TpuVm } from 'cdktf-google-tpu';
import { commandOn } from '../../support/command';
import { useKeep } from '../support/keep';
import { ENGINES, useProjects } from '../support/project';

const world = useProjects();
const startKeep = useKeep(commandOn(world));
const hardware = () =>
  world.emulator.nodes.map(({ acceleratorType, runtimeVersion }) => `${acceleratorType} ${runtimeVersion}`);

const [V6E, V5P] = ['v6e-16 v2-alpha-tpuv6e', 'v5p-16 v2-alpha-tpuv5'];
const FALLBACK = { acceleratorType: 'v5p-16' };

const program =
  (Construct, capacityOptions, props = {}) =>
  (stack) => {
    const tpu = new Construct(stack, 'tpu', {
      name: 'tpu',
      acceleratorType: 'v6e-16',
      capacityOptions,
      ...props,
    });
    new TerraformOutput(stack, 'type', { value: tpu.grantedAcceleratorType ?? tpu.grantedAcceleratorTypes });
    new TerraformOutput(stack, 'grants', { value: TpuReport.of(stack).grants });
  };

test.each([
  ['QueuedResource', ENGINES[0], QueuedResource, { waitFor: '1s' }, { waitUntilActive: true }],
  ['QueuedResource', ENGINES[1], QueuedResource, { waitFor: '1s' }, { waitUntilActive: true }],
  ['TpuVm', ENGINES[0], TpuVm, {}, {}],
])(
  'a %s under %s falls back to other hardware, keeps it through edits, and starts over after a preemption',
  async (_, engine, Construct, first, props) => {
    const [project, { emulator }] = [world.another(engine), world];
    const write = (options, more = {}) => project.write(program(Construct, options, { ...props, ...more }));
    emulator.runOutOfCapacity({ acceleratorType: 'v6e-16' });
    await write([first, FALLBACK]);
    await project.run('apply');
    expect([hardware(), project.output('type')]).toEqual([[V5P], 'v5p-16']);
    expect(project.output('grants')).toMatchObject([
      { accelerator_type: 'v5p-16', chips: 8, usd_per_hour: 33.6 },
    ]);
    await project.expectNoChange();

    const before = emulator.nodes;
    await write([{ ...first, acceleratorType: 'v6e-16' }, {}], { ...FALLBACK, allowReplacement: false });
    expect(await project.run('apply')).toContain('0 added, 1 changed, 0 destroyed');
    await project.expectNoChange();
    await write([first], { allowReplacement: false });
    expect(await project.fail('apply')).toMatch(/capacityOptions takes a new TPU.*allowReplacement is false/);
    expect(emulator.nodes).toEqual(before);

    await write([first, FALLBACK], { allowReplacement: false });
    emulator.restoreCapacity();
    emulator.preempt('tpu');
    await project.run('apply');
    expect([hardware(), project.output('type')]).toEqual([[V6E], 'v6e-16']);
    expect(project.output('grants')).toMatchObject([{ chips: 16, usd_per_hour: 43.2 }]);

    await write([FALLBACK]);
    expect(await project.run('apply')).toContain('gives back a running TPU');
    expect(hardware()).toEqual([V5P]);
    await project.expectDestroyToNothing();
  },
);

test("a fleet's members each get what is left, and one refusal serves only for its own hardware", async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity({ acceleratorType: 'v6e-16', after: 1 });
  await project.write(program(TpuFleet, [{}, FALLBACK], { size: 3 }));
  await project.run('apply');
  const byName = emulator.nodes.toSorted((a, b) => a.name.localeCompare(b.name));
  expect(hardware().sort()).toEqual([V5P, V5P, V6E]);
  expect(project.output('type')).toEqual(byName.map(({ acceleratorType }) => acceleratorType));
  await project.expectNoChange();
  await project.expectDestroyToNothing();
});

test('an option that only a topology can ask for is granted and priced as the type of its size', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity({ acceleratorType: 'v6e-16' });
  await project.write(program(TpuVm, [{}, { acceleratorType: Accelerator.fromTopology('v5p', '4x4x16') }]));
  await project.run('apply');
  expect(emulator.nodes).toMatchObject([{ acceleratorConfig: { type: 'V5P', topology: '4x4x16' } }]);
  expect(project.output('grants')).toMatchObject([
    { accelerator_type: 'v5p-512', chips: 256, usd_per_hour: 1075.2 },
  ]);
  await project.expectNoChange();
});

test('keep restores through the same options, and the outputs follow', async () => {
  const { project, emulator } = world;
  await project.write(program(QueuedResource, [{ waitFor: '1s' }, FALLBACK], { waitUntilActive: true }));
  await project.run('apply');
  emulator.runOutOfCapacity({ acceleratorType: 'v6e-16' });
  emulator.preempt('tpu');
  const { status } = await startKeep([project.cwd, '--once']).finished;
  expect([status, hardware(), project.output('type')]).toEqual([0, [V5P], 'v5p-16']);
  await project.expectNoChange();
});
