import type { AttemptRecord } from '../../contract/attempt-record';
import { type HuntNote, type Journal, pathsIn, strikeOut } from '../../tpu-api/journal';
import { stateHash } from '../../tpu-api/owner-label';
import type { Invocation } from './environment';
import type { Notice } from './outcome';

const PATHS_NAMED = 20;

/** The journal's notes from deploys that were killed, read once for a session. */
export class Leftovers {
  public static async of({ journal, stateIdentities }: Invocation): Promise<Leftovers> {
    const notes = await journal.leftBehind();
    return new Leftovers(
      journal,
      stateHash(stateIdentities[0]),
      new Map(notes.map((note) => [note.huntId, note])),
    );
  }

  private constructor(
    private readonly journal: Journal,
    /** The hash of this state's identity. */
    public readonly state: string,
    private readonly notes: Map<string, HuntNote>,
  ) {}

  /** What a killed update of the entry with this hunt id asked for. */
  public ofEntry(huntId: string): readonly AttemptRecord[] {
    return this.notes.get(huntId)?.attempts ?? [];
  }

  /** What killed creates at this address asked for. */
  public at(ownerKey: string | undefined): HuntNote[] {
    return this.inNoState.filter((note) => note.ownerKey === ownerKey);
  }

  /** Leaves a note for a create of this apply, or of a later one if this one does not get that far. */
  public add(note: HuntNote): void {
    this.notes.set(note.huntId, note);
    this.journal.write(note);
  }

  /** These are in a state, in a hunt's own note, or gone. */
  public forget(labels: readonly (string | undefined)[]): void {
    const isMeant = ({ label }: AttemptRecord): boolean => labels.includes(label);
    for (const note of this.notes.values()) {
      if (!note.attempts.some(isMeant)) continue;
      const rest = strikeOut(this.journal, note, isMeant);
      if (rest) this.notes.set(note.huntId, rest);
      else this.notes.delete(note.huntId);
    }
  }

  /** A hunt has written this note anew. */
  public supersede(huntId: string): void {
    this.notes.delete(huntId);
  }

  /** Drops the notes of replacements whose create was never begun. Without a key, those of every address. */
  public forgetReplacements(ownerKey?: string): void {
    for (const { huntId, attempts } of ownerKey === undefined ? this.inNoState : this.at(ownerKey)) {
      if (attempts.length > 0) continue;
      this.notes.delete(huntId);
      this.journal.remove(huntId);
    }
  }

  /** A destroy cannot see them, and a deploy only while the code has their address. */
  public get warnings(): Notice[] {
    const paths = this.inNoState.flatMap(pathsIn);
    if (paths.length === 0) return [];
    const more = paths.length > PATHS_NAMED ? [`and ${paths.length - PATHS_NAMED} more`] : [];
    const list = [...paths.slice(0, PATHS_NAMED), ...more].map((line) => `- ${line}`).join('\n');
    return [
      {
        summary: 'A deploy was killed while it asked for TPUs',
        detail: `These may be billing, and the state may not have them:\n\n${list}\n\nA deploy of the same construct takes them over. A destroy does not delete them; \`cdktf-google-tpu prune\` does.`,
      },
    ];
  }

  private get inNoState(): HuntNote[] {
    return [...this.notes.values()].filter(({ state, hasEntry }) => state === this.state && !hasEntry);
  }
}
