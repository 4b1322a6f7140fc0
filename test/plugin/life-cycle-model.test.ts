/** Random histories of edits, faults and interruptions. `LIFE_CYCLE_SEEDS=500 npm test` runs the long set. */
import fc from 'fast-check';
import { isLive } from './simulation/cloud';
import { isIn, labelOf } from './simulation/referee';
import { entriesOf, MINUTE, SLOTS, TYPES, World, ZONES } from './simulation/world';

const slot = fc.constantFrom(...SLOTS);
const zone = fc.constantFrom(...ZONES);
const option = fc.record(
  {
    zones: fc.shuffledSubarray(ZONES, { minLength: 1 }),
    spot: fc.boolean(),
    race: fc.boolean(),
    waitFor: fc.constant('2m'),
    acceleratorType: fc.constantFrom('v6e-4', 'v6e-8'),
  },
  { requiredKeys: ['zones', 'waitFor'] },
);
const EDITS = {
  name: fc.constantFrom('a', 'a', 'b'),
  shape: fc.constantFrom('v6e-4', 'v6e-8'),
  note: fc.constantFrom('a', 'b'),
  waits: fc.boolean(),
  createBeforeDestroy: fc.constantFrom(false, false, true),
  options: fc.option(
    fc
      .tuple(
        // Two options may name one zone, even for the same capacity.
        fc.array(option, { minLength: 1, maxLength: 3 }),
        fc.boolean(),
      )
      .map(([options, staysQueued]) =>
        staysQueued
          ? options.with(-1, {
              ...options.at(-1)!,
              waitFor: undefined as any,
              zones: options.at(-1)!.zones.slice(0, 1),
            })
          : options,
      ),
    { nil: undefined, freq: 2 },
  ),
};
const settings = fc.record(EDITS);
const fault = fc.oneof(
  fc.record({
    kind: fc.constantFrom(
      'ERROR',
      'DROP',
      'LOSE_REPLY',
      'HANG',
      'HANG_AFTER_EFFECT',
      'WRONG_BODY',
      'PERMISSION_DENIED',
      'QUOTA_EXHAUSTED',
    ),
    on: fc.constantFrom('create', 'create', 'get', 'list', 'update', 'delete', 'operation', undefined),
    times: fc.constantFrom(1, 2, 3, 7),
    status: fc.constantFrom(429, 500, 503, 403),
  }),
  fc.record({ kind: fc.constant('FAIL_OPERATION'), on: fc.constantFrom('create', 'update', 'delete') }),
  fc.record({
    kind: fc.constant('FAIL_PROVISIONING'),
    code: fc.constantFrom(8, 13, 3),
    message: fc.constant('No.'),
  }),
  fc.record({
    kind: fc.constant('LAND_LATE'),
    on: fc.constant('create'),
    times: fc.constantFrom(1, 3),
    delayMs: fc.constantFrom(100, 2000, 15_000),
  }),
);
const moment = fc.constantFrom(0, 30, 120, 400, 5000, 21_000, 45_000, 65_000, 130_000, 200_000);
const place = fc.record({ zone, capacityType: fc.constantFrom('SPOT', 'ON_DEMAND') });

