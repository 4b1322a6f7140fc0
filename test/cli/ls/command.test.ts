import { GoogleStandIn } from '../../e2e/support/google-stand-in';
import { until } from '../../e2e/support/project';
import { useCommand } from '../../support/command';

const { world, command, addNode, addRequest } = useCommand();
const byName = ({ tpus }) => Object.fromEntries(tpus.map((row) => [row.name, row]));

test('the table has a row for each TPU, says why one waits or failed, and adds up only what runs', async () => {
  const { emulator } = world;
  await addNode('vm-10', { labels: { 'cdktf-tpu-owner': 'a-b-c-d' } });
  await addNode('vm-9', { schedulingConfig: { spot: true }, labels: { 'cdktf-tpu-owner': 'abandoned' } });
  await addNode('paused', { labels: { 'goog-terraform-provisioned': 'true' } });
  await addRequest('multi', {
    specs: [{ multiNodeParams: { nodeCount: 2 } }],
    node: { acceleratorType: 'v6e-16' },
  });
  await addRequest('broken');
  emulator.runOutOfCapacity({ zone: 'us-east1-d' });
  await addRequest('queued', {
    zone: 'us-east1-d',
    spot: {},
    queueingPolicy: { validUntilTime: '2099-01-01T00:00:00Z' },
  });
  emulator.fail('broken', 'The disk \x1b[31mwas not found.');
  emulator.sicken('multi-1', 'PREEMPTED');
  emulator.sicken('paused', 'STOPPED');

  const { status, stdout } = await command.run('ls');
  expect(
    stdout
      .replace(/ *<?\d+m(?= )(?!was)/g, ' age')
      .replace(/\d{4}-\d\d-\d\d,/, 'DATE,')
      .split('\n'),
  ).toEqual([
    'NAME    ZONE        KIND     SHAPE       CHIPS  CAPACITY   STATE                  HEALTH  AGE  USD/HOUR  MADE BY',
    'queued  us-east1-d  request  v6e-4           4  spot       WAITING_FOR_RESOURCES  - age  (≤10.80)  -',
    '  └ It waits for Spot capacity. It fails if it is still queued at 2099-01-01T00:00:00Z.',
    'broken  us-east5-a  request  v6e-4           4  on-demand  FAILED                 - age         -  -',
    '  └ The disk \\u001b[31mwas not found.',
    'multi   us-east5-a  request  2 × v6e-16     32  on-demand  ACTIVE                 sick age     86.40  -',
    '  └ multi-1 is PREEMPTED.',
    'paused  us-east5-a  node     v6e-4           4  on-demand  STOPPED                - age         -  terraform',
    'vm-9    us-east5-a  node     v6e-4           4  spot       READY                  ok age    ≤10.80  abandoned',
    'vm-10   us-east5-a  node     v6e-4           4  on-demand  READY                  ok age     10.80  library',
    '',
    'Running: 3 TPUs, 40 chips, 97.20 to 108.00 USD an hour',
    'Waiting: 1 TPU, 4 chips, up to 10.80 USD an hour once granted',
    'Stopped: 1 TPU',
    'Ended:   1 TPU; see `cdktf-google-tpu prune`',
    'List prices of DATE, chips only. Spot has none, so ≤ is the price on demand.',
    '',
  ]);
  expect(status).toBe(0);
});

