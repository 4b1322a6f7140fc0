import { randomUUID } from 'node:crypto';
import type { Collection } from '../contract/resource-types';
import type { Connection, Expectation } from './connection';
import { ApiError, type Status } from './errors';
import { type Node, type NodeBody, nodeNeedsAlpha } from './node';
import { allPages } from './pages';
import {
  inAlphaNames,
  type QueuedResource,
  type QueuedResourceBody,
  requestNeedsAlpha,
} from './queued-resource';
import { parentOf, pathOf, type ResourceName, type Zone } from './resource-name';

export type ApiVersion = 'v2' | 'v2alpha1';

/** What Google returns from each collection. */
export interface Resources {
  nodes: Node;
  queuedResources: QueuedResource;
}

export type Catalog = 'acceleratorTypes' | 'runtimeVersions';

export interface Operation {
  readonly name: string;
  readonly done?: boolean;
  readonly error?: Status;
}

export interface Listing<T> {
  readonly items: T[];
  /** The zones that Google could not ask, when all zones are listed. */
  readonly unreachable: string[];
}

export interface CreateOptions {
  /** Makes a repeated create of a queued resource count once. */
  readonly requestId: string;
  /** Called for each try that failed but may have reached Google. */
  readonly onUncertainFailure: () => void;
}

type Page<C extends Collection> = { [K in C]?: Resources[C][] } & {
  readonly nextPageToken?: string;
  readonly unreachable?: string[];
  readonly error?: unknown;
};

const OPERATION: Expectation<Operation> = { accepts: ({ name }) => typeof name === 'string' };

/** The Cloud TPU API. A create uses v2alpha1 only when its body needs that; other calls use `version`. */
export class TpuApi {
  constructor(
    private readonly connection: Connection,
    public readonly version: ApiVersion,
  ) {}

  /** Undefined only when Google says that it does not exist. */
  public get<C extends Collection>(collection: C, target: ResourceName): Promise<Resources[C] | undefined> {
    const accepts = ({ name, createTime }: Partial<Resources[C]>): boolean =>
      typeof name === 'string' && name.endsWith(`/${target.name}`) && createTime !== undefined;
    return this.getIfFound(pathOf(target, collection), { accepts });
  }

  /** Follows every page. The zone `-` stands for all zones. */
  public async list<C extends Collection>(collection: C, zone: Zone): Promise<Listing<Resources[C]>> {
    const pages = await allPages((page) => {
      const url = this.url(`${parentOf(zone)}/${collection}`, { pageSize: '1000', ...page });
      return this.connection.call<Page<C>>({ method: 'GET', url }, { accepts: ({ error }) => !error });
    });
    return {
      items: pages.flatMap((page): Resources[C][] => page[collection] ?? []),
      unreachable: [...new Set(pages.flatMap((page) => page.unreachable ?? []))],
    };
  }

  public createNode(
    target: ResourceName,
    body: NodeBody,
    { onUncertainFailure }: CreateOptions,
  ): Promise<Operation> {
    const version = nodeNeedsAlpha(body) ? 'v2alpha1' : 'v2';
    const url = this.url(`${parentOf(target)}/nodes`, { nodeId: target.name }, version);
    return this.connection.call({ method: 'POST', url, body }, { ...OPERATION, onUncertainFailure });
  }

  public createQueuedResource(
    target: ResourceName,
    request: QueuedResourceBody,
    { requestId, onUncertainFailure }: CreateOptions,
  ): Promise<Operation> {
    const isAlpha = requestNeedsAlpha(request);
    const query = { queuedResourceId: target.name, requestId };
    const url = this.url(`${parentOf(target)}/queuedResources`, query, isAlpha ? 'v2alpha1' : 'v2');
    const body = isAlpha ? inAlphaNames(request) : request;
    return this.connection.call({ method: 'POST', url, body }, { ...OPERATION, onUncertainFailure });
  }

  public async updateNode(target: ResourceName, mask: string[], body: NodeBody): Promise<void> {
    const url = this.url(pathOf(target, 'nodes'), { updateMask: mask.join(',') });
    await this.follow(await this.connection.call({ method: 'PATCH', url, body }, OPERATION));
  }

  /** Without `force`, Google refuses to delete a request that it has granted. */
  public startDelete(collection: Collection, target: ResourceName, force: boolean): Promise<Operation> {
    const query = collection === 'nodes' ? undefined : { force: String(force), requestId: randomUUID() };
    const url = this.url(pathOf(target, collection), query);
    return this.connection.call({ method: 'DELETE', url }, OPERATION);
  }

  /** Whether the zone has this accelerator type or runtime version. */
  public async offers(catalog: Catalog, target: ResourceName): Promise<boolean> {
    const path = `${parentOf(target)}/${catalog}/${target.name}`;
    try {
      return (
        (await this.getIfFound(path, { accepts: ({ name }: { name?: string }) => Boolean(name) })) !==
        undefined
      );
    } catch (error) {
      if (error instanceof ApiError && error.diagnosis.cause === 'not-offered') return false;
      throw error;
    }
  }

  /** An operation that Google no longer has counts as done. Read its resource to learn the outcome. */
  public async operation(name: string): Promise<Operation> {
    return (await this.getIfFound(name, OPERATION)) ?? { name, done: true };
  }

  /** Waits for the operation to end, and throws what it failed with. */
  public async follow(started: Operation): Promise<void> {
    let operation = started;
    while (!operation.done) {
      await this.connection.deadline.poll();
      operation = await this.operation(started.name);
    }
    if (operation.error) throw new ApiError(operation.error, operation.name);
  }

  private async getIfFound<T>(path: string, expectation: Expectation<T>): Promise<T | undefined> {
    try {
      return await this.connection.call({ method: 'GET', url: this.url(path) }, expectation);
    } catch (error) {
      if (error instanceof ApiError && error.isNotFound) return undefined;
      throw error;
    }
  }

  private url(path: string, query: Record<string, string> = {}, version = this.version): string {
    const search = new URLSearchParams(query).toString();
    return `/${version}/${path.split('/').map(encodeURIComponent).join('/')}${search && '?'}${search}`;
  }
}