/** Each step's weight, argument and effect. */
const STEPS: Record<string, [number, fc.Arbitrary<any>, (world: World, argument) => unknown]> = {
  write: [
    5,
    fc.tuple(slot, settings, fc.subarray(Object.keys(EDITS), { minLength: 1, maxLength: 2 })),
    (world, [at, wanted, keys]) => {
      const before = world.written[at];
      world.written[at] = before
        ? { ...before, ...Object.fromEntries(keys.map((key) => [key, wanted[key]])) }
        : wanted;
    },
  ],
  remove: [1, slot, (world, at) => delete world.written[at]],
  renameId: [
    1,
    fc.tuple(slot, fc.boolean()),
    async (world, [at, moves]) => {
      const before = world.written[at];
      if (!before || before.importFrom) return;
      const id = world.ids[at];
      before.movedFrom = moves ? world.addressOf(at) : undefined;
      world.ids[at] += 'x';
      if ((await world.deploy()) === 'refused') world.ids[at] = id;
      delete before.movedFrom;
    },
  ],
  import: [
    1,
    fc.tuple(slot, settings, fc.boolean(), fc.boolean()),
    async (world, [at, wanted, differs, hasEnded]) => {
      if (world.written[at] || world.terraform.state.some(({ address }) => address.startsWith(TYPES[at])))
        return;
      const importFrom = await world.squat(at, wanted);
      if (!importFrom) return;
      if (hasEnded) world.cloud.preempt(importFrom);
      world.written[at] = {
        ...wanted,
        options: undefined,
        importFrom,
        shape: differs ? 'v6e-1' : wanted.shape,
      };
      const result = await world.deploy();
      if (differs) expect(result).toBe('refused');
      if (result === 'refused') delete world.written[at];
    },
  ],
  squat: [1, fc.tuple(slot, settings), (world, [at, wanted]) => world.squat(at, wanted)],
  inject: [3, fault, (world, given) => [(world.isTroubled = true), world.cloud.inject(given)]],
  failZones: [
    2,
    fc.subarray(ZONES, { maxLength: 2 }),
    (world, zones) => [(world.isTroubled = true), world.cloud.setUnreachable(zones)],
  ],
  failZoneSoon: [
    2,
    fc.tuple(zone, moment, fc.constantFrom(5000, 10 * MINUTE)),
    (world, [at, after, lasts]) => {
      world.isTroubled = true;
      void world.cloud.sleep(after).then(() => world.cloud.setUnreachable([at]));
      void world.cloud.sleep(after + lasts).then(() => world.cloud.setUnreachable([]));
    },
  ],
  failWithdrawals: [
    1,
    fc.record({ kind: fc.constantFrom('FAIL_OPERATION', 'ERROR'), zone, times: fc.constantFrom(1, 5, 99) }),
    (world, given) => [(world.isTroubled = true), world.cloud.inject({ ...given, on: 'delete' })],
  ],
  lag: [1, fc.constantFrom(0, 500, 10_000, 50_000), (world, lagMs) => (world.cloud.lagMs = lagMs)],
  latency: [1, fc.constantFrom(0, 100, 1000), (world, latencyMs) => (world.cloud.latencyMs = latencyMs)],
  hold: [
    1,
    fc.tuple(
      fc.constantFrom('CREATING', 'WAITING_FOR_RESOURCES', 'PROVISIONING', 'SUSPENDING', 'DELETING'),
      fc.option(zone, { nil: undefined }),
    ),
    (world, [state, at]) => [(world.isTroubled = true), world.cloud.hold(state, at)],
  ],
  release: [1, fc.constant(0), (world) => world.cloud.release()],
  stockOut: [
    3,
    place,
    (world, where) => [
      world.dry.add(`${where.zone} ${where.capacityType}`),
      world.cloud.runOutOfCapacity(where),
    ],
  ],
  restock: [
    1,
    place,
    (world, where) => [
      world.dry.delete(`${where.zone} ${where.capacityType}`),
      world.cloud.restoreCapacity(where),
    ],
  ],
  end: [
    1,
    fc.tuple(fc.nat(3), fc.constantFrom('preempt', 'fail', 'remove')),
    (world, [index, how]) => {
      const tpu = world.ours[index % world.ours.length];
      if (tpu && isLive(tpu)) world.cloud[how](tpu.name);
    },
  ],
  wait: [1, fc.constantFrom(1000, MINUTE, 10 * MINUTE), (world, time) => (world.cloud.time.now += time)],
  deploy: [5, fc.constant({}), (world) => world.deploy()],
  replace: [1, slot, (world, replace) => world.deploy({ replace })],
  // Terraform takes SIGTERM as it takes Ctrl-C.
  interrupt: [3, moment, (world, interruptAfter) => world.deploy({ interruptAfter })],
  kill: [3, moment, (world, killAfter) => world.deploy({ killAfter })],
  // Chance alone seldom brings several grants that nobody watches.
  raceUnwatched: [
    2,
    fc.tuple(
      fc.shuffledSubarray(ZONES, { minLength: 2 }),
      fc.constantFrom('interruptAfter', 'killAfter'),
      fc.option(zone),
    ),
    async (world, [grants, signal, slow]) => {
      const { cloud, written } = world;
      if (!written.request) return;
      written.request.options = [{ zones: ZONES, race: true, waitFor: '2m' }];
      ZONES.forEach((each) => cloud.hold(slow ? 'PROVISIONING' : 'WAITING_FOR_RESOURCES', each));
      // With a slow zone, the deploy sees another one run before it is stopped.
      if (slow) void cloud.sleep(50_000).then(() => cloud.release(ZONES.find((each) => each !== slow)));
      await world.deploy({ [signal]: 90_000 });
      await cloud.run(cloud.sleep(MINUTE));
      for (const each of new Set([...grants, ...ZONES])) {
        cloud.release(each);
        cloud.time.now += MINUTE;
      }
    },
  ],
  destroy: [
    1,
    fc.boolean(),
    async (world, renames) => {
      // A new id with the same name is an edit that a guard refuses.
      const { ids } = world;
      if (renames) world.ids = { vm: `${ids.vm}y`, request: `${ids.request}y` };
      await world.deploy({ isDestroy: true });
      world.ids = ids;
    },
  ],
  keep: [
    2,
    fc.oneof(fc.constant({}), fc.record({ interruptAfter: moment }), fc.record({ killAfter: moment })),
    (world, trouble) => world.keep(trouble),
  ],
  twin: [
    2,
    fc.tuple(slot, fc.option(settings, { freq: 3 })),
    (world, [at, wanted]) => world.deployTwin(at, wanted),
  ],
  stateRm: [1, slot, (world, at) => world.removeFromState(at)],
  anotherMachine: [1, fc.constant(0), (world) => world.moveToAnotherMachine()],
  prune: [1, fc.constant(0), (world) => world.prune()],
};
const step = fc.oneof(
  ...Object.entries(STEPS).map(([name, [weight, argument]]) => ({
    weight,
    arbitrary: fc.tuple(fc.constant(name), argument),
  })),
);
const readings = fc.record({
  refusesDeletesOverHttp: fc.boolean(),
  echoesMultisliceParams: fc.boolean(),
  maxRetries: fc.constantFrom(2, undefined),
});