test('hardware that the catalogue lacks is listed, and the totals say that they leave it out', async () => {
  await addNode('known');
  await addNode('new', { acceleratorType: 'v9z-8' });
  expect((await command.run('ls')).stdout).toMatch(
    /new .* v9z-8 +\? .* \? +-\n[^]*2 TPUs, 4 chips, 10.80 USD an hour \(without the chips of 1 and the price of 1,/,
  );
});

test('a zone that cannot be read is named, and the exit code says that the list is short', async () => {
  await addNode('here');
  await addNode('there', { zone: 'europe-west4-a' });
  world.emulator.setUnreachable(['europe-west4-a']);
  for (const args of [['ls'], ['ls', '--zone', ' US-East5-A,europe-west4-a\r', '--project', 'My-Project ']]) {
    const { status, stdout, stderr } = await command.run([...args, '--json']);
    expect([status, Object.keys(byName(JSON.parse(stdout)))]).toEqual([3, ['here']]);
    expect(stderr).toContain('Not read: Cloud TPU API in europe-west4-a.');
  }
});

test('beside an emulator, Compute Engine and GKE are not called, and it says so', async () => {
  expect(await command.run('ls')).toMatchObject({
    status: 0,
    stdout: 'No TPUs in what could be read of project my-project.\n',
    stderr: expect.stringMatching(
      /^Not read: Compute Engine. .*COMPUTE_CUSTOM_ENDPOINT is not set.\nNot read: GKE. /,
    ),
  });
  expect(await command.run('ls --route cloud-tpu')).toEqual({
    status: 0,
    stdout: 'No TPUs in project my-project.\n',
    stderr: '',
  });
});

test('--watch prints again only when something changes, outlasts an outage, and ends on Ctrl-C', async () => {
  const { emulator } = world;
  await addNode('vm');
  const { child, soFar, finished } = command.start('ls --watch --json --interval 20ms');
  const lists = () =>
    soFar.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).tpus[0]?.state);
  await until(() => emulator.calls.length > 8);
  emulator.inject({ kind: 'PERMISSION_DENIED', on: 'list' } as any);
  await until(() => lists().length === 3);
  emulator.preempt('vm');
  await until(() => lists().length === 4);
  child.kill('SIGINT');
  expect([(await finished).status, lists()]).toEqual([0, ['READY', undefined, 'READY', 'PREEMPTED']]);
});

