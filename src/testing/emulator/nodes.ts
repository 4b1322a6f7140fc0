import { notNow, NotDeletable, Refusal } from './http';
import { checkId, checkNode, withDefaults, workersOf } from './node-defaults';
import type { Operation } from './operation';
import { type NodeBody, type Status, type StoredNode, zoneOf } from './stored';
import { capacityTypeOf, type Supply } from './supply';
import type { Timeline } from './timeline';

const EXTERNAL_IPS = 'networkConfig.enableExternalIps';
const MUTABLE = ['description', 'labels', 'metadata', 'tags', 'dataDisks', EXTERNAL_IPS] as const;

export class Nodes {
  public readonly all = new Map<string, StoredNode>();
  /** Called when someone deletes a request's node directly, and not through the request. */
  public onLeavingRequest?: (request: string) => void;
  private addresses = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly supply: Supply,
  ) {}

  public create(parent: string, id: string, body: NodeBody, operation: Operation): void {
    checkId(id);
    checkNode(body);
    const [zone, capacityType] = [zoneOf(parent), capacityTypeOf({}, body)];
    this.supply.offers.check(zone, body);
    this.supply.takeQuota(zone, capacityType, body);
    const node = this.add(parent, id, body);
    const happen = (): void => {
      const failure =
        operation.failure ?? this.supply.takeCapacity(zone, capacityType, body) ?? cutShort(node);
      if (failure) this.remove(node);
      else this.boot(node);
      operation.finish(node, failure);
    };
    this.timeline.plan(node, { leaves: 'CREATING', zone, happen });
  }

  public add(parent: string, id: string, body: NodeBody): StoredNode {
    const name = `${parent}/nodes/${id}`;
    if (this.all.has(name)) throw new Refusal(409, `Resource '${name}' already exists`);
    const node = {
      ...structuredClone(withDefaults(body, parent)),
      name,
      apiVersion: body.tensorflowVersion ? 'V1' : 'V2',
      state: 'CREATING',
      createTime: this.timeline.stamp(),
    };
    this.all.set(name, node);
    return node;
  }

  /** Each worker has an endpoint for each of its interfaces, and they follow one another. */
  public boot(node: StoredNode): void {
    if (node.state !== 'CREATING') return;
    node.state = 'READY';
    node.health = 'HEALTHY';
    node.networkEndpoints = Array.from(
      { length: workersOf(node) * (node.networkConfigs?.length ?? 1) },
      () => {
        const serial = this.addresses++;
        const ipAddress = `10.${128 + Math.floor(serial / 64_000)}.${Math.floor(serial / 250) % 256}.${(serial % 250) + 2}`;
        return { ipAddress, port: 8470 };
      },
    );
    assignExternalIps(node);
  }

  public update(node: StoredNode, body: NodeBody, mask: string, operation: Operation): void {
    const asked = mask.split(',').map((path) => path.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
    const fields = MUTABLE.filter((field) => asked.includes(field));
    if (fields.length < asked.length)
      throw new Refusal(400, `update_mask "${mask}" must name only ${MUTABLE.join(', ')}.`);
    if (['CREATING', 'DELETING', 'PREEMPTED', 'TERMINATED'].includes(node.state))
      throw notNow(`A node cannot be updated while it is ${node.state}.`);
    const changes = withDefaults(body, node.name);
    const happen = (): void => {
      for (const field of operation.failure ? [] : fields) {
        if (field !== EXTERNAL_IPS) Object.assign(node, { [field]: changes[field] });
        else
          node.networkConfig = {
            ...node.networkConfig,
            enableExternalIps: body.networkConfig?.enableExternalIps,
          };
      }
      assignExternalIps(node);
      operation.finish(node);
    };
    this.timeline.plan(operation, { leaves: 'UPDATING', zone: zoneOf(node.name), happen });
  }

  public reimage(node: StoredNode, { tensorflowVersion }: NodeBody, operation: Operation): void {
    if (!tensorflowVersion)
      throw new Refusal(400, 'Only a TPU Node can be reimaged, to a TensorFlow version.');
    const happen = (): void => operation.finish(Object.assign(node, { tensorflowVersion }));
    this.timeline.plan(operation, { leaves: 'UPDATING', zone: zoneOf(node.name), happen });
  }

  public delete(node: StoredNode, operation: Operation): void {
    const before = node.state;
    if (['CREATING', 'DELETING'].includes(before))
      throw new NotDeletable(`DeleteNode is not supported when state is ${before}.`);
    node.state = 'DELETING';
    const happen = (): void => {
      if (operation.failure) node.state = before;
      else this.remove(node);
      if (!operation.failure && node.queuedResource) this.onLeavingRequest?.(node.queuedResource);
      operation.finish({});
    };
    this.timeline.plan(operation, { leaves: 'DELETING', zone: zoneOf(node.name), happen });
  }

  public remove(node: StoredNode): void {
    if (this.all.get(node.name) === node) this.all.delete(node.name);
  }
}

function cutShort({ state }: StoredNode): Status | undefined {
  if (state === 'CREATING') return undefined;
  return { code: 3, message: `Cloud TPU was unable to complete the operation while in state ${state}.` };
}

function assignExternalIps({
  networkConfig,
  networkConfigs = [networkConfig ?? {}],
  networkEndpoints = [],
}: StoredNode): void {
  networkEndpoints.forEach((endpoint, index) => {
    if (networkConfigs[index % networkConfigs.length].enableExternalIps)
      endpoint.accessConfig = { externalIp: `203.0.113.${endpoint.ipAddress.split('.')[3]}` };
    else delete endpoint.accessConfig;
  });
}