// The backoff's jitter would make a failing history impossible to repeat.
beforeAll(() => void (Math.random = () => 0.5));

test('in any history no TPU leaks or doubles, none is deleted unasked, and one that can be had is got', async () => {
  const histories = fc.array(step, { minLength: 4, maxLength: 30, size: 'max' });
  await fc.assert(
    fc.asyncProperty(readings, settings, histories, async (reading, first, steps) => {
      const world = new World(reading);
      world.written.request = structuredClone(first);
      for (const [name, argument] of steps) {
        await STEPS[name][2](world, structuredClone(argument));
        world.expectNoLeak();
      }

      const { cloud, terraform } = world;
      await cloud.run(cloud.sleep(20 * MINUTE));
      cloud.clearFaults();
      cloud.setUnreachable([]);
      cloud.release();
      cloud.restoreCapacity();
      cloud.time.now += 10 * MINUTE;
      await world.deployTwin('vm', undefined);
      world.expectNoLeak();
      world.prune();
      // The user deletes by name what `prune` could only list, and the others take theirs away.
      for (const tpu of cloud.tpus.filter((each) => !isIn(entriesOf(terraform), each)))
        if (world.foreign.has(tpu.createTime) || world.disowned.has(labelOf(tpu))) cloud.remove(tpu.name);
      Object.values(world.written).forEach((wanted) => (wanted.createBeforeDestroy = false));
      // A grant that the code no longer allows takes one deploy to reach the state, and one to be replaced.
      const result = await world.deploy();
      // Code is rightly refused that has gone back to a deposed TPU's name, or was edited before an import was over.
      const isUnsettled =
        terraform.state.some(({ isDeposed }) => isDeposed) ||
        /cannot be imported/.test(terraform.said.join());
      const isRefusal = result === 'refused' && isUnsettled;
      if (result !== 'done' && !isRefusal) await world.deployOrSayWhyNot();

      await world.deployOrSayWhyNot({ isDestroy: true });
      expect([cloud.queuedResources, cloud.nodes, terraform.state]).toEqual([[], [], []]);
    }),
    { numRuns: Number(process.env.LIFE_CYCLE_SEEDS ?? 150) },
  );
});
