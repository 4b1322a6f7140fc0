import { failureOf, type Fault, FaultKind, Faults, refusalOf } from './faults';
import { type EmulatorCall, NotDeletable, notNow, type Outcome, Refusal } from './http';
import type { Version } from './messages';
import { Nodes } from './nodes';
import { Operation } from './operation';
import type { TpuEmulatorOptions } from './options';
import { QueuedResources } from './queued-resources';
import { zoneOf } from './stored';
import { Supply } from './supply';
import { Timeline } from './timeline';
import { Tokens } from './tokens';
import { parse, render } from './wire';

interface Target {
  readonly version: Version;
  readonly parent: string;
  readonly collection: 'nodes' | 'queuedResources' | 'operations' | 'acceleratorTypes' | 'runtimeVersions';
  readonly action: string;
  readonly id?: string;
  readonly query: URLSearchParams;
}

const PATH =
  /^\/(v1|v2|v2alpha1)\/(projects\/[^/]+\/locations\/[^/]+)\/(nodes|queuedResources|operations|acceleratorTypes|runtimeVersions)(?:\/([^/]+?))?(?::reimage)?$/;
const ACTIONS: Record<string, string> = {
  POST: 'create',
  GET: 'list',
  'GET id': 'get',
  'PATCH id': 'update',
  'POST id': 'reimage',
  'DELETE id': 'delete',
};
const TYPES = { nodes: 'Node', queuedResources: 'QueuedResource' };

/** The Cloud TPU API, without the socket. */
export class Api {
  public readonly faults = new Faults();
  public readonly supply = new Supply();
  public readonly unreachableZones = new Set<string>();
  public readonly timeline: Timeline;
  public readonly tokens: Tokens;
  public readonly nodes: Nodes;
  public readonly queuedResources: QueuedResources;
  private readonly operations = new Map<string, Operation>();
  private readonly byRequestId = new Map<string, Operation>();
  private recentCreates: number[] = [];

  constructor(
    clock: () => number,
    private readonly options: TpuEmulatorOptions,
  ) {
    const { stepMs = 20, tokenLifetimeSeconds = 3600, echoesMultisliceParams = false } = options;
    this.timeline = new Timeline(clock, stepMs);
    this.tokens = new Tokens(clock, tokenLifetimeSeconds);
    this.nodes = new Nodes(this.timeline, this.supply);
    this.queuedResources = new QueuedResources(
      this.timeline,
      this.nodes,
      this.supply,
      echoesMultisliceParams,
    );
  }

  public handle(call: EmulatorCall): Outcome {
    this.timeline.catchUp();
    const url = new URL(call.url, 'http://emulator');
    const token = this.tokens.serve(url.pathname);
    if (token) return { status: 200, body: token };
    return answered(() => {
      this.tokens.check(call.headers.authorization);
      const target = targetOf(call.method, url);
      const zone = zoneOf(target.parent);
      if (this.unreachableZones.has(zone)) throw new Refusal(503, 'The service is currently unavailable.');
      return this.handleWith(this.faults.take(target.action, target.id, zone), target, call.body);
    });
  }

  private handleWith(fault: Fault | undefined, target: Target, body: unknown): Outcome {
    const perform = (): Outcome => answered(() => ({ status: 200, body: this.perform(target, body, fault) }));
    if (fault?.kind === FaultKind.LAND_LATE) {
      const due = this.timeline.now + (fault.delayMs ?? 2000);
      this.timeline.plan(target, { leaves: '', zone: '', happen: () => void perform() }, due);
    }
    const refusal = refusalOf(fault, `tpu.nodes.${target.action}`, target.parent);
    if (refusal) return refusal.reply;
    if (fault?.kind === FaultKind.DROP) return 'close';
    if (fault?.kind === FaultKind.HANG) return 'hang';
    if (fault?.kind === FaultKind.WRONG_BODY) return { status: 200, body: fault.body ?? {} };
    const outcome = perform();
    if (fault?.kind === FaultKind.LOSE_REPLY) return 'close';
    return fault?.kind === FaultKind.HANG_AFTER_EFFECT ? 'hang' : outcome;
  }

