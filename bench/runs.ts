/** Real agents at their real pace, on fake-gcs-server: how soon an edit and a crash are over, and what a host costs. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { signal } from '../test/e2e/support/runs/host';
import { offlinePackages, RunWorld } from '../test/e2e/support/runs/world';
import { type Benchmark, quantile } from './pairs';

const TPUS = [
  { hosts: 2, acceleratorType: 'v6e-4', sliceCount: 2 },
  { hosts: 16, acceleratorType: 'v6e-64', sliceCount: 1 },
  { hosts: 64, acceleratorType: 'v6e-256', sliceCount: 1 },
];
const ROUNDS = 5;
const QUIET_SECONDS = 120;
const RUN = { python: '3.11', requirements: 'requirements.txt', stopGrace: undefined };
const TARGETS = { edit: 15, crash: 20, megabytes: 40 };

async function measure({ hosts, ...tpu }: (typeof TPUS)[number]): Promise<Record<string, number>> {
  const world = await new RunWorld(1).open();
  try {
    world.hostEnv = offlinePackages(world.sandbox.folder());
    writeFileSync(join(world.code, 'requirements.txt'), 'humanize\n');
    const deploy = (edit: number): Promise<unknown> =>
      world.deploy(`beat "at-$(date +%s%3N)"; while :; do echo ${edit}; sleep 5; done`, RUN, tpu);
    let attempt = 0;
    const allStartedAt = async (): Promise<number> => {
      const wanted = ++attempt;
      const starts = (): number[] =>
        world.ledger.flatMap((each) =>
          each.attempt === wanted && each.note.startsWith('at-') ? Number(each.note.slice(3)) : [],
        );
      await world.until(() => starts().length === hosts, 900);
      return Math.max(...starts());
    };
    await deploy(0);
    await allStartedAt();
    const [edits, crashes]: number[][] = [[], []];
    for (let round = 1; round <= ROUNDS; round++) {
      // Each round begins at another point of the hosts' polls.
      await sleep(5000 + round * 1000);
      await deploy(round);
      const { at } = world.storage.calls.findLast(
        ({ method, name }) => method === 'POST' && name.endsWith('spec.json'),
      )!;
      edits.push((await allStartedAt()) - at);
      await sleep(5000 + round * 1000);
      const killedAt = Date.now();
      signal(world.hosts.at(-1)!.jobPids, 'SIGKILL');
      crashes.push((await allStartedAt()) - killedAt);
    }
    await sleep(10_000);
    const before = world.storage.calls.length;
    await sleep(QUIET_SECONDS * 1000);
    const calls = world.storage.calls.slice(before);
    const ofFirst = calls.filter(({ host }) => host?.endsWith('/0')).length;
    const peaks = world.hosts.map(({ agent }) =>
      Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${agent!.pid}/status`, 'utf8'))![1]),
    );
    return {
      edit: quantile(edits, 0.5) / 1000,
      slowestEdit: Math.max(...edits) / 1000,
      crash: quantile(crashes, 0.5) / 1000,
      slowestCrash: Math.max(...crashes) / 1000,
      callsOfHost0: (ofFirst * 3600) / QUIET_SECONDS,
      callsOfEachOther: ((calls.length - ofFirst) * 3600) / QUIET_SECONDS / (hosts - 1),
      megabytes: Math.max(...peaks) / 1024,
    };
  } finally {
    await world.close();
  }
}

export const RUNS: Benchmark = {
  title:
    "A run's agents: seconds from an edit and from a crash, calls an hour and memory, each against 2 hosts",
  async run() {
    const rows: Record<string, number>[] = [];
    for (const tpu of TPUS) rows.push(await measure(tpu));
    const cell = ([key, value]: [string, number]): string =>
      `${key} ${value.toFixed(1)} (x${(value / rows[0][key]).toFixed(2)}${value > TARGETS[key] ? ', MISSED' : ''})`;
    return rows
      .map((row, index) => `${TPUS[index].hosts} hosts: ${Object.entries(row).map(cell).join(', ')}`)
      .join('\n');
  },
};
