import { setImmediate as nextTurn } from 'node:timers/promises';
import { Api } from '../../../src/testing/emulator/api';
import { EmulatorControls } from '../../../src/testing/emulator/controls';

/** The emulator without sockets, on a clock that jumps to the next timer whenever everything waits. */
export class Cloud extends EmulatorControls {
  latencyMs = 0;
  /** For this long after a create, reads that have not shown the TPU yet say that there is none. */
  lagMs = 0;
  private readonly shown = new Set<string>();
  /** Told of each call before it takes effect. */
  onCall?: (call) => void;
  private timers: { due: number; wake: () => void }[] = [];

  constructor(
    options = {},
    readonly time = { now: 1.8e12 },
  ) {
    super(new Api(() => time.now, { stepMs: 20_000, pageSize: 2, ...options }));
  }

  sleep(milliseconds, ...signals: (AbortSignal | undefined)[]) {
    return new Promise<void>((resolve) => {
      const wake = () => {
        this.timers = this.timers.filter((each) => each !== timer);
        signals.forEach((signal) => signal?.removeEventListener('abort', wake));
        resolve();
      };
      const timer = { due: this.time.now + Math.max(milliseconds, 0), wake };
      this.timers.push(timer);
      signals.forEach((signal) => (signal?.aborted ? wake() : signal?.addEventListener('abort', wake)));
    });
  }

  async send(call, signal) {
    if (this.latencyMs) await this.sleep(this.latencyMs / 2);
    this.onCall?.(call);
    const outcome = this.api.handle({ ...structuredClone(call), headers: { authorization: 'Bearer x' } });
    if (outcome === 'hang' || this.latencyMs)
      await this.sleep(outcome === 'hang' ? 1e9 : this.latencyMs / 2, signal);
    if (typeof outcome === 'string') return { status: 0, text: 'The connection closed.' };
    if (this.isLagging(outcome.body))
      return { status: 404, text: '{"error":{"code":404,"status":"NOT_FOUND","message":"Not found."}}' };
    return { status: outcome.status, text: JSON.stringify(outcome.body) };
  }

  private isLagging({ createTime, queuedResource }: any) {
    if (!createTime || queuedResource || this.shown.has(createTime)) return false;
    return this.time.now < Date.parse(createTime) + this.lagMs || !this.shown.add(createTime);
  }

  /** Runs the clock until the work is done. */
  async run<T>(work: Promise<T>) {
    let isDone = false;
    const finished = work.finally(() => (isDone = true));
    finished.catch(() => undefined);
    for (await nextTurn(); !isDone; await nextTurn()) {
      const next = this.timers.reduce((first, each) => (each.due < first.due ? each : first));
      this.time.now = Math.max(this.time.now, next.due);
      next.wake();
    }
    return finished;
  }

  /** Requests, and the nodes that belong to none. */
  get tpus() {
    return [...this.queuedResources, ...this.nodes.filter((each) => !each.queuedResource)];
  }
}

export const stateOf = (tpu) => tpu.state.state ?? tpu.state;
export const isLive = (tpu) => !/PREEMPTED|TERMINATED|SUSPEND|FAILED|DELETING/.test(stateOf(tpu));