  private perform(target: Target, body: unknown, fault: Fault | undefined): object {
    const { version, parent, collection, action, id = '', query } = target;
    const name = `${parent}/${collection}/${id}`;
    if (collection === 'operations') return found(this.operations, name).toJson();
    if (collection === 'acceleratorTypes' || collection === 'runtimeVersions') {
      const isType = collection === 'acceleratorTypes';
      if (!this.supply.offers.has(zoneOf(parent), isType ? 'acceleratorType' : 'runtimeVersion', id))
        throw notFound(name);
      return { name, [isType ? 'type' : 'version']: id };
    }
    const all: Map<string, object> = this[collection].all;
    if (action === 'get') return render(version, TYPES[collection], found(all, name));
    if (action === 'list') return this.page(target, all, TYPES[collection]);

    const requestId = query.get('requestId');
    if (requestId && collection === 'nodes' && version !== 'v2alpha1') {
      throw new Refusal(
        400,
        'Invalid JSON payload received. Unknown name "requestId": Cannot bind query parameter.',
      );
    }
    const earlier = requestId && this.byRequestId.get(requestId);
    if (earlier) return earlier.toJson();
    const operation = new Operation(
      `${parent}/operations/operation-${this.operations.size + 1}`,
      { target: name, verb: action, apiVersion: version },
      fault?.kind === FaultKind.FAIL_OPERATION ? failureOf(fault, action) : undefined,
      fault?.kind === FaultKind.FAIL_PROVISIONING ? failureOf(fault, action) : undefined,
    );
    if (action === 'create') this.create(target, body, operation);
    else if (action === 'delete') this.delete(target, name, operation);
    else if (collection === 'queuedResources') throw new Refusal(400, 'A queued resource cannot be updated.');
    else if (action === 'reimage')
      this.nodes.reimage(found(this.nodes.all, name), parse(version, 'Node', body), operation);
    else {
      const mask = query.get('updateMask') ?? '';
      this.nodes.update(found(this.nodes.all, name), parse(version, 'Node', body), mask, operation);
    }
    this.operations.set(operation.name, operation);
    if (requestId) this.byRequestId.set(requestId, operation);
    return operation.toJson();
  }

  private create(
    { version, parent, collection, id = '' }: Target,
    body: unknown,
    operation: Operation,
  ): void {
    const { now } = this.timeline;
    this.recentCreates = this.recentCreates.filter((time) => time > now - 60_000);
    if (this.recentCreates.length >= (this.options.createsPerMinute ?? Infinity)) {
      throw new Refusal(
        429,
        "Quota exceeded for quota metric 'Create requests' and limit 'Create requests per minute' of service 'tpu.googleapis.com'.",
      );
    }
    if (this.options.createsPerMinute !== undefined) this.recentCreates.push(now);
    if (collection === 'nodes') this.nodes.create(parent, id, parse(version, 'Node', body), operation);
    else this.queuedResources.create(parent, id, parse(version, 'QueuedResource', body), operation);
  }

  private delete({ collection, query }: Target, name: string, operation: Operation): void {
    const force = /^true$/i.test(query.get('force') ?? '');
    try {
      if (collection === 'nodes') this.nodes.delete(found(this.nodes.all, name), operation);
      else this.queuedResources.delete(found(this.queuedResources.all, name), force, operation);
    } catch (error) {
      if (!(error instanceof NotDeletable)) throw error;
      if (this.options.refusesDeletesOverHttp) throw notNow(error.message);
      const happen = (): void => operation.finish({}, { code: 9, message: error.message });
      this.timeline.plan(operation, { leaves: '', zone: '', happen });
    }
  }

  private page(
    { version, parent, collection, query }: Target,
    all: Map<string, object>,
    type: string,
  ): object {
    const isEveryZone = parent.endsWith('/-');
    const prefix = isEveryZone ? parent.slice(0, -1) : `${parent}/`;
    const after = Buffer.from(query.get('pageToken') ?? '', 'base64url').toString();
    const size = Math.min(Number(query.get('pageSize')) || Infinity, this.options.pageSize ?? 100);
    const names = [...all.keys()]
      .filter((name) => name.startsWith(prefix) && name > after && !this.unreachableZones.has(zoneOf(name)))
      .sort();
    const items = names.slice(0, size).map((name) => render(version, type, all.get(name)!));
    return {
      ...(items.length > 0 && { [collection]: items }),
      ...(names.length > size && { nextPageToken: Buffer.from(names[size - 1]).toString('base64url') }),
      ...(isEveryZone && this.unreachableZones.size > 0 && { unreachable: [...this.unreachableZones] }),
    };
  }
}

function answered(answer: () => Outcome): Outcome {
  try {
    return answer();
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

function targetOf(method: string, { pathname, searchParams: query }: URL): Target {
  const [, version, parent, collection, encodedId] = PATH.exec(pathname) ?? [];
  const action = ACTIONS[encodedId ? `${method} id` : method];
  const isServed = !(collection in TYPES)
    ? action === 'get'
    : action && (version !== 'v1' || collection === 'nodes');
  if (!version || !isServed)
    throw new Refusal(501, `The emulator does not serve ${method} ${pathname}.`, { status: 'UNIMPLEMENTED' });
  const id = encodedId
    ? decodeURIComponent(encodedId)
    : (query.get('nodeId') ?? query.get('queuedResourceId') ?? undefined);
  const target = { version, parent: decodeURIComponent(parent), collection, id, query };
  return { ...target, action: collection === 'operations' ? 'operation' : action } as Target;
}

const notFound = (name: string): Refusal => new Refusal(404, `Resource '${name}' was not found`);

function found<T>(all: Map<string, T>, name: string): T {
  const item = all.get(name);
  if (!item) throw notFound(name);
  return item;
}
