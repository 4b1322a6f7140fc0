import { TerraformOutput } from 'cdktf';
import { QueuedResource, TpuFleet, TpuNetwork, TpuReport, TpuVm } from 'cdktf-google-tpu';
import { USUAL_ENGINES, until, useProjects } from '../support/project';

const world = useProjects();
const ZONES = ['us-east5-a', 'us-east1-d', 'europe-west4-a'];
const zoneOf = ({ name }) => name.split('/')[3];
const requests = () =>
  world.emulator.queuedResources.map((each) => `${zoneOf(each as any)} ${each.state.state}`);

const request =
  (capacityOptions, props = {}) =>
  (stack) => {
    const tpu = new QueuedResource(stack, 'tpu', {
      name: 'tpu',
      acceleratorType: 'v6e-16',
      sliceCount: 2,
      capacityOptions,
      waitUntilActive: true,
      ...props,
    });
    const { zone, capacityType, id, workerIps, sshCommand } = tpu;
    new TerraformOutput(stack, 'tpu_is', { value: { zone, capacityType, id, workerIps, sshCommand } });
    new TerraformOutput(stack, 'grants', { value: TpuReport.of(stack).grants });
  };
const RACE = [{ spot: true, zones: ZONES, race: true }];

describe.each(USUAL_ENGINES)('under %s', (engine) => {
  test('a hunt passes a full reservation and two empty zones, and after a preemption starts from the first option', async () => {
    const [project, { emulator }] = [world.another(engine), world];
    emulator.runOutOfCapacity({ capacityType: 'RESERVED' });
    ZONES.slice(0, 2).forEach((zone) => emulator.runOutOfCapacity({ zone, capacityType: 'SPOT' }));
    await project.write(
      request([{ reservationName: 'research' }, { spot: true, zones: ZONES, waitFor: '1s' }]),
    );
    await project.run('apply');
    expect(requests()).toEqual(['europe-west4-a ACTIVE']);
    expect(project.output('tpu_is')).toEqual({
      zone: 'europe-west4-a',
      capacityType: 'SPOT',
      id: 'projects/my-project/locations/europe-west4-a/queuedResources/tpu',
      workerIps: emulator.nodes.flatMap(({ networkEndpoints }) =>
        networkEndpoints.map(({ ipAddress }) => ipAddress),
      ),
      sshCommand: expect.stringContaining("--zone='europe-west4-a'"),
    });
    expect(project.output('grants')).toEqual([
      {
        name: 'tpu',
        zone: 'europe-west4-a',
        capacity_type: 'SPOT',
        usd_per_hour: null,
        max_usd_per_hour: 95.04,
      },
    ]);
    await project.expectNoChange();

    emulator.preempt('tpu');
    emulator.restoreCapacity({ capacityType: 'RESERVED' });
    await project.run('apply');
    expect(emulator.queuedResources).toMatchObject([
      { reservationName: expect.stringMatching(/us-east5-a.reservations.research$/) },
    ]);
    expect(project.output('grants')).toMatchObject([
      { zone: 'us-east5-a', capacity_type: 'RESERVED', usd_per_hour: 60.48 },
    ]);
    await project.expectDestroyToNothing();
  });

  test('a race that three zones grant in the same instant ends with one', async () => {
    const [project, { emulator }] = [world.another(engine), world];
    emulator.hold('WAITING_FOR_RESOURCES');
    await project.write(request(RACE));
    const applying = project.run('apply');
    await until(() => requests().filter((each) => each.includes('WAITING')).length === 3);
    emulator.release();
    await applying;
    expect([requests(), emulator.nodes.length]).toEqual([[`${project.output('tpu_is').zone} ACTIVE`], 2]);
    await project.expectNoChange();
  });
});

test('a loser that is stuck in PROVISIONING stays in state until it can be deleted', async () => {
  const { project, emulator } = world;
  emulator.hold('PROVISIONING');
  await project.write(request([{ spot: true, zones: ZONES.slice(0, 2), race: true }]));
  emulator.hold('WAITING_FOR_RESOURCES');
  const interrupted = project.interrupt(() => {
    if (requests().filter((each) => each.includes('WAITING')).length === 2) {
      emulator.release();
      emulator.hold('PROVISIONING', 'us-east5-a');
    }
    return requests().includes('us-east1-d ACTIVE');
  });
  await interrupted;
  expect(requests().sort()).toEqual(['us-east1-d ACTIVE', 'us-east5-a PROVISIONING']);
  await project.run('plan');
  const applying = project.run('apply');
  const polls = project.calls('GET').length;
  await until(() => project.calls('GET').length > polls + 12);
  emulator.release();
  await applying;
  expect(requests()).toEqual(['us-east1-d ACTIVE']);
});

