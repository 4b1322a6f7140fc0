/** What Terraform's state holds for a TPU of the bundled provider. The provider writes it, and `prune` and `keep` act on it. */
import { ATTEMPT, type AttemptRecord, CAPACITY_OPTION } from './attempt-record';
import { defaulted, output, required } from './attributes';
import { BOOL, listOf, type Model, object, STRING, STRINGS } from './fields';

/** Raise it, and migrate in UpgradeResourceState, when stored attributes change their meaning. */
export const SCHEMA_VERSION = 1;

export const COMMON_ATTRIBUTES = {
  name: required(STRING),
  project: defaulted(STRING),
  zone: defaulted(STRING),
  timeouts: object({ create: STRING, update: STRING, delete: STRING }),
  deletionProtection: BOOL,
  deletionPolicy: STRING,
  replaceWhenEnded: BOOL,
  runOnce: BOOL,
  allowReplacement: BOOL,
  expiresAfter: STRING,
  capacityOptions: listOf(object(CAPACITY_OPTION)),
  /** The folder in a bucket of the `TpuRun` that it carries. */
  runUrl: STRING,
  /** The run that the code asks for. Only a plan reads it: a TPU keeps the one that it was created with. */
  runId: STRING,
  /** The resource's first address, from which its owner label is made. */
  ownerKey: defaulted(STRING),
  id: output(STRING),
  createTime: output(STRING),
  grantTime: output(STRING),
  state: output(STRING),
  stateReason: output(STRING),
  capacityType: output(STRING),
  grantedAcceleratorType: output(STRING),
  grantedOption: output(object(CAPACITY_OPTION)),
  health: output(STRING),
  healthReason: output(STRING),
  workerIps: output(STRINGS),
  /** The create is not finished, so the next deploy goes on with it. */
  pending: output(BOOL),
  /** While it is pending, everything that may exist for it at Google. */
  attempts: output(listOf(object(ATTEMPT))),
  /** The labels on the TPU do not yet say what `deletionProtection` and `expiresAfter` say. */
  labelsOutdated: output(BOOL),
};
export type TpuModel = Model<typeof COMMON_ATTRIBUTES>;

/** The state of an entry that stays in Terraform's state although its TPU does not exist. */
export const GONE = 'GONE';

/** The TPUs that exist or may exist for an entry. */
export const recordsIn = (entry: TpuModel): AttemptRecord[] =>
  entry.attempts ?? (entry.state === GONE ? [] : [entry]);
