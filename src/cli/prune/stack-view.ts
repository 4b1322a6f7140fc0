/** What a stack can prove about a TPU, at one moment. */
import { lastSegment, withoutInstanceKey } from '../../formats/resource-paths';
import type { HuntNote } from '../../tpu-api/journal';
import { huntIdIn, ownerHash, parseOwnerLabel, stateHash } from '../../tpu-api/owner-label';
import type { CloudTpu } from '../google/cloud-tpus';
import type { ResourceBlock, Stack } from '../stack/stack';
import { type Entry, holds, lifeIn } from '../stack/state';
import { StateLocked } from '../stack/terraform';

const isIn = ({ attempts }: HuntNote, label: string): boolean =>
  attempts.some((each) => each.label === label);

export class StackView {
  /**
   * Take it after the TPUs were read. A deploy that was creating one of them then either still holds the lock, or has
   * written the state that is read here.
   */
  public static async of(stack: Stack): Promise<StackView> {
    const lock = await lockOn(stack);
    // A note that is still there once the state has been read is of nothing that the state took in before that.
    return new StackView(stack, await stack.entries(), await stack.journal.leftBehind(), lock);
  }

  private readonly identities: string[];
  private readonly blocks: Map<string, ResourceBlock>;

  /** `lock` says who holds the state's lock, if anyone does. */
  constructor(
    public readonly stack: Stack,
    private readonly entries: readonly Entry[],
    public readonly notes: readonly HuntNote[],
    public readonly lock?: string,
  ) {
    this.identities = stack.identities;
    this.blocks = stack.blocks;
  }

  public withLock(lock: string | undefined): StackView {
    return new StackView(this.stack, this.entries, this.notes, this.lock ?? lock);
  }

  /** Whether the journal shows that a deploy of this state asked for it, and died before any state got it. */
  public provesOrphan({ label }: CloudTpu): boolean {
    const state = stateHash(this.identities[0]);
    return this.notes.some((note) => note.state === state && !note.hasEntry && isIn(note, label));
  }

  /** The entry whose killed update asked for it, and whose next refresh takes it in. */
  public claimantOf({ label }: CloudTpu): Entry | undefined {
    const huntId = huntIdIn(label);
    return huntId ? this.entries.find((entry) => entry.privateData.huntId === huntId) : undefined;
  }

  public runsOnce(ownerKey: string): boolean {
    return Boolean(lifeIn(this.blocks.get(withoutInstanceKey(ownerKey))).runOnce);
  }

  public entryOf(tpu: CloudTpu): (Entry & { readonly code?: ResourceBlock }) | undefined {
    const entry = this.entries.find((each) => holds(each, tpu));
    return entry && { ...entry, code: this.blocks.get(entry.resource) };
  }

  public imports({ name }: CloudTpu): boolean {
    return this.stack.importIds.some((id) => lastSegment(id.trim()) === name);
  }

  /** A hint, and no proof. The first release's label has no hash of the state alone, so the known addresses are tried. */
  public seemsToHaveMade(tpu: CloudTpu): boolean {
    const { request, state } = parseOwnerLabel(tpu.label);
    if (!request) return false;
    if (this.notes.some((note) => isIn(note, tpu.label))) return true;
    if (state) return this.identities.some((identity) => state === stateHash(identity));
    const keys = this.entries.flatMap(({ attributes }) => attributes.ownerKey ?? []);
    return keys.some((key) => this.isOwner(key, tpu)) || this.codeOf(tpu) !== undefined;
  }

  /** The block that made it, if the code still has that. */
  public codeOf(tpu: CloudTpu): [address: string, block: ResourceBlock] | undefined {
    // The key of a copy is known only to Terraform, but a default name and a fleet's member end in it.
    const endings = tpu.name.split('-').map((_, index, parts) => parts.slice(index).join('-'));
    return [...this.blocks].find(([address, block]) => {
      const key = lifeIn(block).ownerKey;
      const keys = key?.includes('${') ? endings.map((ending) => `${address}[${ending}]`) : [key ?? address];
      return keys.some((each) => this.isOwner(each, tpu));
    });
  }

  private isOwner(key: string, { label }: CloudTpu): boolean {
    return this.identities.some((identity) => parseOwnerLabel(label).owner === ownerHash(identity, key));
  }
}

/** Who holds the state's lock, if anyone does. */
export async function lockOn({ terraform }: Stack): Promise<string | undefined> {
  try {
    await terraform.checkUnlocked();
    return undefined;
  } catch (error) {
    if (error instanceof StateLocked) return error.message;
    throw error;
  }
}
