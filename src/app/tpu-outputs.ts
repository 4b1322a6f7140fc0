import { TerraformOutput } from 'cdktf';
import type { Construct } from 'constructs';
import { onShortLines } from '../formats/shell-lines';
import { scopeReader } from '../validation/meta-arguments';
import { readArguments } from '../validation/read-arguments';
import { objectOf, text, word } from '../validation/readers';

const commandArguments = objectOf<{ scope: Construct; id: string; command: string }>(
  { scope: scopeReader, id: word, command: text },
  { required: { scope: 'this', id: "'ssh'", command: 'tpu.sshCommand' } },
);

/**
 * Outputs that survive the summary of `cdktf deploy`, which wraps long lines.
 * @example
 * const dev = new TpuVm(this, 'dev', { acceleratorType: 'v6e-4' });
 * TpuOutputs.command(this, 'ssh', dev.sshCommand);
 */
export class TpuOutputs {
  /** Adds an output that has a shell command on short, continued lines, so that it can be pasted. */
  public static command(scope: Construct, id: string, command: string): TerraformOutput {
    const read = readArguments('TpuOutputs.command', { scope, id, command }, commandArguments);
    return new TerraformOutput(scope, read.id, { value: onShortLines(command) });
  }

  private constructor() {}
}
