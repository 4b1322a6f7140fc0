import { FaultKind, Faults, operationFailure, refusalOf } from './faults';
import { type EmulatorCall, type Json, Refusal, type Reply } from './http';
import type { Version } from './messages';
import { Nodes } from './nodes';
import { Operation } from './operation';
import { QueuedResources } from './queued-resources';
import { Timeline } from './timeline';
import { Tokens } from './tokens';
import { parse, render } from './wire';

export interface ApiSettings {
  readonly clock: () => number;
  readonly stepMs: number;
  readonly pageSize: number;
  readonly tokenLifetimeSeconds: number;
}

interface Target {
  readonly version: Version;
  readonly parent: string;
  readonly collection: 'nodes' | 'queuedResources' | 'operations';
  readonly action: string;
  readonly id?: string;
  readonly query: URLSearchParams;
}

const PATH =
  /^\/(v1|v2|v2alpha1)\/(projects\/[^/]+\/locations\/[^/]+)\/(nodes|queuedResources|operations)(?:\/([^/]+))?$/;
const ACTIONS: Record<string, string> = {
  POST: 'create',
  GET: 'list',
  'GET id': 'get',
  'PATCH id': 'update',
  'DELETE id': 'delete',
};
const TYPES = { nodes: 'Node', queuedResources: 'QueuedResource' };

/** The Cloud TPU API, without the socket. */
export class Api {
  public readonly faults = new Faults();
  public readonly timeline: Timeline;
  public readonly tokens: Tokens;
  public readonly nodes: Nodes;
  public readonly queuedResources: QueuedResources;
  private readonly operations = new Map<string, Operation>();
  private readonly byRequestId = new Map<string, Operation>();

  constructor(private readonly settings: ApiSettings) {
    this.timeline = new Timeline(settings.clock, settings.stepMs);
    this.tokens = new Tokens(settings.clock, settings.tokenLifetimeSeconds);
    this.nodes = new Nodes(this.timeline);
    this.queuedResources = new QueuedResources(this.timeline, this.nodes);
  }

  /** Undefined stands for a connection that closes without a reply. */
  public handle(call: EmulatorCall): Reply | undefined {
    this.timeline.catchUp();
    const url = new URL(call.url, 'http://emulator');
    const token = this.tokens.serve(url.pathname);
    if (token) return { status: 200, body: token };
    let losesReply = false;
    try {
      this.tokens.check(call.headers.authorization);
      const target = targetOf(call.method, url);
      const fault = this.faults.take(target.action, target.id);
      if (fault?.kind === FaultKind.DROP) return undefined;
      losesReply = fault?.kind === FaultKind.LOSE_REPLY;
      const refusal = refusalOf(fault, `tpu.nodes.${target.action}`, target.parent);
      if (refusal) throw refusal;
      const body = this.perform(target, call.body, operationFailure(fault, target.action));
      return losesReply ? undefined : { status: 200, body };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return losesReply ? undefined : error.reply;
    }
  }

  private perform(target: Target, body: Json | undefined, failure: Json | undefined): Json {
    const { version, parent, collection, action, id = '', query } = target;
    const name = `${parent}/${collection}/${id}`;
    if (collection === 'operations') return found(this.operations, name).toJson();
    const store = this[collection];
    const type = TYPES[collection];
    if (action === 'get') return render(version, type, found(store.all, name));
    if (action === 'list') return this.page(target, store.all, type);

    const requestId = query.get('requestId');
    if (requestId && collection === 'nodes' && version !== 'v2alpha1') {
      throw new Refusal(
        400,
        'Invalid JSON payload received. Unknown name "requestId": Cannot bind query parameter.',
      );
    }
    const earlier = requestId && this.byRequestId.get(requestId);
    if (earlier) return earlier.toJson();
    const operationName = `${parent}/operations/operation-${this.operations.size + 1}`;
    const operation = new Operation(
      operationName,
      { target: name, verb: action, apiVersion: version },
      failure,
    );
    if (action === 'create') store.create(parent, id, parse(version, type, body), operation);
    else if (action === 'delete')
      store.delete(found(store.all, name), /^true$/i.test(query.get('force') ?? ''), operation);
    else
      store.update(
        found(store.all, name),
        parse(version, type, body),
        query.get('updateMask') ?? '',
        operation,
      );
    this.operations.set(operationName, operation);
    if (requestId) this.byRequestId.set(requestId, operation);
    return operation.toJson();
  }

  private page({ version, parent, collection, query }: Target, all: Map<string, Json>, type: string): Json {
    const prefix = parent.endsWith('/-') ? parent.slice(0, -1) : `${parent}/`;
    const after = Buffer.from(query.get('pageToken') ?? '', 'base64url').toString();
    const size = Math.min(Number(query.get('pageSize')) || Infinity, this.settings.pageSize);
    const names = [...all.keys()].filter((name) => name.startsWith(prefix) && name > after).sort();
    const items = names.slice(0, size).map((name) => render(version, type, all.get(name)!));
    return {
      ...(items.length > 0 && { [collection]: items }),
      ...(names.length > size && { nextPageToken: Buffer.from(names[size - 1]).toString('base64url') }),
    };
  }
}

function targetOf(method: string, { pathname, searchParams: query }: URL): Target {
  const [, version, parent, collection, encodedId] = PATH.exec(pathname) ?? [];
  const action = ACTIONS[encodedId ? `${method} id` : method];
  const isServed =
    collection === 'operations' ? action === 'get' : action && (version !== 'v1' || collection === 'nodes');
  if (!version || !isServed)
    throw new Refusal(501, `The emulator does not serve ${method} ${pathname}.`, { status: 'UNIMPLEMENTED' });
  const id = encodedId
    ? decodeURIComponent(encodedId)
    : (query.get('nodeId') ?? query.get('queuedResourceId') ?? undefined);
  const target = { version, parent: decodeURIComponent(parent), collection, id, query };
  return { ...target, action: collection === 'operations' ? 'operation' : action } as Target;
}

function found<T>(all: Map<string, T>, name: string): T {
  const item = all.get(name);
  if (!item) throw new Refusal(404, `Resource '${name}' was not found`);
  return item;
}
