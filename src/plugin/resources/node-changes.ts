/** A node's changes in place. Label keys, metadata keys and tags that others added are neither read nor removed. */
import { isDeepStrictEqual } from 'node:util';
import { isUnknown, type Values } from '../protocol/values';
import { fromApi, pick } from './api-form';
import { differences } from './differences';
import type { Changes } from './kind';
import { nodeBody } from './node-fields';
import type { Place } from './place';

export const CHANGEABLE = ['description', 'labels', 'metadata', 'tags', 'data_disks'];

function hasDisks(values: Values, remote: Values, place: Place): boolean {
  const { dataDisks = [] } = nodeBody(values, place, 'completed');
  return differences(dataDisks, remote.dataDisks ?? [], 'dataDisks').length === 0;
}

function ownKeys(own: Values | null, found: Values = {}): Values | null {
  return (
    own &&
    Object.fromEntries(
      Object.entries(own).flatMap(([key, value]) =>
        value === null ? [[key, null]] : Object.entries(pick(found, [key])),
      ),
    )
  );
}

function othersKeys(own: Values | undefined, found: Values = {}): Values {
  return Object.fromEntries(Object.entries(found).filter(([key]) => !Object.hasOwn(own ?? {}, key)));
}

export const nodeChanges: Changes = {
  readBack: (values, remote, place) => ({
    description: remote.description || (values.description === '' ? '' : null),
    labels: ownKeys(values.labels, remote.labels),
    metadata: ownKeys(values.metadata, remote.metadata),
    tags: values.tags?.filter((tag: string) => remote.tags?.includes(tag)),
    data_disks: hasDisks(values, remote, place) ? values.data_disks : fromApi(remote).data_disks,
  }),

  patch(prior, planned, remote, place) {
    const [before, after] = [prior, planned].map((values) => nodeBody(values, place, 'completed'));
    const remoteTags: string[] = remote.tags ?? [];
    const keptTags = remoteTags.filter((tag) => after.tags?.includes(tag) || !before.tags?.includes(tag));
    const wanted = {
      description: [after.description ?? '', remote.description ?? ''],
      labels: [{ ...othersKeys(before.labels, remote.labels), ...after.labels }, { ...remote.labels }],
      metadata: [
        { ...othersKeys(before.metadata, remote.metadata), ...after.metadata },
        { ...remote.metadata },
      ],
      tags: [[...new Set([...keptTags, ...(after.tags ?? [])])], [...remoteTags]],
    };
    const changed = Object.entries(wanted).filter(([, [next, current]]) => !isDeepStrictEqual(next, current));
    return {
      ...Object.fromEntries(changed.map(([field, [next]]) => [field, next])),
      ...(!hasDisks(planned, remote, place) && { dataDisks: after.dataDisks ?? [] }),
    };
  },

  forcedReplacements(prior, { replace_on_script_change: replaces, metadata }) {
    const changes =
      isUnknown(metadata) ||
      (metadata?.['startup-script'] || '') !== (prior.metadata?.['startup-script'] || '');
    return replaces && changes ? ['metadata'] : [];
  },
};
