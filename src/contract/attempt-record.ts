/** One create in one zone, as a state entry and the journal store it. */
import { BOOL, listOf, type Model, NUMBER, object, STRING, STRINGS } from './fields';

/** A node's slice and its runtime. */
export const HARDWARE = {
  acceleratorType: STRING,
  acceleratorConfig: object({ type: STRING, topology: STRING }),
  runtimeVersion: STRING,
};
export type Hardware = Model<typeof HARDWARE>;

export const CAPACITY_OPTION = {
  spot: BOOL,
  reservationName: STRING,
  flexStart: object({ maxRunDuration: STRING }),
  zones: STRINGS,
  race: BOOL,
  waitFor: STRING,
  networks: listOf(object({ network: STRING, subnetwork: STRING })),
  tags: STRINGS,
  ...HARDWARE,
};
export type CapacityOption = Model<typeof CAPACITY_OPTION>;

export const ATTEMPT = {
  zone: STRING,
  /** Unset for what has failed or is being withdrawn. */
  capacityType: STRING,
  /** The option that it was asked with, and that option's turn in the hunt. */
  option: object(CAPACITY_OPTION),
  round: NUMBER,
  /** What it was asked for, whether the option or the resource named that. Unset if its nodes differ. */
  hardware: object(HARDWARE),
  label: STRING,
  createTime: STRING,
  /** The create's operation, until it is done. */
  operation: STRING,
  /** When a create was last sent that may or may not have arrived. */
  doubtfulSince: STRING,
  /** When Google last said that it was creating it, until a read has shown it. */
  acceptedAt: STRING,
};
export type AttemptRecord = Model<typeof ATTEMPT>;

/** How long Google may take to carry out a create that went unanswered. */
const DOUBT_MS = 120_000;
/** How long its reads may lag behind a create that it has carried out. */
const LAG_MS = 60_000;

/** Whether a TPU that no read has shown may yet appear. */
export const mayYetAppear = ({ doubtfulSince = '', acceptedAt = '' }: AttemptRecord, now: number): boolean =>
  now < Date.parse(doubtfulSince) + DOUBT_MS || now < Date.parse(acceptedAt) + LAG_MS;
