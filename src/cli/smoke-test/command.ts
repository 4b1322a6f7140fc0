import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { examples, EXIT, exitWith, stopSignal, UsageError } from '../run';
import { Terraform } from '../stack/terraform';
import { isConfirmed } from '../terminal';
import { hasRunSucceeded } from './run';

export interface SmokeTestFlags {
  readonly project?: string;
  readonly zone: string;
  readonly acceleratorType: string;
  readonly wait: string;
  readonly run?: boolean;
  readonly yes?: boolean;
}

/** Writes the stack `smoke-test` below the folder, and returns its report. It is passed in because it needs cdktf. */
export type Synthesize = (
  folder: string,
  name: string,
  flags: SmokeTestFlags,
) => Promise<{ readonly usdPerHour?: number; toString(): string }>;

/** `program` is what the user types to run it. */
export const smokeTestCommand = (program: string, synthesize: Synthesize): Command =>
  new Command(program.split(' ').at(-1))
    .summary('bring one small TPU up in your project, and destroy it')
    .description(
      'Requests one small TPU in your project, waits until it is ACTIVE, and destroys it. It states the cost and asks first. It runs terraform, or the program that TERRAFORM_BINARY_NAME names.',
    )
    .option('--project <id>', 'the project that is billed (required)')
    .option('--zone <zone>', 'the zone', 'us-west4-a')
    .option('--accelerator-type <type>', 'the TPU', 'v5litepod-1')
    .option('--wait <duration>', 'how long to wait for it', '15m')
    .option('--run', 'also run a JAX job on it, with a bucket and an account of its own')
    .option('--yes', 'do not ask')
    .addHelpText('after', examples([`${program} --project my-project`, 'One v5e chip, for a few minutes']))
    .action(async (flags: SmokeTestFlags) =>
      exitWith((await smokeTest(flags, synthesize)) ? EXIT.done : EXIT.failed),
    );

/** Returns whether the TPU came up, and whether it is gone again. */
async function deployAndDestroy(
  terraform: Terraform,
  check?: (stop: AbortSignal) => Promise<boolean>,
): Promise<{ passed: boolean; isClean: boolean }> {
  // Only the apply is interrupted, so that a second Ctrl-C cannot cut the clean-up short.
  const stop = stopSignal();
  if (!(await terraform.show(['init', '-input=false'])) || stop.aborted)
    return { passed: false, isClean: true };
  const passed =
    (await terraform.show(['apply', '-input=false', '-auto-approve'], stop)) &&
    (await (check?.(stop) ?? true));
  return { passed, isClean: await terraform.show(['destroy', '-input=false', '-auto-approve']) };
}

async function smokeTest(flags: SmokeTestFlags, synthesize: Synthesize): Promise<boolean> {
  const { project, zone, yes } = flags;
  if (!project) throw new UsageError('--project is not set. Name the project that is to be billed.');

  const name = `smoke-test-${randomBytes(4).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'tpu-smoke-test-'));
  const stackFolder = join(folder, 'stacks/smoke-test');
  let keepsState = false;
  try {
    const report = await synthesize(folder, name, flags);
    const price =
      report.usdPerHour === undefined
        ? 'a price that is not known here'
        : `${report.usdPerHour.toFixed(2)} USD an hour`;
    console.log(`${report}\n\nProject ${project} is billed ${price} for the minutes that the TPU exists.`);
    if (!yes && !(await isConfirmed('\nCreate it?', process.stdout))) throw new Error('Nothing was created.');

    const { passed, isClean } = await deployAndDestroy(
      new Terraform(stackFolder),
      flags.run ? (stop) => hasRunSucceeded(name, project, stop) : undefined,
    );
    keepsState = !isClean;
    const command = `gcloud compute tpus queued-resources delete ${name} --project=${project} --zone=${zone} --force`;
    if (!isClean)
      throw new Error(
        `The TPU may still be billing. Run terraform destroy in ${stackFolder}, or:\n  ${command}`,
      );
    console.log(
      passed
        ? `Passed: the TPU became ACTIVE, ${flags.run ? 'ran its job, ' : ''}and is gone again.`
        : 'Failed: see above. Nothing is left running.',
    );
    return passed;
  } finally {
    if (!keepsState) rmSync(folder, { recursive: true });
  }
}
