/** The part of the smoke test that tries what only real hosts can confirm of a run. */
import { RUNS_FOLDER } from '../../contract/run';
import { systemClock } from '../../tpu-api/deadline';
import { Google } from '../google/google';
import { printable } from '../terminal';
import { progressOf } from '../tpu-run/progress';

export const SMOKE_RUN = 'smoke-test';

/** Its first attempt is killed while it has the chips, so the second shows that they come free. */
export const SMOKE_JOB = `import os, signal, urllib.request
import jax

server = os.environ.get("GCE_METADATA_HOST", "metadata.google.internal")
for notice in "preempted", "maintenance-event":
    url = f"http://{server}/computeMetadata/v1/instance/{notice}"
    urllib.request.urlopen(urllib.request.Request(url, headers={"Metadata-Flavor": "Google"}))
assert jax.devices()[0].platform == os.environ.get("JAX_PLATFORMS", "tpu"), jax.devices()
assert jax.process_count() == int(os.environ["TPU_RUN_HOSTS"]), jax.process_count()
if os.environ["TPU_RUN_ATTEMPT"] == "1":
    os.kill(os.getpid(), signal.SIGKILL)
`;

const LONGEST_MS = 20 * 60_000;
const POLL_MS = 2000;

/** It never throws, since the destroy must follow. */
export async function hasRunSucceeded(bucket: string, project: string, stop: AbortSignal): Promise<boolean> {
  try {
    const folder = Google.fromEnvironment(project, stop).runFolder(
      `gs://${bucket}/${RUNS_FOLDER}/${SMOKE_RUN}`,
    );
    let shown = '';
    for (
      const end = Date.now() + LONGEST_MS;
      Date.now() < end && !stop.aborted;
      await systemClock(stop).sleep(POLL_MS)
    ) {
      const { control, ending } = await progressOf(folder);
      const { phase = 'WAITING', waitsFor, failure } = control?.value ?? {};
      const line = `The run is ${phase}. ${waitsFor ?? ''}`.trim();
      if (line !== shown) console.log(printable((shown = line)));
      if (ending === 'FAILED')
        `${failure!.message}\n${failure!.lines ?? ''}`
          .split('\n')
          .forEach((each) => console.log(printable(each)));
      if (ending) return ending === 'SUCCEEDED';
    }
    if (!stop.aborted) console.log('It has not ended in 20 minutes.');
  } catch (error) {
    console.log(printable((error as Error).message));
  }
  return false;
}
