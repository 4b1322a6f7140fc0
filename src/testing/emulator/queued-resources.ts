import { NotDeletable, Refusal } from './http';
import { checkId, checkNode, checkSpotModel } from './node-defaults';
import type { Nodes } from './nodes';
import type { Operation } from './operation';
import {
  type NodeSpecBody,
  PROJECT_NUMBER,
  type RequestBody,
  type Status,
  type StoredNode,
  type StoredRequest,
  zoneOf,
} from './stored';
import { capacityTypeOf, type Supply } from './supply';
import type { Timeline } from './timeline';

const WAITING = 'WAITING_FOR_RESOURCES';
const DELETABLE = ['ACCEPTED', WAITING, 'SUSPENDED', 'FAILED'];
const milliseconds = (duration = ''): number => parseFloat(duration) * 1000;

interface Progress {
  readonly parent: string;
  readonly capacityType: string;
  readonly slices: (NodeSpecBody & { nodeId: string })[];
  readonly failure?: Status;
  nodes: StoredNode[];
}

export class QueuedResources {
  public readonly all = new Map<string, StoredRequest>();
  private readonly progress = new WeakMap<StoredRequest, Progress>();

  constructor(
    private readonly timeline: Timeline,
    private readonly nodes: Nodes,
    private readonly supply: Supply,
    private readonly echoesMultisliceParams: boolean,
  ) {
    nodes.onLeavingRequest = (name) => {
      const request = this.all.get(name);
      if (request?.state.state === 'ACTIVE') this.suspend(request, 'USER');
    };
  }

  public create(parent: string, id: string, body: RequestBody, operation: Operation): void {
    checkId(id);
    const name = `${parent}/queuedResources/${id}`;
    const specs = checkedSpecs(body).map((spec) => ({
      ...spec,
      parent: spec.parent!.replace(/^projects\/[^/]+/, `projects/${PROJECT_NUMBER}`),
    }));
    specs.forEach(({ node }) => this.supply.offers.check(zoneOf(parent), node!));
    const slices = specs.flatMap((spec) => slicesOf(spec, id));
    const capacityType = capacityTypeOf(body, specs[0].node);
    const progress = { parent, capacityType, slices, failure: operation.laterFailure, nodes: [] };
    const taken = this.all.has(name) ? name : this.takenNodeName(progress);
    if (taken) throw new Refusal(409, `Resource '${taken}' already exists`);
    this.supply.takeQuota(zoneOf(parent), capacityType, specs[0].node!);

    const nodeSpec = this.echoesMultisliceParams
      ? specs
      : slices.map(({ multisliceParams, ...spec }) => spec);
    const request = {
      ...body,
      tpu: { nodeSpec },
      name,
      createTime: this.timeline.stamp(),
      state: { state: 'CREATING' },
    };
    this.all.set(name, request);
    this.progress.set(request, progress);
    const happen = (): void => {
      if (operation.failure) this.fail(request, operation.failure);
      else if (request.state.state === 'CREATING') this.enqueue(request);
      operation.finish(request);
    };
    this.timeline.plan(operation, { leaves: 'CREATING', zone: zoneOf(name), happen });
  }

  public delete(request: StoredRequest, force: boolean, operation: Operation): void {
    const before = request.state;
    if (!DELETABLE.includes(before.state) && !(force && before.state === 'ACTIVE')) {
      throw new NotDeletable(
        `DeleteQueuedResource is not supported when state is ${before.state} (must be one of [${DELETABLE.join(' ')}])`,
      );
    }
    request.state = { state: 'DELETING', stateInitiator: 'USER' };
    this.timeline.cancel(request);
    const happen = (): void => {
      if (!operation.failure) this.remove(request);
      else if (before.state === WAITING) this.enqueue(request);
      else request.state = before;
      operation.finish({});
    };
    this.timeline.plan(operation, { leaves: 'DELETING', zone: zoneOf(request.name), happen });
  }

  public suspend(request: StoredRequest, stateInitiator: 'SERVICE' | 'USER'): void {
    this.windDown(request, { state: 'SUSPENDED', stateInitiator, suspendedData: {} });
  }

  public fail(request: StoredRequest, error: Status): void {
    this.windDown(request, { state: 'FAILED', failedData: { error } });
  }

  public remove(request: StoredRequest): void {
    this.stop(request);
    request.state = { state: 'DELETING' };
    if (this.all.get(request.name) === request) this.all.delete(request.name);
  }

