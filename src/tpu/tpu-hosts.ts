import type { ITerraformDependable } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { Accelerator } from '../hardware/accelerator';

/** TPU hosts that commands can run on: a `TpuVm`, `TpuFleet`, `QueuedResource`, `TpuSlice` or `TpuNodePool`. */
export interface ITpuHosts extends IConstruct, ITerraformDependable {
  /** The hardware of each slice. */
  readonly accelerator: Accelerator;
  /** The command that opens a shell on the first host. */
  readonly sshCommand: string;
  /** The shell line that runs `command` on every host. */
  allWorkersCommand(command: string): string;
}
