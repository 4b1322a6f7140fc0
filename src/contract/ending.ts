/** Whether a TPU that has ended is asked for again. A plan, `keep` and `prune` all go by this. */
import type { PrivateData } from './private-data';
import type { TpuModel } from './state';

export const IMPORT_UNFINISHED = 'it was imported, and no deploy has followed yet';

/** Why the next deploy leaves the ended TPU as it is, or undefined if it replaces it. */
export function whyStaysEnded(
  { runOnce, replaceWhenEnded }: TpuModel,
  { observed, importedEnded }: PrivateData = {},
): string | undefined {
  if (runOnce === true) return 'it has runOnce';
  if (replaceWhenEnded === false) return 'it has replaceWhenEnded: false';
  if (observed) return IMPORT_UNFINISHED;
  return importedEnded && !replaceWhenEnded ? 'it was imported as ended' : undefined;
}
