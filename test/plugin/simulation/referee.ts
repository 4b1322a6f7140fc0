/** The rules of deletion, held against each call as Google receives it. It shares no code with the provider. */
import type { EmulatorControls } from '../../../src/testing/emulator/controls';
import { stateOf } from './cloud';

export const partsOf = (tpu) => ({ zone: tpu.name.split('/')[3], name: tpu.name.split('/')[5] });
export const nodeOf = (tpu) => tpu.tpu?.nodeSpec[0].node ?? tpu;
export const labelOf = (tpu) => nodeOf(tpu).labels?.['cdktf-tpu-owner'];
export const isRunning = (tpu) => ['ACTIVE', 'READY'].includes(stateOf(tpu));
export const tpusIn = ({ queuedResources, nodes }: EmulatorControls) => [
  ...queuedResources,
  ...nodes.filter((each) => !each.queuedResource),
];

/** Whether one of the state entries, or of the journal's notes, has the TPU. */
export const isIn = (entries: any[], tpu) =>
  entries
    .flatMap((entry) => entry.attempts ?? [entry])
    .some(({ createTime, label }) => (createTime ? createTime === tpu.createTime : label === labelOf(tpu)));

/** The run of Terraform that is sending calls. */
export interface Run {
  /** The entries, as refreshed, whose destroy or replacement its plan showed. */
  readonly doomed: any[];
  /** The entries of its own state when it began, and those of every other state. */
  readonly own: any[];
  readonly others: any[];
}

/** Why the call breaks a rule, if it does. */
export function objectionTo({ method, url }, cloud: EmulatorControls, { doomed, own, others }: Run) {
  const tpus = method === 'DELETE' ? tpusIn(cloud) : [];
  const tpu = tpus.find(({ name }) => url.split('?')[0].endsWith(name));
  // Google itself refuses to delete a granted request without force.
  if (!tpu || (isRunning(tpu) && url.includes('force=false'))) return undefined;
  const isQueued = stateOf(tpu) === 'WAITING_FOR_RESOURCES';
  if (isIn(others, tpu) && !isIn(own, tpu) && (isQueued || isRunning(tpu)))
    return `${tpu.name} is another state's`;
  if (!isRunning(tpu) || isIn(doomed, tpu)) return undefined;

  const wasInUse = own.some(({ createTime, state }) => createTime === tpu.createTime && isRunning({ state }));
  if (wasInUse) return `${tpu.name} runs and is the one in state, and the plan showed no delete of it`;
  const isOfSameHunt = (other) =>
    other !== tpu && partsOf(other).name === partsOf(tpu).name && !isIn(others, other) && isRunning(other);
  return tpus.some(isOfSameHunt)
    ? undefined
    : `${tpu.name} is the only grant, and the plan showed no delete of it`;
}
