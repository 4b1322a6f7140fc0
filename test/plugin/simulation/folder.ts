import type { HuntNote, Journal } from '../../../src/tpu-api/journal';

/** A working directory's journal, in memory. The simulated Terraform stores each result at once. */
export class Folder {
  readonly notes = new Map<string, HuntNote>();
  private readonly living = new Set<string>();

  open(): Journal {
    const store = (note) => void this.notes.set(note.huntId, structuredClone(note));
    const remove = (huntId) => void this.notes.delete(huntId);
    return {
      leftBehind: async () =>
        structuredClone([...this.notes.values()].filter(({ huntId }) => !this.living.has(huntId))),
      write: (note) => [store(note), this.living.add(note.huntId)],
      amend: store,
      release: remove,
      remove,
    };
  }

  endProcesses() {
    this.living.clear();
  }
}
