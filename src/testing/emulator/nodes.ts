import { type Json, notNow, Refusal } from './http';
import { checkId, checkNode, withDefaults, workersOf } from './node-defaults';
import type { Operation } from './operation';
import type { Timeline } from './timeline';

const MUTABLE = ['description', 'labels', 'metadata', 'tags', 'dataDisks'];

export class Nodes {
  public readonly all = new Map<string, Json>();
  private addresses = 0;

  constructor(private readonly timeline: Timeline) {}

  public create(parent: string, id: string, body: Json, operation: Operation): void {
    checkId(id);
    checkNode(body);
    const node = this.add(parent, id, withDefaults(body, parent));
    this.timeline.plan(node, 'CREATING', () => {
      if (operation.failure) node.state = 'TERMINATED';
      else this.boot(node);
      operation.finish(node);
    });
  }

  public add(parent: string, id: string, fields: Json): Json {
    const name = `${parent}/nodes/${id}`;
    if (this.all.has(name)) throw new Refusal(409, `Resource '${name}' already exists`);
    const apiVersion = fields.tensorflowVersion ? 'V1' : 'V2';
    const node = {
      ...structuredClone(fields),
      name,
      apiVersion,
      state: 'CREATING',
      createTime: this.timeline.stamp(),
    };
    this.all.set(name, node);
    return node;
  }

  public boot(node: Json): void {
    if (node.state !== 'CREATING') return;
    const isPublic = (node.networkConfig ?? node.networkConfigs?.[0])?.enableExternalIps;
    node.state = 'READY';
    node.health = 'HEALTHY';
    node.networkEndpoints = Array.from({ length: workersOf(node) }, () => {
      const serial = this.addresses++;
      const host = (serial % 250) + 2;
      const ipAddress = `10.${128 + Math.floor(serial / 64_000)}.${Math.floor(serial / 250) % 256}.${host}`;
      return {
        ipAddress,
        port: 8470,
        ...(isPublic && { accessConfig: { externalIp: `203.0.113.${host}` } }),
      };
    });
  }

  public update(node: Json, body: Json, mask: string, operation: Operation): void {
    const fields = mask.split(',').map((path) => path.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
    if (!fields.every((field) => MUTABLE.includes(field))) {
      throw new Refusal(400, `update_mask "${mask}" must name only ${MUTABLE.join(', ')}.`);
    }
    if (['CREATING', 'DELETING'].includes(node.state))
      throw notNow(`A node cannot be updated while it is ${node.state}.`);
    const changes = withDefaults(body, node.name);
    this.timeline.plan(operation, 'UPDATING', () => {
      if (!operation.failure) fields.forEach((field) => (node[field] = changes[field]));
      operation.finish(node);
    });
  }

  public delete(node: Json, _force: boolean, operation: Operation): void {
    const before = node.state;
    if (['CREATING', 'DELETING'].includes(before))
      throw notNow(`A node cannot be deleted while it is ${before}.`);
    node.state = 'DELETING';
    this.timeline.plan(operation, 'DELETING', () => {
      if (operation.failure) node.state = before;
      else this.remove(node);
      operation.finish({});
    });
  }

  public end(node: Json, how: 'preempted' | 'failed', message: string): void {
    Object.assign(node, {
      state: how === 'preempted' ? 'PREEMPTED' : 'TERMINATED',
      healthDescription: message,
    });
  }

  public remove(node: Json): void {
    if (this.all.get(node.name) === node) this.all.delete(node.name);
  }
}
