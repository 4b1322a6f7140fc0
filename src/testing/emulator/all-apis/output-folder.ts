/** Where a rehearsal synthesizes, and keeps its local state and its journal, apart from those of real deploys. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const WORKSPACE = 'rehearsal';
const DATA_DIRECTORY = '.terraform-rehearsal';

export class OutputFolder {
  private readonly path: string;
  private readonly isTemporary: boolean;

  /** In a project the folder stays, so that only the first rehearsal downloads the providers. */
  constructor(project: string | undefined) {
    this.isTemporary = project === undefined;
    this.path = project
      ? resolve(project, 'cdktf.out/rehearsal')
      : mkdtempSync(join(tmpdir(), 'tpu-rehearsal-'));
    mkdirSync(this.path, { recursive: true });
    this.forgetLastRehearsal();
  }

  public get environment(): Record<string, string> {
    return {
      // A local backend's path is that of its default workspace alone. Any other's state is below the stack's folder.
      TF_WORKSPACE: WORKSPACE,
      // These keep that state out of the real folder, where the first real `init` would offer to migrate it. The cdktf
      // CLI reads the first, and an app or this package's command the second.
      CDKTF_OUTPUT: this.path,
      CDKTF_OUTDIR: this.path,
      // Should Terraform be run in the real folder all the same, its journal and its chosen workspace stay as they are.
      TF_DATA_DIR: DATA_DIRECTORY,
    };
  }

  public close(): void {
    if (this.isTemporary) rmSync(this.path, { recursive: true, force: true });
  }

  /** A new emulator holds nothing, so the states and journals of the last are void. */
  private forgetLastRehearsal(): void {
    const stacks = join(this.path, 'stacks');
    const voided = [
      'terraform.tfstate.d',
      `${DATA_DIRECTORY}/terraform.tfstate`,
      `${DATA_DIRECTORY}/tpuapi-journal`,
    ];
    const entries = existsSync(stacks) ? readdirSync(stacks, { withFileTypes: true }) : [];
    for (const { name } of entries.filter((entry) => entry.isDirectory()))
      for (const path of voided) rmSync(join(stacks, name, path), { recursive: true, force: true });
  }
}