test('when every option fails, one error lists them all and nothing is left', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity();
  emulator.runOutOfQuota({ zone: 'us-east1-d' });
  emulator.inject({ kind: 'LOCATION_POLICY_VIOLATED', zone: 'europe-west4-a', times: 99 });
  await project.write(
    request([{ reservationName: 'research' }, { spot: true, zones: ZONES, waitFor: '1s' }]),
  );
  expect(await project.fail('apply')).toMatch(
    new RegExp(
      [
        'us-east5-a .reserved.: Insufficient reserved capacity',
        'us-east5-a .Spot.: It was still WAITING_FOR_RESOURCES after 1s',
        'us-east1-d .Spot.: Quota limit',
        'europe-west4-a .Spot.: Location europe-west4-a is not allowed',
      ].join('.*'),
    ),
  );
  expect([requests(), project.instances]).toEqual([[], []]);
});

test.each(['SIGINT', 'SIGKILL'] as const)(
  'after %s the next deploy keeps its place in a later zone',
  async (signal) => {
    const { project, emulator } = world;
    emulator.runOutOfQuota({ zone: 'us-east5-a' });
    emulator.runOutOfCapacity();
    await project.write(request([{ spot: true, zones: ZONES }]));
    const { child, finished } = project.start('apply');
    await until(() => requests().includes('us-east1-d WAITING_FOR_RESOURCES'));
    child.kill(signal);
    await finished;
    const [{ createTime }] = emulator.queuedResources;
    emulator.restoreQuota();
    emulator.restoreCapacity();
    await project.run('apply');
    expect(emulator.queuedResources).toMatchObject([{ createTime, state: { state: 'ACTIVE' } }]);
    await project.expectNoChange();
  },
);

test('a destroy after Ctrl-C in a race leaves nothing in any zone', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity();
  await project.write(request(RACE));
  await project.interrupt(() => requests().length === 3);
  await project.expectDestroyToNothing();
});

test('without waitUntilActive the deploy ends with only the very last request queued', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity();
  await project.write(
    request([{ ...RACE[0], waitFor: '1s' }, { zones: ['us-east5-b'] }], { waitUntilActive: false }),
  );
  await project.run('apply');
  expect(requests()).toEqual(['us-east5-b WAITING_FOR_RESOURCES']);
  await project.expectNoChange();
});

test("a VM gets its option's network, and keeps its grant when an option with a new network is added", async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity({ zone: 'us-east5-a' });
  const vm =
    (...more) =>
    (stack) => {
      const network = TpuNetwork.fromExisting(stack, 'east1', { network: 'east', region: 'us-east1' });
      const capacityOptions = [...more, {}, { zones: ['us-east1-d'], network }];
      new TpuVm(stack, 'vm', {
        acceleratorType: 'v6e-4',
        networkConfig: { enableExternalIps: true },
        capacityOptions,
      });
    };
  await project.write(vm());
  await project.run('apply');
  const before = emulator.nodes;
  expect(before).toMatchObject([
    {
      networkConfig: {
        subnetwork: 'projects/my-project/regions/us-east1/subnetworks/east',
        enableExternalIps: true,
      },
    },
  ]);
  await project.expectNoChange();
  await project.write(vm({ spot: true, zones: ['us-east5-b'] }));
  await project.run('apply');
  expect(emulator.nodes).toEqual(before);
});

test('a fleet asks an empty zone once, and spreads over the zones that have room', async () => {
  const { project, emulator } = world;
  emulator.runOutOfCapacity({ zone: 'us-east5-a' });
  emulator.runOutOfCapacity({ zone: 'us-east1-d', after: 3 });
  await project.write((stack) => {
    const fleet = new TpuFleet(stack, 'fleet', {
      name: 'ci',
      size: 12,
      acceleratorType: 'v6e-1',
      capacityOptions: [{ zones: ZONES }],
    });
    new TerraformOutput(stack, 'fleet_is', {
      value: { zones: fleet.zones, types: fleet.capacityTypes, ssh: fleet.sshCommand },
    });
  });
  await project.run('apply');
  const { zones, types, ssh } = project.output('fleet_is');
  expect(zones.toSorted()).toEqual([...Array(9).fill('europe-west4-a'), ...Array(3).fill('us-east1-d')]);
  expect([types, ssh]).toEqual([
    Array(12).fill('ON_DEMAND'),
    expect.stringContaining(`--zone='${zones[0]}'`),
  ]);
  expect(project.calls('POST').filter(({ url }) => url.includes('us-east5-a'))).toHaveLength(1);
  await project.expectNoChange();
});
