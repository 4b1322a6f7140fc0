/** Keeps the labels for `deletionProtection` and `expiresAfter` in step with the state. */
import { isDeepStrictEqual } from 'node:util';
import type { TpuModel } from '../../contract/state';
import { lastSegment } from '../../formats/resource-paths';
import {
  labelBearerOf,
  lifetimeText,
  type Safeguards,
  safeguardsOn,
  withSafeguards,
} from '../../tpu-api/safeguards';
import { hasEnded } from '../../tpu-api/status';
import { type NodesById, phaseInState, type ResourceType } from '../resources/resource-type';
import type { Attempt } from './attempt';
import type { Notice } from './outcome';
import { existing } from './outputs';

export const safeguardsDiffer = (a: Safeguards, b: Safeguards): boolean =>
  Boolean(a.deletionProtection) !== Boolean(b.deletionProtection) ||
  lifetimeText(a.expiresAfter) !== lifetimeText(b.expiresAfter);

export const hasOtherLabels = <M extends TpuModel>({ action, remote }: Attempt<M>): boolean =>
  remote !== undefined && safeguardsDiffer(safeguardsOn(action.type.firstNode(remote)), action.values);

/** Whether an apply has labels to write, or to find out that it cannot write them yet. */
export function changesLabels<M extends TpuModel>(type: ResourceType<M>, prior: M, planned: M): boolean {
  const phase = phaseInState(type, prior);
  return (
    !hasEnded(phase) && ((prior.labelsOutdated && phase === 'running') || safeguardsDiffer(prior, planned))
  );
}

/** Returns true if they are out of date and cannot be written, as on a request that has no nodes yet. */
export async function writeLabels<M extends TpuModel>(
  attempt: Attempt<M>,
  nodes: NodesById,
): Promise<true | undefined> {
  const { type, values, api } = attempt.action;
  const bearer = labelBearerOf(existing(nodes));
  if (!attempt.remote || hasEnded(attempt.phase)) return undefined;
  const { labels: current = {} } = bearer ?? type.firstNode(attempt.remote) ?? {};
  const labels = withSafeguards(current, values);
  if (isDeepStrictEqual(labels, { ...current })) return undefined;
  if (!bearer) return true;
  await api.updateNode({ ...attempt.target, name: lastSegment(bearer.name) }, ['labels'], { labels });
  return undefined;
}

/** What a refresh makes of them. A protection that the state does not know of shows as drift, and so stops a destroy. */
export function readLabels(entry: TpuModel, nodes: NodesById): TpuModel {
  const bearer = labelBearerOf(existing(nodes));
  if (!bearer || entry.labelsOutdated) return {};
  const { deletionProtection, expiresAfter } = safeguardsOn(bearer);
  if (deletionProtection && !entry.deletionProtection) return { deletionProtection };
  return expiresAfter === lifetimeText(entry.expiresAfter) ? {} : { labelsOutdated: true };
}

export const outdatedLabels = ({ name, labelsOutdated }: TpuModel): Notice[] =>
  labelsOutdated
    ? [
        {
          summary: `${name} still has its old expiresAfter and deletionProtection as labels`,
          detail:
            'Google cannot change a request that has no nodes yet, and a `prune` without this stack goes by the labels. Deploy again once it runs.',
        },
      ]
    : [];
