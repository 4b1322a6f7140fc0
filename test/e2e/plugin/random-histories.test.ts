/**
 * The kinds of history that life-cycle-model.test.ts draws, with real Terraform and OpenTofu, real signals and the real
 * command. Each takes half a minute, so few are drawn. `REAL_LIFE_CYCLE_SEEDS` sets how many for each engine.
 */
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import fc from 'fast-check';
import {
  isIn,
  isRunning,
  labelOf,
  objectionTo,
  partsOf,
  type Run,
  tpusIn,
} from '../../plugin/simulation/referee';
import { A, B, C, useHunts } from '../support/hunts';
import { ENGINES, until, useProjects } from '../support/project';

const world = useProjects();
const SEEDS = Number(process.env.REAL_LIFE_CYCLE_SEEDS ?? 2);

const zone = fc.constantFrom(A, B, C);
const option = fc.record({
  zones: fc.shuffledSubarray([A, B, C], { minLength: 1 }),
  spot: fc.boolean(),
  race: fc.constantFrom(true, true, false),
});
const EDITS = {
  acceleratorType: fc.constantFrom('v6e-4', 'v6e-4', 'v6e-8'),
  // Two options may name one zone.
  options: fc.array(option, { minLength: 1, maxLength: 2 }),
  waitUntilActive: fc.constantFrom(true, true, false),
};
const edit = fc.record(EDITS, { requiredKeys: [] });
const STEPS: [weight: number, name: string, argument: fc.Arbitrary<unknown>][] = [
  [2, 'deploy', edit],
  [5, 'signal', fc.tuple(edit, fc.constantFrom('SIGTERM', 'SIGKILL'), fc.integer({ min: 1, max: 14 }))],
  [2, 'twin', edit],
  [1, 'stateRm', fc.constant(0)],
  [2, 'stockOut', zone],
  [1, 'restock', fc.constant(0)],
  [1, 'failZone', fc.tuple(zone, fc.nat(12))],
  [1, 'failWithdrawals', zone],
  [1, 'lag', fc.constant(0)],
  [1, 'preempt', fc.constant(0)],
  [1, 'prune', fc.constant(0)],
];
const step = fc.oneof(
  ...STEPS.map(([weight, name, argument]) => ({ weight, arbitrary: fc.tuple(fc.constant(name), argument) })),
);
const history = fc.record({
  isNode: fc.constantFrom(false, false, false, true),
  first: fc.record(EDITS),
  steps: fc.array(step, { minLength: 4, maxLength: 7 }),
});

const inCamelCase = (entry) =>
  JSON.parse(
    JSON.stringify(entry).replaceAll('"create_time"', '"createTime"'),
    (_, value) => value ?? undefined,
  );
const entriesIn = (path) =>
  (JSON.parse((existsSync(path) && readFileSync(path, 'utf8')) || '{}').resources ?? []).flatMap(
    ({ instances }) => instances.map(({ attributes }) => inCamelCase(attributes)),
  );

function program(isNode, { acceleratorType, options, waitUntilActive }) {
  const props = { name: 'tpu', acceleratorType, timeouts: { create: '5s', update: '5s' } };
  if (isNode) {
    const capacityOptions = options.map(({ race, ...rest }) => rest);
    return (stack) => new TpuVm(stack, 'tpu', { ...props, capacityOptions });
  }
  const capacityOptions = options.map((each) => ({ ...each, waitFor: '1s' }));
  return (stack) => new QueuedResource(stack, 'tpu', { ...props, capacityOptions, waitUntilActive });
}