describe('on Compute Engine and GKE', () => {
  const [PROJECT, ZONE] = ['projects/my-project', 'projects/my-project/zones/us-east5-a'];
  const CLUSTER = `${PROJECT}/locations/us-east5/clusters/main`;
  const host = (machineType, scheduling = {}) => ({
    machineType,
    scheduling: { onHostMaintenance: 'TERMINATE', automaticRestart: true, ...scheduling },
    disks: [
      { initializeParams: { diskType: 'hyperdisk-balanced', sourceImage: `${PROJECT}/global/images/boot` } },
    ],
    networkInterfaces: [{ network: 'global/networks/default' }],
  });
  const pool = (config, initialNodeCount, rest = {}) => ({
    config,
    initialNodeCount,
    locations: ['us-east5-a'],
    ...rest,
  });
  let google: GoogleStandIn;
  let env;
  beforeEach(async () => {
    google = new GoogleStandIn().alreadyHas({
      [`${PROJECT}/global/images/boot`]: {},
      [`${ZONE}/instances/web`]: host('zones/us-east5-a/machineTypes/n4-standard-8'),
      [`${ZONE}/instances/single`]: host('zones/us-east5-a/machineTypes/ct6e-standard-4t', {
        provisioningModel: 'SPOT',
        automaticRestart: false,
      }),
      [`${PROJECT}/global/instanceTemplates/hosts`]: { properties: host('ct6e-standard-4t') },
      [`${PROJECT}/regions/us-east5/resourcePolicies/ici`]: {
        workloadPolicy: { acceleratorTopology: '4x8' },
      },
      [`${ZONE}/instanceGroupManagers/slice`]: {
        targetSize: 8,
        versions: [{ instanceTemplate: 'global/instanceTemplates/hosts' }],
        resourcePolicies: { workloadPolicy: 'regions/us-east5/resourcePolicies/ici' },
        targetSizePolicy: { mode: 'BULK' },
        instanceLifecyclePolicy: { defaultActionOnFailure: 'DO_NOTHING' },
      },
      [CLUSTER]: {},
      [`${CLUSTER}/nodePools/system`]: pool({ machineType: 'e2-standard-4' }, 3, { name: 'system' }),
      [`${CLUSTER}/nodePools/train`]: pool(
        { machineType: 'ct6e-standard-4t', metadata: { 'cdktf-tpu-shape-x': 'true' } },
        4,
        {
          name: 'train',
          placementPolicy: { tpuTopology: '4x4' },
        },
      ),
      [`${CLUSTER}/nodePools/serve`]: pool({ machineType: 'ct6e-standard-1t', spot: true }, 3, {
        name: 'serve',
        locations: ['us-east5-a', 'us-east5-b'],
      }),
      [`${CLUSTER}/nodePools/idle`]: pool({ machineType: 'ct5p-hightpu-4t' }, 0, { name: 'idle' }),
    });
    const { computeCustomEndpoint, containerCustomEndpoint } = await google.start();
    env = {
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: computeCustomEndpoint,
      GOOGLE_CONTAINER_CUSTOM_ENDPOINT: containerCustomEndpoint,
    };
  });
  afterEach(() => google.stop());
  const summary = ({ tpus }) =>
    tpus.map((row) =>
      [
        row.name,
        row.zone,
        row.kind,
        `${row.slices}×${row.shape}`,
        row.chips,
        row.capacityType,
        row.activity,
      ].join(' '),
    );

  test('every page is followed, and each host is counted once: in its pool, its slice or by itself', async () => {
    const listing = await command.json('ls', { env });
    expect(summary(listing)).toEqual([
      'main/idle us-east5-a pool 0×v5p-8 0 ON_DEMAND stopped',
      'main/serve us-east5-a pool 3×v6e-1 3 SPOT running',
      'main/train us-east5-a pool 1×v6e-16 16 ON_DEMAND running',
      'single us-east5-a instance 1×v6e-4 4 SPOT running',
      'slice us-east5-a group 1×v6e-32 32 ON_DEMAND running',
      'main/serve us-east5-b pool 3×v6e-1 3 SPOT running',
    ]);
    expect(listing.totals.running).toMatchObject({ chips: 58, usdPerHour: 129.6, maxUsdPerHour: 156.6 });
    expect([byName(listing)['main/train'].madeBy, listing.notRead]).toEqual(['library', []]);
    expect(summary(await command.json('ls --zone us-east5-b', { env }))).toHaveLength(1);
  });

  test('a pool that has only a workload policy, as xpk makes, is one slice', async () => {
    google.alreadyHas({
      [`${PROJECT}/regions/us-east5/resourcePolicies/cube`]: {
        workloadPolicy: { acceleratorTopology: '4x4x4' },
      },
      [`${CLUSTER}/nodePools/xpk`]: pool({ machineType: 'tpu7x-standard-4t' }, 16, {
        name: 'xpk',
        placementPolicy: { policyName: 'cube' },
      }),
    });
    expect(summary(await command.json('ls', { env }))).toContain(
      'main/xpk us-east5-a pool 1×tpu7x-128 64 ON_DEMAND running',
    );
  });

  test('a slice or pool that has no host yet is waiting, and is not in the running total', async () => {
    google.hasCapacity = false;
    const listing = await command.json('ls', { env });
    expect(byName(listing).slice).toMatchObject({
      activity: 'waiting',
      chips: 32,
      reason: 'It has no host yet.',
    });
    expect([listing.totals.running.chips, listing.totals.waiting.chips]).toEqual([4, 54]);
  });

  test("without GKE its hosts still count, and without Compute Engine a pool's size is not guessed", async () => {
    const hosts = await command.json('ls', { env: { ...env, GOOGLE_CONTAINER_CUSTOM_ENDPOINT: '' } });
    expect(hosts.totals.running.chips).toBe(58);
    const pools = await command.json('ls', { env: { ...env, GOOGLE_COMPUTE_CUSTOM_ENDPOINT: '' } });
    expect(pools.totals.running).toMatchObject({ count: 4, chips: 0, unknownChips: 4 });
  });

  test('an API or a zone that fails is named beside what the others have', async () => {
    google.unreachableZones = ['us-east5-b'];
    world.emulator.inject({ kind: 'API_DISABLED', times: 2 } as any);
    const { status, stdout, stderr } = await command.run('ls', { env });
    expect(stderr).toMatch(/Cloud TPU API. .*disabled[^]*Compute Engine in us-east5-b[^]*GKE in us-east5-b/);
    expect([status, stdout]).toEqual([3, expect.stringContaining('main/train')]);
  });
});
