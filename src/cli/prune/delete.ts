/** Deletes what was listed and agreed to, if all of it still holds. Any time may have passed since. */
import { setTimeout as sleep } from 'node:timers/promises';
import { FIRST_POLL_MS, pollAfter } from '../../tpu-api/deadline';
import { ApiError } from '../../tpu-api/errors';
import { BUSY_STATES } from '../../tpu-api/status';
import { type CloudTpu, getCloudTpu } from '../google/cloud-tpus';
import type { Stack } from '../stack/stack';
import { tell } from '../terminal';
import type { Finding } from './findings';
import { lockOn, StackView } from './stack-view';
import { verdictOn } from './verdict';

export interface DeleteOutcome {
  readonly result: 'deleted' | 'left' | 'failed';
  readonly why?: string;
}

interface Grounds {
  readonly stacks: readonly Stack[];
  readonly vouchedFor: readonly string[];
}

interface Progress {
  /** What Google showed last. */
  tpu: CloudTpu;
  /** Set once its delete has been sent. */
  sentAt?: number;
  operation?: string;
  /** What the delete was answered with, if not with an operation. It may have been carried out nonetheless. */
  error?: unknown;
}

/** How many calls are made at once. A batch of deletes follows one look at the stacks, so that no deploy can begin among them. */
const BATCH_SIZE = 20;
/** However short `--wait` is, a delete that was sent is followed for this long. */
const SHORTEST_DELETE_MS = 5000;

const isBusy = ({ collection, status }: CloudTpu): boolean => BUSY_STATES[collection].includes(status.state);

/** A delete is sent and then polled with the rest, so that one which never ends holds up no other. */
export class Deletion {
  private readonly remaining: Map<Finding, Progress>;

  constructor(
    findings: readonly Finding[],
    private readonly grounds: Grounds,
    private readonly onOutcome: (finding: Finding, outcome: DeleteOutcome) => void,
  ) {
    this.remaining = new Map(findings.map((finding) => [finding, { tpu: finding.tpu }]));
  }

  /** `waitMs` is how long to wait for a TPU that Google is still creating or deleting. */
  public async run(waitMs: number): Promise<void> {
    const endsAt = Date.now() + waitMs;
    for (const { tpu } of [...this.remaining.values()].filter((each) => isBusy(each.tpu)))
      tell(`${tpu.name} is ${tpu.status.state}, and Google cannot delete it until that is over.`);
    for (let pauseMs = FIRST_POLL_MS; this.remaining.size > 0; pauseMs = pollAfter(pauseMs)) {
      const ready = [...this.remaining].filter(([, { tpu, sentAt }]) => !sentAt && !isBusy(tpu));
      for (const batch of inBatches(ready.map(([finding]) => finding))) await this.deleteBatch(batch);
      if (ready.length > 0) pauseMs = FIRST_POLL_MS;
      await sleep(Math.min(pauseMs, Math.max(endsAt - Date.now(), FIRST_POLL_MS * 4)));
      for (const batch of inBatches([...this.remaining.keys()]))
        await this.forEach(batch, (finding, progress) => this.look(finding, progress));
      if (Date.now() >= endsAt) this.leaveSlow();
    }
  }

  private leaveSlow(): void {
    for (const [finding, { tpu, sentAt }] of this.remaining) {
      if (sentAt ? Date.now() < sentAt + SHORTEST_DELETE_MS : !isBusy(tpu)) continue;
      const remedy = sentAt
        ? 'Its delete was sent, and Google has not finished it.'
        : 'Run it again, or raise --wait.';
      this.settle(finding, { result: 'left', why: `It is still ${tpu.status.state}. ${remedy}` });
    }
  }

  private async deleteBatch(batch: Finding[]): Promise<void> {
    const { stacks, vouchedFor } = this.grounds;
    const views = await Promise.all(stacks.map(StackView.of));
    await this.forEach(batch, (finding, progress) => this.look(finding, progress));
    // Terraform has no way to hold its lock for us, so it is tested again as the very last step.
    const locks = await Promise.all(stacks.map(lockOn));
    const latest = views.map((view, index) => view.withLock(locks[index]));
    await this.forEach(batch, async (finding, progress) => {
      const { tpu } = progress;
      const verdict = verdictOn(tpu, latest, vouchedFor);
      if (verdict?.is !== finding.verdict.is) {
        const why =
          verdict?.why ?? `It has changed since it was listed: it is ${tpu.status.state}, or in use.`;
        return this.settle(finding, { result: 'left', why });
      }
      if (isBusy(tpu)) return;
      // Without force Google itself refuses a request that runs.
      await finding.google.tpus.startDelete(tpu.collection, tpu, verdict.is !== 'ended').then(
        ({ name }) => (progress.operation = name),
        (error) => (progress.error = error),
      );
      progress.sentAt = Date.now();
    });
  }

  /** What Google shows decides, since a delete whose reply was lost is sent again, and that one is refused. */
  private async look(finding: Finding, progress: Progress): Promise<void> {
    const { google, tpu } = finding;
    const operation = progress.operation ? await google.tpus.operation(progress.operation) : undefined;
    const error = progress.error ?? (operation?.error && new ApiError(operation.error, operation.name));
    const current = await getCloudTpu(google, tpu.collection, tpu);
    if (current?.createTime === tpu.createTime) {
      progress.tpu = current;
      if (error && current.status.phase !== 'deleting') throw error;
    } else if (progress.sentAt) this.settle(finding, { result: 'deleted' });
    else if (current) this.settle(finding, { result: 'left', why: 'The name now belongs to a newer TPU.' });
    else this.settle(finding, { result: 'deleted', why: 'It was gone already.' });
  }

  /** One failure does not stop the others. */
  private async forEach(
    batch: Finding[],
    work: (finding: Finding, progress: Progress) => Promise<void>,
  ): Promise<void> {
    await Promise.all(
      batch
        .filter((finding) => this.remaining.has(finding))
        .map((finding) =>
          work(finding, this.remaining.get(finding)!).catch((error) =>
            this.settle(finding, {
              result: 'failed',
              why: finding.google.explain(error, 'cloud-tpu', 'tpu.admin'),
            }),
          ),
        ),
    );
  }

  private settle(finding: Finding, outcome: DeleteOutcome): void {
    this.remaining.delete(finding);
    this.onOutcome(finding, outcome);
  }
}

const inBatches = <T>(items: T[]): T[][] =>
  Array.from({ length: Math.ceil(items.length / BATCH_SIZE) }, (_, index) =>
    items.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
