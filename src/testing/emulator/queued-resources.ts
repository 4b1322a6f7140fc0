import { type Json, notNow, Refusal } from './http';
import { checkId, checkNode, withDefaults } from './node-defaults';
import type { Nodes } from './nodes';
import type { Operation } from './operation';
import type { Timeline } from './timeline';

const WAITING = 'WAITING_FOR_RESOURCES';
const DELETABLE = ['ACCEPTED', WAITING, 'FAILED', 'SUSPENDED'];
const milliseconds = (duration: string): number => parseFloat(duration) * 1000;

export class QueuedResources {
  public readonly all = new Map<string, Json>();
  private readonly nodesOf = new WeakMap<Json, Json[]>();

  constructor(
    private readonly timeline: Timeline,
    private readonly nodes: Nodes,
  ) {}

  public create(parent: string, id: string, body: Json, operation: Operation): void {
    checkId(id);
    const name = `${parent}/queuedResources/${id}`;
    const specs: Json[] = body.tpu?.nodeSpec ?? [];
    if (specs.length === 0) throw new Refusal(400, 'A queued resource needs at least one node_spec.');
    if (this.all.has(name)) throw new Refusal(409, `Resource '${name}' already exists`);
    for (const { parent: nodeParent, node = {}, multisliceParams } of specs) {
      checkNode(node);
      if (!nodeParent) throw new Refusal(400, 'node_spec.parent must be set.');
      if (multisliceParams && !(multisliceParams.nodeCount >= 2))
        throw new Refusal(400, 'node_count must be at least 2.');
    }
    const nodeSpec = specs.map((spec) => ({ ...spec, node: withDefaults(spec.node, parent) }));
    const request = {
      ...body,
      tpu: { nodeSpec },
      name,
      createTime: this.timeline.stamp(),
      state: { state: 'CREATING' },
    };
    const taken = this.clash(request);
    if (taken) throw new Refusal(409, `Resource '${taken}' already exists`);
    this.all.set(name, request);
    this.timeline.plan(operation, 'CREATING', () => {
      if (operation.failure) this.end(request, 'failed', operation.failure.message);
      else if (request.state.state === 'CREATING') this.enqueue(request);
      operation.finish(request);
    });
  }

  private slicesOf(request: Json): { parent: string; id: string; fields: Json }[] {
    const [, parent, id] = /^(.*)\/queuedResources\/(.*)$/.exec(request.name)!;
    return request.tpu.nodeSpec.flatMap(({ nodeId = id, multisliceParams: many, node }: Json) => {
      const ids = many
        ? Array.from({ length: many.nodeCount }, (_, index) => `${many.nodeIdPrefix ?? id}-${index}`)
        : [nodeId];
      const fields = { ...node, queuedResource: request.name, multisliceNode: many && true };
      return ids.map((each) => ({ parent, id: each, fields }));
    });
  }

  private clash(request: Json): string | undefined {
    const names = this.slicesOf(request).map(({ parent, id }) => `${parent}/nodes/${id}`);
    return names.find((name, index) => this.nodes.all.has(name) || names.indexOf(name) < index);
  }

  private enqueue(request: Json): void {
    const policy = request.queueingPolicy ?? {};
    const instant = (time?: string, duration?: string): number =>
      time ? Date.parse(time) : Date.parse(request.createTime) + milliseconds(duration ?? '');
    const opens = instant(
      policy.validAfterTime ?? policy.validInterval?.startTime,
      policy.validAfterDuration,
    );
    const closes = instant(policy.validUntilTime ?? policy.validInterval?.endTime, policy.validUntilDuration);
    request.state = { state: WAITING };
    this.timeline.plan(
      request,
      WAITING,
      () => this.provision(request),
      opens > this.timeline.now ? opens : undefined,
    );
    const expire = (): void => {
      if (request.state.state === WAITING)
        this.end(request, 'failed', 'The request expired before capacity was found.');
    };
    if (closes) this.timeline.plan(policy, '', expire, closes);
  }

  private provision(request: Json): void {
    const taken = this.clash(request);
    if (taken) return this.end(request, 'failed', `Resource '${taken}' already exists`);
    request.state = { state: 'PROVISIONING' };
    const nodes = this.slicesOf(request).map(({ parent, id, fields }) => this.nodes.add(parent, id, fields));
    this.nodesOf.set(request, nodes);
    this.timeline.plan(request, 'PROVISIONING', () => {
      nodes.forEach((node) => this.nodes.boot(node));
      request.state = { state: 'ACTIVE' };
      const runsUntil = this.timeline.now + milliseconds(request.runDuration?.maxRunDuration ?? '');
      if (runsUntil)
        this.timeline.plan(request, 'ACTIVE', () => this.end(request, 'preempted', ''), runsUntil);
    });
  }

  public update(): never {
    throw new Refusal(400, 'A queued resource cannot be updated.');
  }

  public delete(request: Json, force: boolean, operation: Operation): void {
    const before = request.state;
    if (!DELETABLE.includes(before.state) && !(force && before.state === 'ACTIVE')) {
      throw notNow(
        `DeleteQueuedResource is not supported when state is ${before.state}; it must be one of ${DELETABLE.join(', ')}.`,
      );
    }
    request.state = { state: 'DELETING', stateInitiator: 'USER' };
    this.timeline.cancel(request);
    this.timeline.plan(operation, 'DELETING', () => {
      if (!operation.failure) this.remove(request);
      else if (before.state === WAITING) this.enqueue(request);
      else request.state = before;
      operation.finish({});
    });
  }

  public end(request: Json, how: 'preempted' | 'failed', message: string): void {
    this.stop(request);
    request.state =
      how === 'preempted'
        ? { state: 'SUSPENDED', stateInitiator: 'SERVICE', suspendedData: {} }
        : { state: 'FAILED', failedData: { error: { code: 8, message } } };
  }

  public remove(request: Json): void {
    this.stop(request);
    request.state = { state: 'DELETING' };
    if (this.all.get(request.name) === request) this.all.delete(request.name);
  }

  private stop(request: Json): void {
    this.timeline.cancel(request);
    this.nodesOf.get(request)?.forEach((node) => this.nodes.remove(node));
  }
}
