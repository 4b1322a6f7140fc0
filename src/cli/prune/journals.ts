import { type AttemptRecord, mayYetAppear } from '../../contract/attempt-record';
import { strikeOut } from '../../tpu-api/journal';
import type { Finding, Listing } from './findings';

/** Takes out of the journals what no longer exists, so that no plan and no `keep` goes on warning of it. */
export async function tidyJournals(
  { views, lacks, listedAt }: Listing,
  deleted: readonly Finding[],
): Promise<void> {
  const labels = new Set<string | undefined>(deleted.map(({ tpu }) => tpu.label));
  for (const view of views.filter(({ lock }) => !lock)) {
    const listed = new Set(view.notes.map(({ huntId }) => huntId));
    // They are read again, since a deploy may have taken some over meanwhile.
    for (const note of await view.stack.journal.leftBehind()) {
      if (!listed.has(note.huntId)) continue;
      // That its request has vanished is all that tells the next deploy that the job has run.
      const isNeeded = view.runsOnce(note.ownerKey);
      const isGone = (attempt: AttemptRecord): boolean =>
        labels.has(attempt.label) ||
        (!isNeeded && !mayYetAppear(attempt, listedAt) && lacks(note.project, attempt.zone!, attempt.label!));
      strikeOut(view.stack.journal, note, isGone);
    }
  }
}
