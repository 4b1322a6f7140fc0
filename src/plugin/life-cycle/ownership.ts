/** Makes and reads the owner label, which identifies a TPU until its creation time is in state. */
import type { AttemptRecord } from '../../contract/attempt-record';
import type { PrivateData } from '../../contract/private-data';
import type { TpuModel } from '../../contract/state';
import { pick } from '../../formats/objects';
import {
  formatOwnerLabel,
  HUNT_ID_LENGTH,
  labelHash,
  newNonce,
  ownerHash,
  ownerLabelOn,
  parseOwnerLabel,
  stateHash,
} from '../../tpu-api/owner-label';
import { optionFor } from '../resources/hardware';
import type { Remote, ResourceType } from '../resources/resource-type';
import type { Action } from './action';
import { type Candidate, candidateFor } from './candidates';

const requestHash = <M extends TpuModel>(type: ResourceType<M>, values: M): string =>
  labelHash(JSON.stringify([type.meaning(values), type.scriptThatReplaces?.(values)]));

export function newLabel<M extends TpuModel>(
  { session, type }: Action<M>,
  values: M,
  huntId: string,
): string {
  const [identity] = session.invocation.stateIdentities;
  return formatOwnerLabel({
    owner: ownerHash(identity, values.ownerKey),
    request: requestHash(type, values),
    state: stateHash(identity),
    nonce: newNonce(huntId),
  });
}

/** An entry of an earlier release has no id stored, so one follows from what only that entry has. */
export const huntIdOf = (entry: TpuModel, { huntId }: PrivateData): string =>
  huntId ?? labelHash(JSON.stringify(pick(entry, ['id', 'createTime', 'attempts'])), HUNT_ID_LENGTH);

export const labelOn = <M extends TpuModel>({ type }: Action<M>, remote: Remote): string =>
  ownerLabelOn(type.firstNode(remote));

/** Whether this resource of this state created it, or that of a state which looks the same. It proves nothing. */
export function looksOwn<M extends TpuModel>(action: Action<M>, remote: Remote): boolean {
  const { owner } = parseOwnerLabel(labelOn(action, remote));
  return action.session.invocation.stateIdentities.some(
    (identity) => owner === ownerHash(identity, action.values.ownerKey),
  );
}

/** Whether a state entry with these values can stand for the request. With capacity options it can in any zone. */
export function wasAskedAs<M extends TpuModel>(
  type: ResourceType<M>,
  values: M,
  candidates: readonly Candidate<M>[],
  record: AttemptRecord,
): boolean {
  const { zone, option, label = '' } = record;
  // The resource's own hardware may have been edited since, with an option that still allows the request's.
  const hardware = candidateFor(record, candidates)?.hardware;
  if (!values.capacityOptions && zone !== values.zone) return false;
  const variants =
    values.capacityOptions && option
      ? [type.withOption(values, optionFor(type, values, option, hardware)!)]
      : candidates.map((each) => each.values);
  return variants.some((each) => requestHash(type, { ...each, zone }) === parseOwnerLabel(label).request);
}

/** A UUID that stays the same when the same create is sent again. */
export function requestIdOf(label: string): string {
  return labelHash(label, 30).replace(/^(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
}