  // SUSPENDING looks the same whether a failure or a preemption follows it.
  private windDown(request: StoredRequest, final: StoredRequest['state']): void {
    const before = request.state.state;
    this.stop(request);
    if (!['PROVISIONING', 'ACTIVE'].includes(before)) return void (request.state = final);
    request.state = { state: 'SUSPENDING', stateInitiator: final.stateInitiator ?? 'SERVICE' };
    this.after(
      request,
      () => void (request.state = final),
      before === 'ACTIVE' ? this.timeline.now : undefined,
    );
  }

  private takenNodeName({ parent, slices }: Progress): string | undefined {
    const seen = new Set<string>();
    return slices
      .map(({ nodeId }) => `${parent}/nodes/${nodeId}`)
      .find((name) => this.nodes.all.has(name) || seen.size === seen.add(name).size);
  }

  private enqueue(request: StoredRequest): void {
    const policy = request.queueingPolicy ?? {};
    const instant = (time?: string, duration?: string): number =>
      time ? Date.parse(time) : Date.parse(request.createTime) + milliseconds(duration);
    const opens = instant(
      policy.validAfterTime ?? policy.validInterval?.startTime,
      policy.validAfterDuration,
    );
    const closes = instant(policy.validUntilTime ?? policy.validInterval?.endTime, policy.validUntilDuration);
    request.state = { state: WAITING };
    this.after(request, () => this.provision(request), opens > this.timeline.now ? opens : undefined);
    const happen = (): void => {
      if (request.state.state === WAITING)
        this.fail(request, { code: 4, message: 'The request expired before capacity was found.' });
    };
    if (closes) this.timeline.plan(policy, { leaves: '', zone: '', happen }, closes);
  }

  /** Returns false while the request has to go on waiting. */
  private provision(request: StoredRequest): boolean | void {
    const progress = this.progress.get(request)!;
    const { parent, capacityType, slices, failure } = progress;
    const lack = this.supply.takeCapacity(zoneOf(parent), capacityType, slices[0].node!);
    if (lack) return capacityType === 'RESERVED' && this.fail(request, lack);
    const taken = this.takenNodeName(progress);
    if (taken) return this.fail(request, { code: 6, message: `Resource '${taken}' already exists` });

    request.state = { state: 'PROVISIONING' };
    progress.nodes = slices.map(({ nodeId, node, multisliceParams }) =>
      this.nodes.add(parent, nodeId, {
        ...node,
        ...(request.spot && { schedulingConfig: { ...node?.schedulingConfig, spot: true } }),
        queuedResource: request.name,
        multisliceNode: multisliceParams && true,
      }),
    );
    this.after(request, () => (failure ? this.fail(request, failure) : this.activate(request)));
  }

  private activate(request: StoredRequest): void {
    this.progress.get(request)!.nodes.forEach((node) => this.nodes.boot(node));
    request.state = { state: 'ACTIVE' };
    const runsUntil = this.timeline.now + milliseconds(request.runDuration?.maxRunDuration);
    if (runsUntil) this.after(request, () => this.suspend(request, 'SERVICE'), runsUntil);
  }

  /** Plans what ends the state that the request is in. */
  private after(request: StoredRequest, happen: () => boolean | void, due?: number): void {
    this.timeline.plan(request, { leaves: request.state.state, zone: zoneOf(request.name), happen }, due);
  }

  private stop(request: StoredRequest): void {
    this.timeline.cancel(request);
    this.progress.get(request)!.nodes.forEach((node) => this.nodes.remove(node));
  }
}

function checkedSpecs({ tpu, spot, provisioningModel }: RequestBody): NodeSpecBody[] {
  const specs = tpu?.nodeSpec ?? [];
  if (specs.length === 0) throw new Refusal(400, 'A queued resource needs at least one node_spec.');
  checkSpotModel(spot, provisioningModel);
  for (const { parent, node = {}, multisliceParams } of specs) {
    checkNode(node);
    checkSpotModel(spot, node.schedulingConfig?.provisioningModel);
    if (!parent) throw new Refusal(400, 'node_spec.parent must be set.');
    if (multisliceParams && (multisliceParams.nodeCount ?? 0) < 2)
      throw new Refusal(400, 'node_count must be at least 2.');
  }
  return specs;
}

function slicesOf(spec: NodeSpecBody, requestId: string): Progress['slices'] {
  if (!spec.multisliceParams) return [{ nodeId: requestId, ...spec }];
  const { nodeCount, nodeIdPrefix = requestId } = spec.multisliceParams;
  return Array.from({ length: nodeCount! }, (_, index) => ({ ...spec, nodeId: `${nodeIdPrefix}-${index}` }));
}
