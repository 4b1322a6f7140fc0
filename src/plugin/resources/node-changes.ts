/** A node's changes in place. Label keys, metadata keys and tags that others added are neither read nor removed. */
import { isDeepStrictEqual } from 'node:util';
import { withoutSupport } from '../../contract/support-block';
import { keysOf } from '../../formats/objects';
import type { Node, NodeBody } from '../../tpu-api/node';
import { resourceName } from '../../tpu-api/resource-name';
import { differenceLine, differences } from './differences';
import { metadataMeaning } from './meaning';
import type { NodeModel } from './node-attributes';
import { nodeBody, withOptionNetwork } from './node-request';
import type { InPlaceChanges } from './resource-type';

export const CHANGEABLE = ['description', 'labels', 'metadata', 'tags', 'dataDisks'] as const;
const EXTERNAL_IPS = 'networkConfig.enableExternalIps';

type StringMap = Record<string, string>;

const bodyOf = (values: NodeModel): NodeBody =>
  nodeBody(withOptionNetwork(values, values.grantedOption ?? {}), resourceName(values), 'completed');

const hasExternalIps = (node: NodeBody): boolean => node.networkConfig?.enableExternalIps ?? false;

const hasDisks = ({ dataDisks = [] }: NodeBody, remote: Node): boolean =>
  differences(dataDisks, remote.dataDisks ?? [], 'dataDisks').length === 0;

/** Google's values for the keys that the code names. A key that is null in the code stays null, so it shows no drift. */
function ownKeys(own: StringMap | undefined, found: StringMap = {}): StringMap | undefined {
  const entries = Object.entries(own ?? {}).filter(
    ([key, value]) => value === undefined || Object.hasOwn(found, key),
  );
  return (
    own && Object.fromEntries(entries.map(([key, value]) => [key, value === undefined ? value : found[key]]))
  );
}

function othersKeys(own: StringMap = {}, found: StringMap = {}): StringMap {
  return Object.fromEntries(Object.entries(found).filter(([key]) => !Object.hasOwn(own, key)));
}

/** The fields to send, which are only those that differ at Google. */
function patchFor(prior: NodeModel, planned: NodeModel, remote: Node): NodeBody {
  const [before, after] = [prior, planned].map(bodyOf);
  const { description = '', labels = {}, metadata = {}, tags = [] } = remote;
  const keptTags = tags.filter((tag) => after.tags?.includes(tag) || !before.tags?.includes(tag));
  const changed = <T>(next: T, current: T): T | undefined =>
    isDeepStrictEqual(next, current) ? undefined : next;
  const togglesExternalIps = !after.networkConfigs && hasExternalIps(after) !== hasExternalIps(remote);
  const patch: NodeBody = {
    description: changed(after.description ?? '', description),
    labels: changed({ ...othersKeys(before.labels, labels), ...after.labels }, { ...labels }),
    metadata: changed({ ...othersKeys(before.metadata, metadata), ...after.metadata }, { ...metadata }),
    tags: changed([...new Set([...keptTags, ...(after.tags ?? [])])], [...tags]),
    dataDisks: hasDisks(after, remote) ? undefined : (after.dataDisks ?? []),
    networkConfig: togglesExternalIps ? { enableExternalIps: hasExternalIps(after) } : undefined,
  };
  return Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
}

export const nodeChanges: InPlaceChanges<NodeModel, 'nodes'> = {
  readBack(values, remote) {
    const body = bodyOf(values);
    const hasDrifted = !body.networkConfigs && hasExternalIps(body) !== hasExternalIps(remote);
    return {
      description: remote.description || (values.description === '' ? '' : undefined),
      labels: ownKeys(values.labels, remote.labels),
      metadata: ownKeys(values.metadata, remote.metadata),
      tags: values.tags?.filter((tag) => !tag || remote.tags?.includes(tag)),
      dataDisks: hasDisks(body, remote) ? values.dataDisks : remote.dataDisks,
      ...(hasDrifted && {
        networkConfig: { ...values.networkConfig, enableExternalIps: hasExternalIps(remote) },
      }),
    };
  },

  describe: (prior, planned, remote) =>
    keysOf(patchFor(prior, planned, remote)).map((key) =>
      key === 'networkConfig'
        ? differenceLine(EXTERNAL_IPS, planned.networkConfig?.enableExternalIps, hasExternalIps(remote))
        : differenceLine(key, planned[key], remote[key]),
    ),

  async update(api, target, prior, planned, remote) {
    const patch = patchFor(prior, planned, remote);
    const mask = keysOf(patch).map((key) => (key === 'networkConfig' ? EXTERNAL_IPS : key));
    if (mask.length > 0) await api.updateNode(target, mask, patch);
    return mask.length > 0;
  },

  changeablePaths: (values) =>
    withOptionNetwork(values, values.grantedOption ?? {}).networkConfigs ? [] : [EXTERNAL_IPS],

  unchangedInMeaning: (prior, planned) =>
    isDeepStrictEqual(metadataMeaning(prior.metadata), metadataMeaning(planned.metadata)) ? ['metadata'] : [],

  affectedOutputs: (prior, planned, isUnknown) =>
    isUnknown(EXTERNAL_IPS) || hasExternalIps(prior) !== hasExternalIps(planned) ? ['networkEndpoints'] : [],

  forcedReplacements(prior, planned, isUnknown) {
    const script = ({ metadata }: NodeModel): string => withoutSupport(metadata?.['startup-script'] ?? '');
    const isScriptUnknown =
      isUnknown('metadata.startup-script') || (isUnknown('metadata') && !planned.metadata);
    return planned.replaceOnScriptChange && (isScriptUnknown || script(prior) !== script(planned))
      ? ['metadata']
      : [];
  },
};
