/** What a plan needs to know and say of the `TpuRun` that a TPU carries. */
import { type Control, CONTROL, endingOf, ORDER, type Order, RUN_FORMAT_VERSION } from '../../contract/run';
import type { TpuModel } from '../../contract/state';
import type { Notice } from './outcome';
import type { Session } from './session';

/** An id that is not known yet is that of a new run. If the bucket cannot tell, no TPU is asked for on a guess. */
export async function hasRunEnded(session: Session, { name, runUrl, runId }: TpuModel): Promise<boolean> {
  if (runUrl === undefined || runId === undefined) return false;
  try {
    const folder = session.folderAt(runUrl, RUN_FORMAT_VERSION);
    const [control, order] = await Promise.all([folder.read<Control>(CONTROL), folder.read<Order>(ORDER)]);
    return endingOf(runId, control?.value, order?.value) !== undefined;
  } catch (error) {
    const question = `${name} has ended, and only its run's folder can tell whether it is needed again.`;
    throw new Error(`${question} ${(error as Error).message}`, { cause: error });
  }
}

export const runStartsAtNextBoot = ({ name }: TpuModel): Notice => ({
  summary: `${name} starts its run only at its next boot`,
  detail: `It is kept, and Google runs a startup script only at boot. To start the run after this deploy:\n\ncdktf-google-tpu ssh ${name} --worker all -- sudo google_metadata_script_runner startup`,
});
