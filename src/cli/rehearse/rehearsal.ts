/** Runs a job, takes its hosts away, runs it again, and judges. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  AGENT,
  CONTROL,
  type Control,
  type Failure,
  RUN_FORMAT_VERSION,
  SPEC,
  type Spec,
  type SynthesizedRun,
} from '../../contract/run';
import { durationText } from '../../formats/duration';
import { tell } from '../terminal';
import { Checkpoints } from './checkpoints';
import { listen, LocalBucket, secretManager } from './local-google';
import { LocalTpu } from './local-tpu';

export interface Rehearsed {
  /** The files that the synth left. */
  readonly agent: string;
  readonly archive: string;
  readonly run: SynthesizedRun;
  /** By the ids that the job's `secrets` have. */
  readonly secrets: Record<string, string>;
  readonly variables: NodeJS.ProcessEnv;
  readonly hosts: number;
  readonly preemptAfterMs?: number;
  readonly timeoutMs: number;
}

export interface Verdict {
  readonly hasResumed: boolean;
  readonly hasFinished: boolean;
  readonly message: string;
  /** The checkpoint's files that the second attempt read. */
  readonly filesRead: string[];
  readonly failure?: Failure;
}

/** Google gives a Spot TPU 30 seconds at best. */
const NOTICE_SECONDS = 25;
/** A job that has read its checkpoint may yet crash on it. */
const WATCHED_AFTER_READING_MS = 60_000;
/** Hosts start, and save, a moment apart. */
const SAVING_MS = 3000;
const POLL_MS = 100;

/** A test of the time that a job has run, which passes this long after the condition first held. */
function lasting(condition: () => boolean, milliseconds: number): (ranMs: number) => boolean {
  let since: number | undefined;
  return (ranMs) => ranMs >= ((since ??= condition() ? ranMs : undefined) ?? Infinity) + milliseconds;
}

type Outcome = 'reached' | 'finished' | 'failed' | 'timed-out';

export class Rehearsal {
  private readonly bucket: LocalBucket;
  private readonly checkpoints: Checkpoints;
  private tpu?: LocalTpu;

  constructor(
    private readonly rehearsed: Rehearsed,
    private readonly scratch: string,
    private readonly stop: AbortSignal,
  ) {
    this.bucket = new LocalBucket(
      (name, content) => name.startsWith('logs/000/') && process.stderr.write(content),
    );
    this.checkpoints = new Checkpoints(scratch);
  }

  public async run(): Promise<Verdict> {
    const [storage, secrets] = [
      await listen(this.bucket.handle),
      await secretManager(this.rehearsed.secrets),
    ];
    const variables = {
      ...this.rehearsed.variables,
      TPU_RUN_STORAGE_ENDPOINT: `http://${storage.address}`,
      TPU_RUN_SECRETS_ENDPOINT: `http://${secrets.address}`,
    };
    try {
      this.deploy();
      return await this.judge(variables);
    } finally {
      // Without a lease the hosts kill the job at once.
      this.bucket.clear();
      await this.tpu?.preempt();
      [storage, secrets].forEach((each) => each.close());
    }
  }

  private deploy(): void {
    const { agent, archive, run } = this.rehearsed;
    const spec: Spec = {
      ...run,
      version: RUN_FORMAT_VERSION,
      deployment: 'rehearsal',
      runId: 'rehearsal',
      agent: AGENT,
      checkpoints: this.checkpoints.folder,
      maxRestarts: 0,
      stopGraceSeconds: Math.min(run.stopGraceSeconds ?? Infinity, NOTICE_SECONDS),
      mayHaveRival: false,
    };
    this.bucket.put(AGENT, readFileSync(agent));
    if (run.job.code) this.bucket.put(run.job.code, readFileSync(archive));
    this.bucket.put(SPEC, Buffer.from(JSON.stringify(spec)));
  }

  private async judge(variables: NodeJS.ProcessEnv): Promise<Verdict> {
    const { checkpoints } = this;
    const { preemptAfterMs, timeoutMs } = this.rehearsed;
    const failed = (message: string, failure?: Failure): Verdict => ({
      hasResumed: false,
      hasFinished: false,
      message,
      filesRead: [],
      failure,
    });
    const limit = durationText(timeoutMs / 1000);

    const hasSaved = lasting(() => checkpoints.saved.length > 0, SAVING_MS);
    const first = await this.attempt(
      variables,
      preemptAfterMs ? (ranMs) => ranMs >= preemptAfterMs : hasSaved,
    );
    if (first === 'failed') return failed('It failed before it was preempted.', this.control!.failure!);
    tell('Preempting every host.');
    await this.tpu!.preempt();
    if (checkpoints.mark() === 0) {
      const when = { finished: 'by its end', 'timed-out': `in ${limit}`, reached: 'when it was preempted' }[
        first
      ];
      return failed(
        `It had saved nothing in TPU_RUN_CHECKPOINTS ${when}, so a preemption would lose all its work.`,
      );
    }

    const hasRead = lasting(() => checkpoints.read.length > 0, WATCHED_AFTER_READING_MS);
    const second = await this.attempt(variables, hasRead);
    const filesRead = checkpoints.read;
    if (second === 'failed') return failed('It failed after it was preempted.', this.control!.failure!);
    if (filesRead.length === 0)
      return failed(
        `It started over: ${second === 'finished' ? 'it ran to its end' : `it ran for ${limit}`} without reading what it had saved in TPU_RUN_CHECKPOINTS.`,
      );
    const hasFinished = second === 'finished';
    const message = `It read what it had saved, and ${hasFinished ? 'ran to its end' : 'went on without a crash until it was stopped'}.`;
    return { hasResumed: true, hasFinished, message, filesRead };
  }

  private get control(): Control | undefined {
    return this.bucket.read<Control>(CONTROL);
  }

  /** Starts a TPU, and watches its job until `isReached`, which is given the time since the job started. */
  private async attempt(
    variables: NodeJS.ProcessEnv,
    isReached: (ranMs: number) => boolean,
  ): Promise<Outcome> {
    const { agent, hosts, timeoutMs, run } = this.rehearsed;
    const before = this.control?.attempt ?? 0;
    const tpu = (this.tpu = new LocalTpu({
      scratch: this.scratch,
      agent,
      hosts,
      variables,
    }));
    tell(`Starting ${hosts} ${before ? 'new ' : ''}host${hosts === 1 ? '' : 's'}.`);
    await tpu.start();
    for (let startedAt: number | undefined; ; await sleep(POLL_MS)) {
      if (this.stop.aborted) throw new Error('The rehearsal was interrupted.');
      if (tpu.fault) throw tpu.fault;
      const { attempt = 0, phase } = this.control ?? {};
      if (attempt <= before || phase === 'PREPARING') continue;
      if (phase === 'FAILED') return 'failed';
      if (phase === 'SUCCEEDED' || (phase === 'SETTLING' && !run.requireDoneFile)) return 'finished';
      const ranMs = Date.now() - (startedAt ??= Date.now());
      if (phase === 'RUNNING' && isReached(ranMs)) return 'reached';
      if (ranMs >= timeoutMs) return 'timed-out';
    }
  }
}
