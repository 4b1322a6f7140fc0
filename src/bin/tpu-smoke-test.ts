import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { App, LocalBackend, TerraformOutput, TerraformStack } from 'cdktf';
import { QueuedResource, TpuApiProvider, TpuReport } from '../index';

const USAGE = `Usage: tpu-smoke-test --project PROJECT [--zone us-west4-a] [--accelerator-type v5litepod-1] [--wait 15m] [--yes]

Requests one small TPU in your project, waits until it is ACTIVE, and destroys it. It states the cost and asks first.
It runs terraform, or the program that TERRAFORM_BINARY_NAME names.`;

const OPTIONS = {
  project: { type: 'string' },
  zone: { type: 'string', default: 'us-west4-a' },
  'accelerator-type': { type: 'string', default: 'v5litepod-1' },
  wait: { type: 'string', default: '15m' },
  yes: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

type Options = Record<'project' | 'zone' | 'accelerator-type' | 'wait', string>;

function synthesize(folder: string, name: string, options: Options): TpuReport {
  const app = new App({ outdir: folder });
  const stack = new TerraformStack(app, 'smoke-test');
  new LocalBackend(stack, { path: join(folder, 'terraform.tfstate') });
  new TpuApiProvider(stack, 'provider', { project: options.project, zone: options.zone });
  const request = new QueuedResource(stack, 'tpu', {
    name,
    nodeSpecs: [{ node: { acceleratorType: options['accelerator-type'] } }],
    // If this machine dies while the request is queued, Google must not serve it later.
    queueingPolicy: { validUntilDuration: options.wait },
    waitUntilActive: true,
    timeouts: { create: options.wait },
  });
  new TerraformOutput(stack, 'workers', { value: request.workerIps });
  app.synth();
  return TpuReport.of(stack);
}

async function isConfirmed(): Promise<boolean> {
  process.stdout.write('\nCreate it? [y/N] ');
  const lines = createInterface({ input: process.stdin });
  const { value: answer = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Returns whether the TPU came up, and whether it is gone again. */
async function deployAndDestroy(cwd: string): Promise<{ passed: boolean; isClean: boolean }> {
  let isInterrupted = false;
  let interruptApply = (): unknown => undefined;
  // Terraform runs in a group of its own, so that a second Ctrl-C cannot cut the clean-up short.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!isInterrupted) interruptApply();
      isInterrupted = true;
    });
  }
  const terraform = async (command: string, ...flags: string[]): Promise<boolean> => {
    const engine = process.env.TERRAFORM_BINARY_NAME ?? 'terraform';
    const child = spawn(engine, [command, '-input=false', ...flags], {
      cwd,
      stdio: ['ignore', 'inherit', 'inherit'],
      detached: true,
    });
    interruptApply = () => command === 'apply' && child.kill('SIGINT');
    return (await once(child, 'exit'))[0] === 0;
  };
  if (!(await terraform('init')) || isInterrupted) return { passed: false, isClean: true };
  const passed = await terraform('apply', '-auto-approve');
  return { passed, isClean: await terraform('destroy', '-auto-approve') };
}

async function main(): Promise<boolean> {
  const { project, yes, help, ...options } = parseArgs({ options: OPTIONS }).values;
  if (help) {
    console.log(USAGE);
    return true;
  }
  if (!project) throw new Error(`--project is not set.\n\n${USAGE}`);

  const name = `smoke-test-${randomBytes(4).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'tpu-smoke-test-'));
  const stackFolder = join(folder, 'stacks/smoke-test');
  let keepsState = false;
  try {
    const report = synthesize(folder, name, { ...options, project });
    const price =
      report.usdPerHour === undefined
        ? 'a price that is not known here'
        : `${report.usdPerHour.toFixed(2)} USD an hour`;
    console.log(`${report}\n\nProject ${project} is billed ${price} for the minutes that the TPU exists.`);
    if (!yes && !(await isConfirmed())) throw new Error('Nothing was created.');

    const { passed, isClean } = await deployAndDestroy(stackFolder);
    keepsState = !isClean;
    const command = `gcloud compute tpus queued-resources delete ${name} --project=${project} --zone=${options.zone} --force`;
    if (!isClean)
      throw new Error(
        `The TPU may still be billing. Run terraform destroy in ${stackFolder}, or:\n  ${command}`,
      );
    console.log(
      passed
        ? 'Passed: the TPU became ACTIVE, and is gone again.'
        : 'Failed: see above. Nothing is left running.',
    );
    return passed;
  } finally {
    if (!keepsState) rmSync(folder, { recursive: true });
  }
}

main().then(
  (passed) => (process.exitCode = passed ? 0 : 1),
  (error: Error) => {
    console.error(`tpu-smoke-test: ${error.message}`);
    process.exitCode = 1;
  },
);
