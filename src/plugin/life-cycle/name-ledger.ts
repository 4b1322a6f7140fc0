import { withoutInstanceKey } from '../../formats/resource-paths';

/**
 * The names that one plan frees and takes. Terraform neither orders a destroy and a create at two addresses, nor
 * knows that a successor needs its predecessor's name, so a clash must fail the plan before anything is deleted.
 */
export class NameLedger {
  private readonly freed = new Map<string, { address: string; isLive: boolean }>();
  private readonly taken = new Map<string, string>();
  private readonly occupied = new Set<string>();

  constructor(private readonly createBeforeDestroy: () => ReadonlyMap<string, string>) {}

  /** Notes a TPU in state that a create would not delete to get its name: one that has not ended, or that lacks our label. */
  public noteOccupied(paths: readonly string[]): void {
    paths.forEach((path) => this.occupied.add(path));
  }

  /** The plan deletes what is at these paths. */
  public free(address = '', paths: readonly string[], isLive: boolean): void {
    for (const path of paths) {
      this.freed.set(path, { address, isLive });
      this.checkClash(path);
    }
  }

  /** The plan keeps or creates what is at these paths. */
  public take(address = '', paths: readonly string[]): void {
    for (const path of paths) {
      this.taken.set(path, address);
      this.checkClash(path);
    }
  }

  /** Takes back what `take` noted, for an entry that Terraform turns out to replace. */
  public release(address = '', paths: readonly string[]): void {
    for (const path of paths) if (this.taken.get(path) === address) this.taken.delete(path);
  }

  public checkCreatable(instance = '', paths: readonly string[]): void {
    const address = withoutInstanceKey(instance);
    const held = paths.find((path) => this.occupied.has(path));
    const source = held && this.createBeforeDestroy().get(address);
    if (!source) return;
    const origin =
      source === address ? `is set on ${source}` : `is inherited from ${source}, which depends on it`;
    throw new Error(
      `The plan replaces ${held}, and createBeforeDestroy ${origin}. Two TPUs cannot exist under one name, so nothing was changed.\n\n` +
        'Give the new TPU another name. Or take createBeforeDestroy off, so that the old one is deleted first.',
    );
  }

  private checkClash(path: string): void {
    const { address: from, isLive } = this.freed.get(path) ?? {};
    const to = this.taken.get(path);
    // A create deletes its own deposed predecessor, if that has ended.
    if (from === undefined || to === undefined || (from === to && !isLive)) return;
    // An entry keeps its first address as its key, so after an earlier move that may not be where it is now.
    const oldAddress = from === to ? 'OLD_ADDRESS' : withoutInstanceKey(from);
    throw new Error(
      `The plan deletes ${path} and also needs that name for ${to}, so nothing was changed.\n\n` +
        `If the construct was only renamed or moved, keep the TPU by calling this on it, with the old address as \`terraform state list\` shows it:\n\n  tpu.moveFromId('${oldAddress}');\n\n` +
        'For a new TPU, choose another name, or let a deploy of its own delete the old one.' +
        (from === to
          ? ' If state holds the TPU twice, once as deposed, run `terraform state rm` on it, and import it again.'
          : ''),
    );
  }
}
