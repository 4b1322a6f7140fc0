/** Makes a saved plan that restores some TPUs, and does nothing else. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Stack } from '../stack/stack';
import type { Entry } from '../stack/state';
import type { Terraform } from '../stack/terraform';
import { fromStateAlone, type Restoration, withinCode } from './configuration';
import { followTerraform } from './terraform-run';
import { openWorkspace, type Workspace } from './workspace';

export interface Plan extends Workspace, Pick<Restoration, 'provisioners'> {
  readonly file: string;
  readonly entries: Entry[];
}

export class Planner {
  constructor(
    private readonly stack: Stack,
    /** Terraform's -var and -var-file flags. */
    private readonly variables: readonly string[],
    private readonly scratch: string,
    private readonly stop: AbortSignal,
  ) {}

  /** What a whole deploy would do, as the action for each address. */
  public deploy(): Promise<Map<string, string>> {
    return this.plan(this.stack.terraform, []);
  }

  /** Undefined if the state no longer has the entries as they are, so that they have to be looked at again. */
  public async restoring(entries: Entry[]): Promise<Plan | undefined> {
    const { configuration: code } = this.stack;
    const whole = withinCode(code, entries, `provisioners_${randomBytes(4).toString('hex')}`);
    const plan = whole && (await this.planOnly(entries, whole, true).catch(() => undefined));
    if (plan || this.stop.aborted) return plan;
    const names = this.variables.flatMap((flag) => /^-var=([\w-]+)=/.exec(flag)?.[1] ?? []);
    return this.planOnly(entries, fromStateAlone(code, await this.stack.state(), entries, names), false);
  }

  private async planOnly(
    entries: Entry[],
    { configuration, provisioners }: Restoration,
    takesOtherFiles: boolean,
  ): Promise<Plan | undefined> {
    const workspace = openWorkspace(this.stack, this.scratch, {
      configuration,
      takesOtherFiles,
      due: entries,
    });
    const file = join(workspace.folder, 'restore.tfplan');
    const wanted = new Map([
      ...entries.map(({ address }) => [address, 'update'] as const),
      ...[...provisioners.values()].map((address) => [address, 'create'] as const),
    ]);
    // The provider reads each TPU itself before it touches it, and no other zone's failure may stop the plan.
    const flags = [`-out=${file}`, '-refresh=false', ...workspace.stateFlags];
    const targets = [...wanted.keys()].map((address) => `-target=${address}`);
    const planned = await this.plan(workspace.terraform, [...flags, ...targets]);
    const isExact =
      planned.size === wanted.size &&
      [...wanted].every(([address, action]) => planned.get(address) === action);
    return isExact ? { ...workspace, file, entries, provisioners } : undefined;
  }

  /** It takes no lock, so it is in nobody's way. Terraform refuses a saved plan once the state has changed. */
  private async plan(terraform: Terraform, flags: string[]): Promise<Map<string, string>> {
    const actions = new Map<string, string>();
    const args = ['plan', '-lock=false', ...this.variables, ...flags];
    await followTerraform(terraform, args, this.scratch, this.stop, ({ type, change }) => {
      if (type !== 'planned_change' || !change || change.action === 'read') return;
      const action = change.importing ? 'import' : change.previous_resource ? 'move' : change.action;
      // A deposed object has the address of the current one.
      const { addr: address } = change.resource;
      actions.set(address, actions.has(address) ? 'replace' : action);
    });
    return actions;
  }
}
