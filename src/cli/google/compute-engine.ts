/** What the command reads of Compute Engine, in the API's own names. */
import { lastSegment, segmentAfter } from '../../formats/resource-paths';
import type { Connection } from '../../tpu-api/connection';
import { ApiError } from '../../tpu-api/errors';
import { allPages } from '../../tpu-api/pages';

type Labels = Readonly<Record<string, string>>;

/** What an instance and the properties of a template have alike. */
export interface Host {
  readonly machineType?: string;
  readonly labels?: Labels;
  readonly scheduling?: { readonly provisioningModel?: string; readonly preemptible?: boolean };
  readonly reservationAffinity?: { readonly consumeReservationType?: string };
}

export interface Instance extends Host {
  readonly name: string;
  readonly selfLink: string;
  readonly creationTimestamp?: string;
  readonly status?: string;
  readonly statusMessage?: string;
  readonly metadata?: { readonly items?: { readonly key: string; readonly value?: string }[] };
}

export interface InstanceGroupManager {
  readonly name: string;
  readonly selfLink: string;
  readonly creationTimestamp?: string;
  readonly targetSize?: number;
  readonly instanceTemplate?: string;
  readonly versions?: { readonly instanceTemplate?: string }[];
  readonly distributionPolicy?: { readonly zones?: { readonly zone: string }[] };
  readonly resourcePolicies?: { readonly workloadPolicy?: string };
  readonly status?: {
    readonly appliedAcceleratorTopologies?: { readonly acceleratorTopology?: string }[];
    readonly bulkInstanceOperation?: {
      readonly lastProgressCheck?: { readonly error?: { readonly errors?: { readonly message?: string }[] } };
    };
  };
}

/** A managed instance group, with what it has made and what it makes them from. */
export interface Group extends InstanceGroupManager {
  readonly instances: Instance[];
  /** Read only for a group with a workload policy, which a slice of several hosts has. */
  readonly template?: Host;
}

export interface ComputeListing {
  readonly instances: Instance[];
  /** By `linkKey`. */
  readonly groups: Map<string, Group>;
  readonly unreachable: string[];
}

interface Collections {
  instances: Instance;
  instanceGroupManagers: InstanceGroupManager;
  instanceTemplates: { readonly selfLink: string; readonly properties?: Host };
}

interface AggregatedList<C extends keyof Collections> {
  readonly kind?: string;
  readonly items?: Record<string, { [K in C]?: Collections[C][] } & { warning?: { code?: string } }>;
  readonly nextPageToken?: string;
  readonly unreachables?: string[];
}

/** A link without its project, which Google gives now by id and now by number. */
export const linkKey = (link = ''): string => link.replace(/^(.*\/)?projects\/[^/]+\//, '');

export const zoneOfLink = (link: string): string => segmentAfter('(?:zones|regions)', linkKey(link)) ?? '';

export async function listComputeEngine(connection: Connection, project: string): Promise<ComputeListing> {
  const [instances, managers] = await Promise.all([
    aggregated(connection, project, 'instances'),
    aggregated(connection, project, 'instanceGroupManagers'),
  ]);
  const isSlice = ({ resourcePolicies }: InstanceGroupManager): unknown => resourcePolicies?.workloadPolicy;
  const templates = managers.items.some(isSlice)
    ? await aggregated(connection, project, 'instanceTemplates')
    : { items: [], unreachable: [] };
  const hosts = new Map(templates.items.map(({ selfLink, properties }) => [linkKey(selfLink), properties]));
  const groups = new Map(
    managers.items.map((manager): [string, Group] => {
      const link = manager.versions?.[0]?.instanceTemplate ?? manager.instanceTemplate;
      const template = isSlice(manager) ? hosts.get(linkKey(link)) : undefined;
      return [linkKey(manager.selfLink), { ...manager, template, instances: [] }];
    }),
  );
  for (const instance of instances.items) {
    const creator = instance.metadata?.items?.find(({ key }) => key === 'created-by')?.value;
    groups.get(linkKey(creator))?.instances.push(instance);
  }
  const missed = [instances, managers, templates].flatMap(({ unreachable }) => unreachable);
  return { instances: instances.items, groups, unreachable: [...new Set(missed.map(lastSegment))] };
}

async function aggregated<C extends keyof Collections>(
  connection: Connection,
  project: string,
  collection: C,
): Promise<{ items: Collections[C][]; unreachable: string[] }> {
  const items: Collections[C][] = [];
  const unreachable: string[] = [];
  const pages = await allPages((page) => {
    const query = new URLSearchParams({ returnPartialSuccess: 'true', ...page });
    return connection.call<AggregatedList<C>>(
      { method: 'GET', url: `/projects/${encodeURIComponent(project)}/aggregated/${collection}?${query}` },
      { accepts: ({ kind }) => kind?.startsWith('compute#') === true },
    );
  });
  for (const page of pages) {
    for (const [scope, list] of Object.entries(page.items ?? {})) {
      items.push(...((list[collection] ?? []) as Collections[C][]));
      if (list.warning?.code === 'UNREACHABLE') unreachable.push(scope);
    }
    unreachable.push(...(page.unreachables ?? []));
  }
  return { items, unreachable };
}

/** Google answers 400 for a zone that does not exist, and 404 for a machine type that the zone lacks. */
export async function hasMachineType(
  connection: Connection,
  project: string,
  zone: string,
  name: string,
): Promise<boolean> {
  const path = ['projects', project, 'zones', zone, 'machineTypes', name].map(encodeURIComponent).join('/');
  try {
    await connection.call<{ name: string }>(
      { method: 'GET', url: `/${path}` },
      { accepts: (type) => type.name === name },
    );
    return true;
  } catch (error) {
    const { code, message = '' } = error instanceof ApiError ? error.status : {};
    if (
      (code === 404 && message.includes('/machineTypes/')) ||
      (code === 400 && /unknown zone/i.test(message))
    )
      return false;
    throw error;
  }
}
