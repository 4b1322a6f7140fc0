import { join } from 'node:path';
import type { Synthesize } from '../cli/smoke-test/command';
import { SMOKE_JOB, SMOKE_RUN } from '../cli/smoke-test/run';

/** cdktf is loaded only here, so that the other commands work where it is not installed. */
export const synthesizeSmokeTest: Synthesize = async (folder, name, flags) => {
  const { App, GcsBackend, LocalBackend, TerraformOutput, TerraformStack } = await import('cdktf').catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
      throw new Error('It needs cdktf. Run `npm install cdktf constructs` beside this package.');
    },
  );
  const {
    ProviderVersions,
    QueuedResource,
    TpuApiProvider,
    TpuApis,
    TpuBucket,
    TpuKeeper,
    TpuProviders,
    TpuReport,
    TpuRun,
  } = await import('../index.js');
  const app = new App({ outdir: folder });
  const stack = new TerraformStack(app, 'smoke-test');
  const stateBucket = `${name}-state`;
  const outermost = flags.keeper ? new TerraformStack(app, 'state') : stack;
  new LocalBackend(outermost, { path: join(folder, 'terraform.tfstate') });
  new TpuApiProvider(stack, 'provider', { project: flags.project, zone: flags.zone });
  // A run installs JAX, so its host needs a way out.
  const networkConfig = flags.run ? { enableExternalIps: true } : undefined;
  const request = new QueuedResource(stack, 'tpu', {
    name,
    nodeSpecs: [{ node: { acceleratorType: flags.acceleratorType, networkConfig } }],
    // If this machine dies while the request is queued, Google must not serve it later.
    queueingPolicy: { validUntilDuration: flags.wait },
    waitUntilActive: true,
    timeouts: { create: flags.wait },
  });
  if (flags.run) {
    for (const each of new Set([stack, outermost])) {
      TpuProviders.addGoogle(each, { project: flags.project, zone: flags.zone });
      ProviderVersions.google(each, '>= 6.49.2, < 8');
    }
    new TpuRun(stack, 'run', {
      name: SMOKE_RUN,
      runOn: request,
      bucket: new TpuBucket(stack, 'bucket', { name, forceDestroy: true }),
      python: '3.11',
      setup: "uv pip install 'jax[tpu]'",
      command: ['python', '-c', SMOKE_JOB],
      maxRestarts: 1,
      linger: '0',
    });
  }
  if (flags.keeper) {
    new TpuBucket(outermost, 'bucket', { name: stateBucket, forceDestroy: true });
    new GcsBackend(stack, { bucket: stateBucket });
    TpuApis.enable(stack);
    const notify = flags.notify === undefined ? undefined : { emails: [flags.notify] };
    const keeper = new TpuKeeper(stack, 'keeper', { name, every: '1m', notify });
    new TerraformOutput(stack, 'keeper_logs', { value: keeper.logsCommand });
  }
  new TerraformOutput(stack, 'workers', { value: request.workerIps });
  app.synth();
  return TpuReport.of(stack);
};
