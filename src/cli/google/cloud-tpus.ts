/** The Cloud TPU API's TPUs: requests with their nodes, and the nodes that have no request. */
import type { Collection } from '../../contract/resource-types';
import { durationSeconds, durationText } from '../../formats/duration';
import { lastSegment, segmentAfter } from '../../formats/resource-paths';
import { healthOf, type Node } from '../../tpu-api/node';
import { ABANDONED, ownerLabelOn } from '../../tpu-api/owner-label';
import { type QueuedResource, slicesOf } from '../../tpu-api/queued-resource';
import type { ResourceName } from '../../tpu-api/resource-name';
import { grantTimeOf, isPast, labelBearerOf, type Safeguards, safeguardsOn } from '../../tpu-api/safeguards';
import { nodeStatus, requestStatus, type TpuStatus } from '../../tpu-api/status';
import { type Google, type NotRead, unreachable } from './google';

interface Common extends ResourceName {
  readonly createTime: string;
  readonly status: TpuStatus;
  /** The owner label that it was created with, or an empty string. */
  readonly label: string;
  /** The nodes that exist for it. */
  readonly nodes: Node[];
}

export type CloudTpu = Common &
  (
    | { readonly collection: 'nodes'; readonly remote: Node }
    | { readonly collection: 'queuedResources'; readonly remote: QueuedResource }
  );

export interface CloudTpuListing {
  readonly tpus: CloudTpu[];
  readonly notRead: NotRead[];
}

const BY_NUMBER = new Intl.Collator('en', { numeric: true });

export const byZoneAndName = (a: Pick<Common, 'zone' | 'name'>, b: Pick<Common, 'zone' | 'name'>): number =>
  BY_NUMBER.compare(a.zone, b.zone) || BY_NUMBER.compare(a.name, b.name);

// The project in a path may be its number, so only the zone and the name are taken from it.
const targetOf = (project: string, path: string): ResourceName => ({
  project,
  zone: segmentAfter('locations', path) ?? '',
  name: lastSegment(path),
});

const keyOf = (path: string): string => `${segmentAfter('locations', path)}/${lastSegment(path)}`;

function ofNode(project: string, remote: Node): CloudTpu {
  const common = { ...targetOf(project, remote.name), createTime: remote.createTime, nodes: [remote] };
  return { ...common, collection: 'nodes', remote, status: nodeStatus(remote), label: ownerLabelOn(remote) };
}

function ofRequest(project: string, remote: QueuedResource, nodes: Node[]): CloudTpu {
  const common = { ...targetOf(project, remote.name), createTime: remote.createTime, nodes };
  const label = ownerLabelOn(remote.tpu?.nodeSpec?.[0]?.node);
  return { ...common, collection: 'queuedResources', remote, status: requestStatus(remote), label };
}

/** Without zones it lists all. A zone that fails is named in the result, and does not stop the others. */
export async function listCloudTpus(
  google: Google,
  zones: readonly string[] = ['-'],
): Promise<CloudTpuListing> {
  const listings = await Promise.all(
    zones.map((zone) =>
      listZone(google, zone).catch((error): CloudTpuListing => {
        const reason = google.explain(error, 'cloud-tpu');
        return { tpus: [], notRead: [{ route: 'cloud-tpu', zone: zone === '-' ? undefined : zone, reason }] };
      }),
    ),
  );
  return {
    tpus: listings.flatMap(({ tpus }) => tpus).sort(byZoneAndName),
    notRead: listings.flatMap(({ notRead }) => notRead),
  };
}

/** It throws if the zone cannot be read. `-` stands for all. */
export async function listZone({ tpus: api, project }: Google, zone: string): Promise<CloudTpuListing> {
  const [requests, nodes] = await Promise.all([
    api.list('queuedResources', { project, zone }),
    api.list('nodes', { project, zone }),
  ]);
  const nodesOfRequest = new Map(requests.items.map(({ name }) => [keyOf(name), [] as Node[]]));
  const direct: Node[] = [];
  for (const node of nodes.items) (nodesOfRequest.get(keyOf(node.queuedResource ?? '')) ?? direct).push(node);
  const missed = new Set([...requests.unreachable, ...nodes.unreachable].map(lastSegment));
  return {
    tpus: [
      ...requests.items.map((request) =>
        ofRequest(project, request, nodesOfRequest.get(keyOf(request.name))!),
      ),
      ...direct.map((node) => ofNode(project, node)),
    ],
    notRead: [...missed].map((each) => unreachable('cloud-tpu', each)),
  };
}

/** Whether no zone at all was read, which is a failure and not a shorter list. */
export const readNothing = ({ notRead }: CloudTpuListing, zones: readonly string[] | undefined): boolean =>
  zones ? notRead.length === zones.length : notRead.some(({ zone }) => zone === undefined);

/** What has the name now. Undefined only when Google says that nothing does. */
export async function getCloudTpu(
  { tpus: api }: Google,
  collection: Collection,
  target: ResourceName,
): Promise<CloudTpu | undefined> {
  if (collection === 'nodes') {
    const node = await api.get('nodes', target);
    return node && ofNode(target.project, node);
  }
  const request = await api.get('queuedResources', target);
  if (!request) return undefined;
  const slices = requestStatus(request).phase === 'running' ? slicesOf(request, target.name) : [];
  const nodes = await Promise.all(slices.map(({ nodeId }) => api.get('nodes', { ...target, name: nodeId })));
  return ofRequest(
    target.project,
    request,
    nodes.flatMap((node) => node ?? []),
  );
}

export const kindOf = ({ collection }: CloudTpu): 'node' | 'request' =>
  collection === 'nodes' ? 'node' : 'request';

/** A request's own labels cannot change, so the mark is on one of its nodes. */
export const isAbandoned = ({ nodes }: CloudTpu): boolean =>
  nodes.some((node) => ownerLabelOn(node) === ABANDONED);

/** What its labels say. A request that has no nodes has only those that it was created with. */
export const safeguardsOf = (tpu: CloudTpu): Safeguards =>
  safeguardsOn(
    labelBearerOf(tpu.nodes) ??
      (tpu.collection === 'nodes' ? tpu.remote : tpu.remote.tpu?.nodeSpec?.[0]?.node),
  );

/** Undefined while it is within that lifetime. */
export function whyExpired(
  { status, nodes }: CloudTpu,
  expiresAfter: string | undefined,
): string | undefined {
  const grantTime = grantTimeOf(nodes);
  if (status.phase === 'provisioning' || !isPast(grantTime, expiresAfter, Date.now())) return undefined;
  return `It was granted at ${grantTime}, with an expiresAfter of ${durationText(durationSeconds(expiresAfter!)!)}.`;
}

/** What is wrong with its first sick node, if it runs and has one. */
export function sicknessOf({
  nodes,
  status,
  collection,
}: CloudTpu): { health: string; reason: string } | undefined {
  // A direct node's own state already says that it is stopped or being repaired.
  if (status.phase !== 'running' || (collection === 'nodes' && status.state !== 'READY')) return undefined;
  const sick = nodes.filter((node) => healthOf(node).health !== 'HEALTHY');
  if (sick.length === 0) return undefined;
  const { health, details } = healthOf(sick[0]);
  const others = sick.length > 1 ? `, and ${sick.length - 1} more are not healthy` : '';
  return { health, reason: `${lastSegment(sick[0].name)} is ${health}${others}. ${details}`.trim() };
}
