import {
  CapacityType,
  TpuBudget,
  TpuFleet,
  TpuNodePool,
  TpuReport,
  TpuReservation,
  TpuSlice,
} from 'cdktf-google-tpu';
import { Construct } from 'constructs';
import {
  addVm,
  addRequest,
  bareStack,
  expectRefusal,
  json,
  newApp,
  newStack,
  problems,
  variable,
  warningCodes,
} from '../support/stack';

test('a report counts every kind of construct, and prints as a table', () => {
  const stack = newStack();
  addRequest(stack, { flexStart: {} }, {}, { multisliceParams: { nodeCount: 4 } });
  new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-1', size: 10 });
  new TpuSlice(stack, 'slice', { acceleratorType: 'v5p-8' });
  new TpuNodePool(stack, 'pool', { cluster: 'c', acceleratorType: 'v6e-256', autoscaling: { maxSlices: 2 } });
  const report = TpuReport.of(stack);
  expect(report).toMatchObject({ chips: 590, usdPerHour: 1512.6, usdPerMonth: 1_104_198 });
  expect(String(report)).toBe(
    [
      '| TPU         | Construct      | Shape   | Zone       | Capacity   | Slices | Chips | USD/hour |    USD/month |',
      '| ----------- | -------------- | ------- | ---------- | ---------- | -----: | ----: | -------: | -----------: |',
      '| app/request | QueuedResource | v6e-16  | us-east5-a | flex-start |      4 |    64 |    86.40 |    63,072.00 |',
      '| app/fleet   | TpuFleet       | v6e-1   | us-east5-a | on-demand  |     10 |    10 |    27.00 |    19,710.00 |',
      '| app/slice   | TpuSlice       | v5p-8   | us-east5-a | on-demand  |      1 |     4 |    16.80 |    12,264.00 |',
      '| app/pool    | TpuNodePool    | v6e-256 | us-east5-a | on-demand  |      2 |   512 | 1,382.40 | 1,009,152.00 |',
      '| Total       |                |         |            |            |        |   590 | 1,512.60 | 1,104,198.00 |',
      '',
      'List prices of 2026-08-11, or your own rates; chips only, at 730 hours a month.',
    ].join('\n'),
  );
});

test.each([
  ['Spot', () => ({ schedulingConfig: { spot: true } }), 4],
  ['a reservation', () => ({ schedulingConfig: { reserved: true } }), 4],
  ['an unpriced region', () => ({ zone: 'us-central1-b' }), 4],
  ['a zone that is a token', (stack) => ({ zone: variable(stack, 'x').stringValue }), 4],
  ['a count that is a token', (stack) => ({ count: variable(stack, 'x').numberValue }), undefined],
  ['an unlisted accelerator', () => ({ acceleratorType: 'v9-8', runtimeVersion: 'v9' }), undefined],
])('the price of %s is unknown, and so is the total', (_, props, chips) => {
  const stack = newStack();
  addVm(stack, props(stack));
  addVm(stack, {}, 'priced');
  const report = TpuReport.of(stack);
  expect([
    report.tpus[0].chips,
    report.tpus[0].usdPerHour,
    report.tpus[1].usdPerHour,
    report.usdPerHour,
  ]).toEqual([chips, undefined, 10.8, undefined]);
  expect(String(report)).toMatch(/Total.*unknown \|\n/);
});

test('the most specific of your own rates counts', () => {
  const stack = newStack();
  addVm(stack, { schedulingConfig: { spot: true } }, 'spot');
  addVm(stack, {}, 'east');
  addVm(stack, { zone: 'europe-west4-a' }, 'europe');
  const rates = [
    { generation: 'Trillium', usdPerChipHour: 2 },
    { generation: 'v6e', region: 'us-east5', usdPerChipHour: 1.5 },
    { generation: 'v6e', capacity: CapacityType.SPOT, usdPerChipHour: 0.5 },
  ];
  expect(TpuReport.of(stack, { rates }).tpus.map(({ usdPerHour }) => usdPerHour)).toEqual([2, 6, 8]);
});

test('a budget holds its own scope to its limits, and TPUs that come after it', () => {
  const stack = newStack();
  const team = new Construct(stack, 'team');
  new TpuBudget(team, 'budget', { maxChips: 4, maxUsdPerHour: 10.8 });
  addVm(team);
  addVm(stack);
  expect(problems(() => json(stack))).toEqual([]);
  addVm(team, { acceleratorType: 'v6e-1' }, 'more');
  expect(problems(() => json(stack))).toEqual([
    expect.stringMatching(
      /^BUDGET_EXCEEDED maxChips is 4. The TPUs come to 5 chips, of which app\/team\/vm has 4/,
    ),
    expect.stringMatching(/^BUDGET_EXCEEDED maxUsdPerHour .*13.50 USD an hour/),
  ]);
});

test('a budget on the app spans its stacks, and fails when it cannot tell', () => {
  const app = newApp();
  new TpuBudget(app, 'budget', { maxUsdPerHour: 100 });
  addVm(newStack({}, bareStack('first', app)));
  addVm(newStack({}, bareStack('second', app)), { schedulingConfig: { spot: true } });
  expectRefusal(() => app.synth(), /^BUDGET_UNKNOWN .*of second\/vm.*rates/);
  expectRefusal(() => new TpuBudget(app, 'empty', {}), /^MISSING_PROP/);
});

test('a reservation counts the TPUs that name it in any form, and the unnamed reserved ones of its zone', () => {
  const stack = newStack();
  const { reservationName } = new TpuReservation(stack, 'reservation', {
    name: 'projects/p/zones/us-east5-a/reservations/ours',
    chips: 24,
  });
  addRequest(stack, { reservationName });
  new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4', reservationName: 'ours/reservationBlocks/b' });
  addVm(stack, { schedulingConfig: { reserved: true } });
  addVm(stack, { schedulingConfig: { reservationName: 'theirs' } }, 'other');
  addVm(stack, { schedulingConfig: { reserved: true }, zone: 'us-east5-b' }, 'elsewhere');
  expect(warningCodes(stack)).toEqual([]);
  addVm(stack, { acceleratorType: 'v6e-1', schedulingConfig: { reservationName: 'ours' } }, 'last');
  expect(warningCodes(stack)).toEqual(['RESERVATION_OVERDRAWN']);
});
