import { Token } from 'cdktf';
import { TpuBudget, TpuJob, TpuNetwork, TpuReport, TpuReservation } from 'cdktf-google-tpu';
import { addClass, addJob, addPool, addService, IMAGE, newCluster } from '../support/gke';
import { bareStack, expectRefusal, json, newApp, newStack, warningCodes } from '../support/stack';

const rowsOf = (scope) =>
  TpuReport.of(scope).tpus.map(({ kind, slices, chips, countedIn }) => [kind, slices, chips, countedIn]);

test("a job is in the report, and its pool's chips are counted once", () => {
  const stack = newStack();
  const network = new TpuNetwork(stack, 'network', { cidrBlock: '10.0.0.0/28' });
  const { reservationName } = new TpuReservation(stack, 'reservation', { name: 'ours', chips: 32 });
  const job = addJob(addPool(newCluster({ network }, stack), { sliceCount: 2, reservationName }));
  new TpuBudget(stack, 'budget', { maxChips: 32, maxUsdPerHour: 61 });
  expect(rowsOf(stack)).toEqual([
    ['TpuNodePool', 2, 32, undefined],
    ['TpuJob', 2, 0, 'app/cluster/pool'],
  ]);
  expect(warningCodes(stack)).toEqual([]);
  expect(rowsOf(job)).toEqual([['TpuJob', 2, 32, undefined]]);
});

test('a class counts as one slice until its workloads say more, at its dearest option', () => {
  const stack = newStack();
  const computeClass = addClass(newCluster({}, stack), {
    capacityOptions: [{ spot: true }, { flexStart: {} }, {}],
  });
  new TpuBudget(stack, 'budget', { maxUsdPerHour: 100 });
  expect(rowsOf(stack)).toEqual([['TpuComputeClass', 1, 8, undefined]]);
  addService(computeClass, { replicas: 4 });
  expect(warningCodes(stack)).toEqual([]);
  addJob(computeClass, { deploy: false });
  expect(TpuReport.of(stack)).toMatchObject({ chips: 40, maxUsdPerHour: 108 });
  expectRefusal(() => json(stack), /^BUDGET_EXCEEDED .*108.00 USD an hour, of which app\/class/);
});

describe('a budget of 32 chips and three jobs of 32', () => {
  const jobsOn = (runOn, stack, propsOf) =>
    ['a', 'b', 'c'].map(
      (id) => new TpuJob(stack, id, { runOn, image: IMAGE, sliceCount: 2, ...propsOf(id) }),
    );
  const inOneQueue = () => ({ queueName: 'research' });

  test.each([
    ['pool', (cluster) => addPool(cluster, { sliceCount: 2 })],
    ['class', (cluster) => addClass(cluster, { acceleratorType: 'v6e-16' })],
  ])("holds when they queue for a %s, in its stack or in a team's", (_, addNodes) => {
    const app = newApp();
    const [platform, team] = ['platform', 'team'].map((id) => newStack({}, bareStack(id, app)));
    jobsOn(addNodes(newCluster({}, platform)), team, inOneQueue);
    [app, team].forEach((scope) => new TpuBudget(scope, 'budget', { maxChips: 32 }));
    expect(rowsOf(team)).toEqual([
      ['TpuJob', 2, 32, undefined],
      ['TpuJob', 2, 0, 'team/a'],
      ['TpuJob', 2, 0, 'team/a'],
    ]);
    expect([platform, team].map(warningCodes)).toEqual([[], []]);
  });

  test.each([
    ['no queue', () => ({})],
    ['a queue each', (id) => ({ queueName: id })],
  ])('is exceeded on a class with %s', (_, propsOf) => {
    const stack = newStack();
    jobsOn(addClass(newCluster({}, stack), { acceleratorType: 'v6e-16' }), stack, propsOf);
    new TpuBudget(stack, 'budget', { maxChips: 32 });
    expectRefusal(() => json(stack), /^BUDGET_EXCEEDED .*96 chips/);
  });

  test('is exceeded on a pool that has room for two of them at once', () => {
    const app = newApp();
    const [platform, team] = ['platform', 'team'].map((id) => newStack({}, bareStack(id, app)));
    jobsOn(addPool(newCluster({}, platform), { sliceCount: 4 }), team, inOneQueue);
    new TpuBudget(team, 'budget', { maxChips: 32 });
    expectRefusal(() => json(team), /^BUDGET_EXCEEDED .*64 chips/);
  });
});

describe('a budget counts what a patch leaves', () => {
  const budgeted = (limit: object = { maxChips: 8 }, props = {}) => {
    const stack = newStack();
    new TpuBudget(stack, 'budget', limit);
    return { stack, runOn: addClass(newCluster({}, stack), props) };
  };

  test.each([
    [10, /^BUDGET_EXCEEDED .*80 chips/],
    [Token.asNumber('${var.copies}'), /^BUDGET_UNKNOWN/],
  ])('of %s replicas', (replicas, pattern) => {
    const { stack, runOn } = budgeted();
    const service = addService(runOn);
    service.patch('Deployment', { spec: { replicas } });
    expectRefusal(() => json(stack), pattern);
    service.patch('Deployment', { spec: { replicas: 1 } });
    expect(warningCodes(stack)).toEqual([]);
  });

  test.each([{ replicas: 3 }, { template: { spec: { parallelism: 3, completions: 3 } } }])(
    'of a job with %j',
    (fields) => {
      const { stack, runOn } = budgeted();
      addJob(runOn).patch('JobSet', { spec: { replicatedJobs: [{ name: 'slice', ...fields }] } });
      expectRefusal(() => json(stack), /^BUDGET_EXCEEDED .*24 chips/);
    },
  );

  test('of a class whose rules buy on demand', () => {
    const { stack, runOn } = budgeted({ maxUsdPerHour: 25 }, { capacityOptions: [{ flexStart: {} }] });
    addService(runOn, { replicas: 2 });
    expect(warningCodes(stack)).toEqual([]);
    runOn.patch('ComputeClass', {
      spec: { priorities: [{ tpu: { type: 'tpu-v6e-slice', count: 8, topology: '2x4' } }] },
    });
    expectRefusal(() => json(stack), /^BUDGET_EXCEEDED .*43.20 USD/);
  });
});
