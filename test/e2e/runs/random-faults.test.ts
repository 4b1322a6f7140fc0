/** Seeded histories of kills, reboots, edits, preemptions and bucket faults. RUN_SEEDS=N runs more of them. */
import fc from 'fast-check';
import { signal } from '../support/runs/host';
import { RACE, runTest } from '../support/runs/world';

const EVENTS = [
  'kill job',
  'kill agent',
  'shut down',
  'reboot',
  'edit',
  'preempt',
  'notice',
  'outage',
  'cut off',
  'restart',
] as const;
const FAULTS = ['drop', 'lose-reply', 429, 500, 503, 403] as const;
const step = fc.record({
  event: fc.constantFrom(...EVENTS),
  host: fc.nat(2),
  pause: fc.nat(50),
  length: fc.nat(220),
});

/** It exits 0 on SIGTERM, as a trainer does, and notes `done` only when all its steps are saved. */
const job = (edit: number) => `trap 'exit 0' TERM
  saved=$SHARED/${edit}-$TPU_RUN_HOST; touch "$saved"
  while [ "$(wc -l <"$saved")" -lt 30 ]; do echo >>"$saved"; beat; sleep 0.1; done
  beat done-${edit}`;

for (let seed = 1; seed <= Number(process.env.RUN_SEEDS ?? 3); seed++)
  runTest(
    `history ${seed}: never two attempts at once, never a false success, and an end`,
    async (world) => {
      const { storage, emulator } = world;
      const tpu = { sliceCount: 3, ...(seed % 2 === 0 ? { spot: true } : { capacityOptions: RACE }) };
      let edit = 0;
      const deploy = () => world.deploy(job(edit), { maxRestarts: 50, whenDone: 'KEEP' }, tpu);
      const dice = fc.sample(fc.noBias(fc.nat(59)), { seed, numRuns: 997 });
      let [rolls, cutOff] = [0, (_host: string) => Boolean(!_host)];
      const successes = new Map<number, string>();
      storage.fault = ({ host }) =>
        host && ((cutOff(host) ? 'drop' : FAULTS[dice[rolls++ % dice.length]]) as any);
      const watch = setInterval(async () => {
        const control = await world.object('control.json').catch(() => undefined);
        if (control?.phase === 'SUCCEEDED') successes.set(control.attempt, control.runId);
      }, 50);
      try {
        await deploy();
        for (const { event, host: number, pause, length } of fc.sample(fc.noBias(step), {
          seed,
          numRuns: 12,
        })) {
          await world.pass(pause);
          await world.until(() => world.hosts.length === 3);
          const host = world.hosts[number];
          if (event === 'kill job') signal(host.jobPids, 'SIGKILL');
          if (event === 'kill agent') host.agent?.kill('SIGKILL');
          if (event === 'shut down') host.agent?.kill('SIGTERM');
          if (event === 'reboot') await host.reboot();
          if (event === 'edit') await (edit++, deploy());
          if (event === 'restart') await world.command('restart train');
          if (event === 'notice') await ((host.preempted = 'TRUE'), world.pass(pause));
          if (event === 'preempt' || event === 'notice') {
            emulator.preempt('tpu');
            await world.keepOnce();
            // A run that has ended is not given another TPU, and the history needs one.
            if (emulator.nodes.every(({ state }) => state !== 'READY')) await (edit++, deploy());
          }
          if (event === 'outage' || event === 'cut off') {
            cutOff = (caller) => event === 'outage' || caller.endsWith(`/${number}`);
            await world.pass(length);
            cutOff = () => false;
          }
        }
        const { runId } = await world.object('spec.json');
        const orderId = (await world.object('order.json'))?.id;
        const { attempt } = await world.reaches({ phase: 'SUCCEEDED', runId, orderId }, 200);
        expect(world.noted(`done-${edit}`)).toEqual(
          expect.arrayContaining([0, 1, 2].map((host) => `${attempt}/${host}`)),
        );
        for (const succeeded of successes.keys())
          expect(
            world.ledger.filter(({ attempt, note }) => attempt === succeeded && note.startsWith('done')),
          ).toHaveLength(3);
      } finally {
        clearInterval(watch);
      }
    },
    0.03,
  );
