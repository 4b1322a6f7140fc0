import type { Api } from './api';
import { type Fault, oneOf } from './faults';
import { type Json, Refusal } from './http';
import type { Offer } from './offers';
import { locationOf } from './scope';
import type { StoredNode, StoredRequest } from './stored';
import type { Shortage } from './supply';

const HOLDABLE = ['CREATING', 'WAITING_FOR_RESOURCES', 'PROVISIONING', 'SUSPENDING', 'UPDATING', 'DELETING'];
const SICK_HEALTH = ['UNHEALTHY_MAINTENANCE', 'UNHEALTHY_TENSORFLOW', 'TIMEOUT'];
const SICK_STATES = ['PREEMPTED', 'UNKNOWN', 'REPAIRING', 'STOPPED'];

/** The means by which a test inspects the emulated cloud, and changes it behind Terraform's back. */
export class EmulatorControls {
  /** @internal */
  constructor(
    /** @internal */
    protected readonly api: Api,
  ) {}

  /** Every node, those of queued resources included, under the field names of v2. */
  public get nodes(): Json[] {
    return this.snapshot(this.api.nodes.all);
  }

  /** Every queued resource, under the field names of v2. */
  public get queuedResources(): Json[] {
    return this.snapshot(this.api.queuedResources.all);
  }

  /** Makes the next matching calls go wrong. */
  public inject(fault: Fault): void {
    this.api.faults.add(fault);
  }

  /** Forgets the faults that have not struck yet. */
  public clearFaults(): void {
    this.api.faults.clear();
  }

  /**
   * Keeps whatever reaches a state in it, in a zone, a region or everywhere: `CREATING`, `WAITING_FOR_RESOURCES`,
   * `PROVISIONING`, `SUSPENDING`, `UPDATING` or `DELETING`.
   */
  public hold(state: string, zone?: string): void {
    this.api.timeline.hold(oneOf('state', state, HOLDABLE), locationOf(zone));
  }

  /** Ends every hold in a zone, a region or everywhere. */
  public release(zone?: string): void {
    this.api.timeline.release(locationOf(zone));
  }

  /** Has nodes fail and requests wait there. A request for a reservation that is full fails. */
  public runOutOfCapacity(where: Shortage = {}): void {
    this.api.timeline.catchUp();
    this.api.supply.capacity.add(where);
  }

  /** Brings capacity back there, and serves the requests that waited. A wider shortage goes on elsewhere. */
  public restoreCapacity(where: Shortage = {}): void {
    this.api.timeline.wake();
    this.api.supply.capacity.end(where);
  }

  /** Answers every create there with 429. */
  public runOutOfQuota(where: Shortage = {}): void {
    this.api.supply.quota.add(where);
  }

  /** Brings quota back there. A wider shortage goes on elsewhere. */
  public restoreQuota(where: Shortage = {}): void {
    this.api.supply.quota.end(where);
  }

  /** Makes a zone, or every zone, have an accelerator type or a runtime that the emulator does not know. */
  public offer(offer: Offer): void {
    this.api.supply.offers.set(offer, true);
  }

  /** Makes a zone, or every zone, lack an accelerator type or a runtime. */
  public stopOffering(offer: Offer): void {
    this.api.supply.offers.set(offer, false);
  }

  /** Sets the zones that answer 503, and that a list of all zones names in `unreachable`. */
  public setUnreachable(zones: string[]): void {
    const cleaned = [zones].flat().map((zone) => locationOf(zone ?? '')!);
    const region = cleaned.find((each) => /^[a-z]+-[a-z]+\d+$/.test(each));
    if (region) throw new Refusal(400, `TpuEmulator: "${region}" is a region. Name its zones.`);
    this.api.unreachableZones.clear();
    cleaned.forEach((zone) => this.api.unreachableZones.add(zone));
  }

  /** Takes the capacity back: a request becomes SUSPENDED, a node PREEMPTED. */
  public preempt(name: string): void {
    this.change(
      name,
      (node) => Object.assign(node, { state: 'PREEMPTED', healthDescription: 'The node was preempted.' }),
      (request) => this.api.queuedResources.suspend(request, 'SERVICE'),
    );
  }

  /** Makes a node TERMINATED or a request FAILED. One that is PROVISIONING spends a step in SUSPENDING first. */
  public fail(name: string, message = 'An internal error has occurred.'): void {
    this.change(
      name,
      (node) => Object.assign(node, { state: 'TERMINATED', healthDescription: message }),
      (request) => this.api.queuedResources.fail(request, { code: 13, message }),
    );
  }

  /** Deletes a request or node at once, as someone at the console might. */
  public remove(name: string): void {
    this.change(
      name,
      (node) => this.api.nodes.remove(node),
      (request) => this.api.queuedResources.remove(request),
    );
  }

  /**
   * Makes one node sick, and leaves its request ACTIVE. `how` is a health (`UNHEALTHY_MAINTENANCE`,
   * `UNHEALTHY_TENSORFLOW`, `TIMEOUT`) or a state (`PREEMPTED`, `UNKNOWN`, `REPAIRING`, `STOPPED`).
   */
  public sicken(name: string, how = 'UNHEALTHY_MAINTENANCE'): void {
    const sickness = oneOf('how', how, [...SICK_HEALTH, ...SICK_STATES]);
    const symptom = {
      symptomType: 'MESH_BUILD_FAIL',
      details: 'The mesh could not be built.',
      workerId: '0',
    };
    this.change(name, (node) => {
      if (SICK_STATES.includes(sickness)) return Object.assign(node, { state: sickness, health: undefined });
      node.health = sickness;
      node.healthDescription = 'The TPU had a maintenance event.';
      node.symptoms = [{ ...symptom, createTime: this.api.timeline.stamp() }];
    });
  }

  /** Makes a sick node READY and HEALTHY again. */
  public heal(name: string): void {
    const healthy = { state: 'READY', health: 'HEALTHY', healthDescription: undefined, symptoms: undefined };
    this.change(name, (node) => Object.assign(node, healthy));
  }

  /** Adds a metadata key to a node, as logging in does with `ssh-keys`. */
  public addMetadata(name: string, key: string, value: string): void {
    this.change(name, (node) => (node.metadata = { ...node.metadata, [key]: value }));
  }

  /** Makes every token that the emulator has issued invalid. */
  public expireTokens(): void {
    this.api.tokens.expireAll();
  }

  private snapshot(all: Map<string, object>): Json[] {
    this.api.timeline.catchUp();
    return JSON.parse(JSON.stringify([...all.values()]));
  }

  /** Changes what has the name. If both a request and a node have it, the request is meant. */
  private change(
    name: string,
    ofNode: (node: StoredNode) => unknown,
    ofRequest?: (request: StoredRequest) => void,
  ): void {
    const { timeline, nodes, queuedResources } = this.api;
    timeline.catchUp();
    const request = ofRequest && named(queuedResources.all, name);
    if (request) return ofRequest(request);
    const node = named(nodes.all, name);
    if (node) return void ofNode(node);
    const names = [...(ofRequest ? queuedResources.all.keys() : []), ...nodes.all.keys()];
    throw new Refusal(
      404,
      `TpuEmulator: nothing is named "${name}". It holds: ${names.join(', ') || 'nothing'}.`,
    );
  }
}

function named<T>(all: Map<string, T>, name: string): T | undefined {
  const paths = [...all.keys()].filter((path) => path === name || path.endsWith(`/${name}`));
  if (paths.length > 1)
    throw new Refusal(400, `TpuEmulator: "${name}" could be ${paths.join(' or ')}. Pass the path.`);
  return all.get(paths[0]);
}
