/**
 * What a deploy that was killed on another machine may have left under a create's name, in a zone that the code no longer
 * allows. Nothing proves whose it is, so it is only warned of.
 */
import type { TpuModel } from '../../../contract/state';
import { lastSegment, segmentAfter } from '../../../formats/resource-paths';
import { Deadline } from '../../../tpu-api/deadline';
import { hasEnded } from '../../../tpu-api/status';
import type { Remote } from '../../resources/resource-type';
import { Action } from '../action';
import type { Notice } from '../outcome';
import { labelOn, looksOwn } from '../ownership';

const SECONDS = 15;

/** A warning is not worth a retry, or a long wait. */
function hasty<M extends TpuModel>({ session, type, values }: Action<M>): Action<M> {
  const deadline = new Deadline(session.environment.clock, SECONDS);
  return new Action(session, type, values, 'read', { deadline, retries: 0 });
}

/** The TPUs of the create's name in all zones. One list serves the whole apply. */
async function tpusOfSameName<M extends TpuModel>(action: Action<M>): Promise<Remote[]> {
  const { session, type, values } = action;
  // Its predecessor is then still there, in a state entry that a create cannot see.
  if (session.createsBeforeDestroying(values.ownerKey)) return [];
  const byName = await session.once(`list ${values.project} ${type.collection}`, async () => {
    const listing = hasty(action).api.list(type.collection, { project: values.project!, zone: '-' });
    const groups = new Map<string, Remote[]>();
    for (const item of (await listing.catch(() => ({ items: [] }))).items)
      groups.set(lastSegment(item.name), [...(groups.get(lastSegment(item.name)) ?? []), item]);
    return groups;
  });
  return byName.get(values.name!) ?? [];
}

/** `known` has the labels of what the hunt has met. */
export async function warnOfStrays<M extends TpuModel>(
  action: Action<M>,
  known: ReadonlySet<string>,
): Promise<Notice[]> {
  const { type, values } = action;
  const suspects = (await tpusOfSameName(action)).filter(
    (remote) => looksOwn(action, remote) && !known.has(labelOn(action, remote)),
  );
  const warnings = suspects.map(async ({ name, createTime }): Promise<Notice[]> => {
    const zone = segmentAfter('locations', name);
    // The list may be from before this apply deleted a predecessor.
    const remote = await hasty(action)
      .api.get(type.collection, action.nameIn(zone))
      .catch(() => undefined);
    if (remote?.createTime !== createTime || hasEnded(type.status(remote).phase)) return [];
    const summary = `Another ${values.name} is ${type.status(remote).state} in ${zone}`;
    const detail = `${name} has this construct's label, and this state does not have it. Unless another state has it, it is an orphan that may be billing. \`cdktf-google-tpu prune\` lists it.`;
    return [{ summary, detail }];
  });
  return (await Promise.all(warnings)).flat();
}
