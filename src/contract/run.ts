/** The objects in a run's folder. docs/run-format.md describes them, and agent/formats.py has the same. */

/** Raise it, and keep reading the old one, when a field changes its meaning. */
export const RUN_FORMAT_VERSION = 1;
export const RUNS_FOLDER = 'tpu-runs';
export const RUN_URL_KEY = 'tpu-run-url';
export const SPEC = 'spec.json';
export const ORDER = 'order.json';
export const CONTROL = 'control.json';
export const AGENT = 'agent.pyz';

export const DEFAULT_MAX_RESTARTS = 3;
export const DEFAULT_LINGER_SECONDS = 600;

/** What the run's id is a hash of. What the user left out is absent, so that a new default restarts nothing. */
export interface Job {
  readonly code?: string;
  readonly python?: string;
  readonly requirements?: string;
  readonly requirementsHash?: string;
  readonly setup?: string;
  readonly image?: string;
  readonly command?: string[];
  readonly env?: Record<string, string>;
  readonly secrets?: Record<string, string>;
}

/** What can change without a restart. */
export interface Policy {
  readonly maxRestarts?: number;
  readonly stopGraceSeconds?: number;
  readonly silenceLimitSeconds?: number;
  readonly requireDoneFile?: boolean;
  readonly whenDone?: string;
  readonly lingerSeconds?: number;
  readonly autocheckpoint?: unknown;
  readonly mayHaveRival?: boolean;
}

/** Terraform writes it. */
export interface Spec extends Policy {
  readonly version: number;
  readonly deployment: string;
  readonly runId: string;
  readonly agent: string;
  readonly checkpoints: string;
  readonly job: Job;
}

/** The command writes it. */
export interface Order {
  readonly version: number;
  readonly id: string;
  readonly runId: string;
  readonly action: 'restart' | 'stop';
}

export type Ending = 'SUCCEEDED' | 'FAILED' | 'STOPPED';
export type Phase = 'PREPARING' | 'RUNNING' | 'SETTLING' | 'STOPPING' | Ending;

export interface Failure {
  readonly message: string;
  readonly host?: number;
  readonly attempt?: number;
  readonly lines?: string;
}

/** Host 0 writes it. Its times are the server's, in seconds. */
export interface Control {
  readonly version: number;
  readonly runId: string;
  readonly phase: Phase;
  readonly since: number;
  readonly orderId?: string;
  readonly holder?: { readonly tpu: string; readonly hosts: number };
  readonly attempt?: number;
  readonly restarts?: number;
  readonly preemptions?: number;
  readonly failure?: Failure | null;
  readonly waitsFor?: string | null;
  readonly isStuck?: boolean;
  readonly heartbeatSeconds?: number;
  /** By `ZONE ACCELERATOR_TYPE`. */
  readonly sliceSeconds?: Record<string, number>;
}

/** What a synth leaves in `tpu-runs/NAME/run.json` for `rehearse`. A value that only a deploy knows is null. */
export interface SynthesizedRun extends Policy {
  readonly job: Job;
}
export const SYNTHESIZED_RUN = 'run.json';
export const SYNTHESIZED_CODE = 'code.zip';

export const isEnding = (phase: string | undefined): phase is Ending =>
  ['SUCCEEDED', 'FAILED', 'STOPPED'].includes(phase ?? '');

/** How the run of this id has ended, if it has. A plan, `keep` and `status` all go by this. */
export function endingOf(runId: string, control?: Control, order?: Order): Ending | undefined {
  const waiting = order?.runId === runId && order.id !== control?.orderId ? order.action : undefined;
  if (waiting) return waiting === 'stop' ? 'STOPPED' : undefined;
  return control?.runId === runId && isEnding(control.phase) ? control.phase : undefined;
}