describe.each(ENGINES)('under %s', (engine) => {
  const { command } = useHunts(world, engine);
  const histories = fc.sample(fc.noBias(history), { numRuns: SEEDS, seed: ENGINES.indexOf(engine) + 1 });

  test.each(histories.map((each, index) => [index, each] as const))(
    'in history %i no TPU is deleted unasked or doubled, and none is left that neither a destroy nor prune finds',
    async (_, { isNode, first, steps }) => {
      await world.restart({ stepMs: 120 });
      const project = (world.project = world.another(engine));
      const { emulator, statePath } = project;
      const aside = `${statePath}.other`;
      const violations: string[] = [];
      /** The labels of the TPUs that `state rm` took the proof of. */
      const disowned = new Set<string>();
      const lagging = new Set<string>();
      let [written, run, lags]: [any, Run?, boolean?] = [first];
      let failingZone: { zone: string; from: number } | undefined;

      const { api } = emulator as any;
      const handle = api.handle.bind(api);
      api.handle = (call) => {
        const objection = objectionTo(call, emulator, run ?? { doomed: [], own: [], others: [] });
        if (run && objection) violations.push(objection);
        if (emulator.calls.length === failingZone?.from) emulator.setUnreachable([failingZone.zone]);
        const outcome = handle(call);
        const { createTime, queuedResource } = outcome.body ?? {};
        if (!lags || !createTime || queuedResource || lagging.has(createTime)) return outcome;
        lagging.add(createTime);
        return { status: 404, body: { error: { code: 404, status: 'NOT_FOUND', message: 'Not found.' } } };
      };

      /** Plans, and applies that very plan. With a signal, it comes after that many calls of the apply. */
      async function deploy(flags: string[], signal?: string, afterCalls = 0) {
        if ((await project.start('plan', '-out=plan', ...flags).finished).status !== 0) return 'refused';
        const { resource_changes: changes = [] } = JSON.parse(
          (await project.start('show', '-json', 'plan').finished).stdout,
        );
        const doomed = changes.filter(({ change }) => change.actions.includes('delete'));
        run = {
          doomed: doomed.map(({ change }) => inCamelCase(change.before)),
          own: entriesIn(statePath),
          others: entriesIn(aside),
        };
        const { child, finished } = project.start('apply', 'plan');
        const due = emulator.calls.length + afterCalls;
        if (signal) await until(() => child.exitCode !== null || emulator.calls.length >= due);
        if (signal && child.exitCode === null) process.kill(-child.pid!, signal);
        const { status, output } = await finished;
        run = undefined;
        expect([violations, output]).toEqual([
          [],
          expect.not.stringMatching(/inconsistent|invalid plan|Cannot read/),
        ]);
        return status === 0 ? output : 'failed';
      }
      const write = (settings) => project.write(program(isNode, settings), { maxRetries: 1 });
      /** The twin has the same folder, code and path, so nothing that the provider can see tells the two apart. */
      function swapStates() {
        const moves = [
          [statePath, `${aside}.new`],
          [aside, statePath],
          [`${aside}.new`, aside],
        ];
        for (const [from, to] of moves) if (existsSync(from)) renameSync(from, to);
      }
      const outsideStates = () =>
        tpusIn(emulator).filter((tpu) => !isIn([statePath, aside].flatMap(entriesIn), tpu));

      const effects = {
        async deploy(changes, signal?, afterCalls?) {
          await write((written = { ...written, ...changes }));
          const output = await deploy([], signal, afterCalls);
          if (['refused', 'failed'].includes(output)) return;
          const unnamed = outsideStates().filter(
            (tpu) => isRunning(tpu) && !output.includes(partsOf(tpu).zone),
          );
          expect(unnamed.filter((tpu) => !disowned.has(labelOf(tpu)))).toEqual([]);
        },
        signal: ([changes, signal, afterCalls]) => effects.deploy(changes, signal, afterCalls),
        async twin(changes) {
          swapStates();
          await write({ ...written, ...changes });
          await deploy([]);
          swapStates();
        },
        async stateRm() {
          const address = `tpuapi_${isNode ? 'node' : 'queued_resource'}.tpu`;
          await world.sandbox.start(engine, ['state', 'rm', address], { cwd: project.cwd }).finished;
          outsideStates().forEach((tpu) => disowned.add(labelOf(tpu)));
        },
        stockOut: (zone) => emulator.runOutOfCapacity({ zone }),
        restock: () => emulator.restoreCapacity(),
        failZone: ([zone, afterCalls]) =>
          (failingZone = { zone, from: emulator.calls.length + 1 + afterCalls }),
        failWithdrawals: (zone) => emulator.inject({ kind: 'FAIL_OPERATION', on: 'delete', zone, times: 2 }),
        lag: () => [tpusIn(emulator).forEach(({ createTime }) => lagging.add(createTime)), (lags = true)],
        preempt: () =>
          tpusIn(emulator)
            .filter(isRunning)
            .slice(0, 1)
            .forEach(({ name }) => emulator.preempt(name)),
        async prune() {
          const held = tpusIn(emulator).filter(
            (tpu) => isRunning(tpu) && !outsideStates().some(({ name }) => name === tpu.name),
          );
          await command('prune', '--yes', '--wait', '5s');
          expect(tpusIn(emulator)).toEqual(expect.arrayContaining(held));
        },
      };
      await write(written);
      for (const [name, argument] of steps) await effects[name](argument);

      [failingZone, lags] = [undefined, false];
      emulator.setUnreachable([]);
      emulator.clearFaults();
      for (let states = 0; states < 2; states++, swapStates())
        expect(await deploy(['-destroy'])).toContain('complete');
      const { tpus: listed } = JSON.parse((await command('prune', '--yes', '--json')).stdout);
      const isListed = (tpu) =>
        listed.some(({ zone, verdict }) => zone === partsOf(tpu).zone && verdict === 'left');
      expect(tpusIn(emulator).filter((tpu) => !isListed(tpu))).toEqual([]);
    },
  );
});
