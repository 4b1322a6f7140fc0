/** `rehearse`, which needs only a synth, and `ssh`. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformVariable } from 'cdktf';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import { binary, binDirectory } from '../../../scripts/support/tools';
import { runTest, type RunWorld } from '../support/runs/world';

const COUNTS =
  'for ((n = from; n < 25; n++)); do echo $n >"$saved.tmp"; mv "$saved.tmp" "$saved"; beat "step-$n"; sleep 0.3; done';
const SAVED = 'saved=$TPU_RUN_CHECKPOINTS/step-$TPU_RUN_HOST; from=0;';
const RESUMES = `${SAVED} [ ! -e "$saved" ] || from=$(cat "$saved"); ${COUNTS}`;

async function rehearse(world: RunWorld, flags = '', env = {}) {
  const TMPDIR = world.sandbox.folder();
  const result = await world.command(`rehearse train ${flags}`.trim(), {
    SHARED: world.shared,
    TMPDIR,
    ...env,
  });
  expect(readdirSync(TMPDIR)).toEqual([]);
  return result;
}

runTest('rehearse passes a job that resumes, on as many hosts as it is told', async (world) => {
  await world.write(`[ "$KEY $DATA" = 'mine here' ] || exit 9; ${RESUMES}`, (stack) => ({
    secrets: { KEY: 'hf-token' },
    env: { DATA: new TerraformVariable(stack, 'data', {}).stringValue },
  }));
  expect(await rehearse(world)).toMatchObject({
    status: 2,
    output: expect.stringMatching(/DATA is known only at deploy. Pass --env DATA=VALUE.\nKEY is a secret/),
  });
  const { status, stdout } = await rehearse(world, '--hosts 3 --env DATA=here --json', { KEY: 'mine' });
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { hasResumed: true, hasFinished: true, filesRead: ['step-0', 'step-1', 'step-2'] },
  ]);
  expect(world.noted('step-24')).toEqual(['2/0', '2/1', '2/2']);
});

for (const [title, script, flags, verdict] of [
  [
    'starts over',
    `${SAVED} ${COUNTS}`,
    '',
    /does not resume. It started over: it ran to its end without reading/,
  ],
  [
    'saves to its own disk',
    `saved=step; from=0; ${COUNTS}`,
    '--preempt-after 1s',
    /does not resume. It had saved nothing in TPU_RUN_CHECKPOINTS when/,
  ],
  [
    'crashes on its checkpoint',
    `${SAVED} [ ! -e "$saved" ] || { cat "$saved"; echo 'bad shape'; exit 3; }; ${COUNTS}`,
    '--hosts 1',
    /It failed after it was preempted.\n {2}Host 0: The job exited with status 3.\n[^]*bad shape/,
  ],
] as const)
  runTest(`rehearse fails a job that ${title}`, async (world) => {
    await world.write(script);
    expect(await rehearse(world, flags)).toMatchObject({ status: 1, stdout: expect.stringMatching(verdict) });
  });

runTest('an interrupted rehearsal leaves no process', async (world) => {
  await world.write(`trap '' TERM; echo $$ >"$SHARED/pid-$TPU_RUN_HOST"; work_until never`, {
    stopGrace: '1h',
  });
  const { child, finished } = world.start('rehearse train', { SHARED: world.shared });
  // A beat without a note comes from the loop, after the host has written its process id.
  await world.until(() => [0, 1].every((host) => world.noted('').includes(`1/${host}`)));
  child.kill('SIGINT');
  expect((await finished).status).toBe(1);
  for (const host of [0, 1])
    expect(() => process.kill(Number(readFileSync(join(world.shared, `pid-${host}`), 'utf8')), 0)).toThrow(
      'ESRCH',
    );
});

runTest('ssh hands gcloud the zone that was granted, the host and the command', async (world) => {
  const { emulator, project } = world;
  world.boots = () => false;
  emulator.runOutOfCapacity({ zone: 'us-east5-a' });
  await project.write((stack) => {
    const capacityOptions = [{ zones: ['us-east5-a', 'us-east5-b'], waitFor: '1s' }];
    new QueuedResource(stack, 'training', {
      acceleratorType: 'v6e-16',
      sliceCount: 2,
      capacityOptions,
      waitUntilActive: true,
    });
    new TpuVm(stack, 'dev', {
      name: 'notebook',
      zone: 'us-east5-c',
      acceleratorType: 'v6e-4',
      networkConfig: { enableExternalIps: true },
    });
  });
  await project.run('apply');
  const argumentsOf = async (...args) =>
    JSON.parse((await world.command(['ssh', '--json', ...args])).stdout).command.slice(1);
  const [one, every] = [
    await argumentsOf('training', '--worker', '6'),
    await argumentsOf('training', '--worker', 'ALL', '--', 'echo', "it's $HOME"),
  ];
  expect(one.join(' ')).toMatch(
    /^compute tpus queued-resources ssh training-\w+ --project=my-project --zone=us-east5-b --tunnel-through-iap --node=1 --worker=2$/,
  );
  expect(every.slice(-3)).toEqual(['--node=all', '--worker=all', `--command=echo 'it'"'"'s $HOME'`]);
  // The real gcloud takes these flags, and gets as far as asking for the TPU.
  emulator.inject({ kind: 'PERMISSION_DENIED', on: 'get' } as any);
  const env = {
    CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU: `${emulator.endpoint}/`,
    PATH: `${binDirectory('gcloud')}:${process.env.PATH}`,
  };
  const before = emulator.calls.length;
  await world.sandbox.start(binary('gcloud'), [...one, '--dry-run', '--quiet'], { env }).finished;
  expect(emulator.calls[before].url).toMatch(/us-east5-b\/queuedResources\/training-/);
  emulator.clearFaults();

  const bin = world.sandbox.folder();
  writeFileSync(join(bin, 'gcloud'), '#!/bin/sh\necho "$@"; exit 7', { mode: 0o755 });
  expect(await world.command('ssh dev', { PATH: `${bin}:${process.env.PATH}` })).toMatchObject({
    status: 7,
    stdout: 'compute tpus tpu-vm ssh notebook --project=my-project --zone=us-east5-c --worker=0\n',
  });
  emulator.preempt('notebook');
  for (const [line, message] of [
    ['ssh training --worker 8', /hosts of training-\w+ are 0 to 7/],
    ['ssh notebok', /There is no TPU "notebok". Did you mean .?notebook/],
    ['ssh notebook', /notebook is PREEMPTED, so it has no host/],
    ['status', /No TpuRun is deployed here/],
    ['logs gs://runs/tpu-runs/other', /There is no run at/],
  ] as const)
    expect((await world.command(line)).output).toMatch(message);
});
