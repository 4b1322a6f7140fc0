import type { Api } from './api';
import { type Fault, oneOf } from './faults';
import { type Json, Refusal } from './http';
import type { Nodes } from './nodes';
import type { QueuedResources } from './queued-resources';

const HOLDABLE = ['CREATING', 'WAITING_FOR_RESOURCES', 'PROVISIONING', 'UPDATING', 'DELETING'];

/** What a test can see of the emulated cloud, and do to it behind Terraform's back. */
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

  /** Keeps whatever reaches a state in it: `CREATING`, `WAITING_FOR_RESOURCES`, `PROVISIONING`, `UPDATING` or `DELETING`. */
  public hold(state: string): void {
    this.api.timeline.catchUp();
    this.api.timeline.held.add(oneOf('state', state, HOLDABLE));
  }

  /** Ends every hold. */
  public release(): void {
    this.api.timeline.release();
  }

  /** Takes the capacity back: a request becomes SUSPENDED, a node PREEMPTED. */
  public preempt(name: string): void {
    const [store, item] = this.find(name);
    store.end(item, 'preempted', 'The node was preempted.');
  }

  /** Makes a request FAILED, or a node TERMINATED. */
  public fail(name: string, message = 'An internal error has occurred.'): void {
    const [store, item] = this.find(name);
    store.end(item, 'failed', message);
  }

  /** Deletes a request or node at once, as someone at the console might. */
  public remove(name: string): void {
    const [store, item] = this.find(name);
    store.remove(item);
  }

  /** Adds a metadata key to a node, as logging in does with `ssh-keys`. */
  public addMetadata(name: string, key: string, value: string): void {
    const [, node] = this.find(name, [this.api.nodes]);
    node.metadata = { ...node.metadata, [key]: value };
  }

  /** Makes every token that the emulator has issued invalid. */
  public expireTokens(): void {
    this.api.tokens.expireAll();
  }

  private snapshot(all: Map<string, Json>): Json[] {
    this.api.timeline.catchUp();
    return JSON.parse(JSON.stringify([...all.values()]));
  }

  private find(
    name: string,
    stores = [this.api.queuedResources, this.api.nodes],
  ): [Nodes | QueuedResources, Json] {
    this.api.timeline.catchUp();
    for (const store of stores) {
      const paths = [...store.all.keys()].filter((path) => path === name || path.endsWith(`/${name}`));
      if (paths.length > 1)
        throw new Refusal(400, `TpuEmulator: "${name}" could be ${paths.join(' or ')}. Pass the path.`);
      if (paths.length === 1) return [store, store.all.get(paths[0])!];
    }
    const names = stores.flatMap((store) => [...store.all.keys()]);
    throw new Refusal(
      404,
      `TpuEmulator: nothing is named "${name}". It holds: ${names.join(', ') || 'nothing'}.`,
    );
  }
}

/** The same controls for `POST /emulator/NAME`, which takes its arguments as a JSON object. */
export function control(controls: EmulatorControls, command: string, given: Json): Json {
  const commands: Record<string, () => Json | void> = {
    state: () => ({ nodes: controls.nodes, queuedResources: controls.queuedResources }),
    inject: () => controls.inject(given as Fault),
    clearFaults: () => controls.clearFaults(),
    hold: () => controls.hold(given.state),
    release: () => controls.release(),
    preempt: () => controls.preempt(given.name),
    fail: () => controls.fail(given.name, given.message),
    remove: () => controls.remove(given.name),
    addMetadata: () => controls.addMetadata(given.name, given.key, given.value),
    expireTokens: () => controls.expireTokens(),
  };
  return commands[oneOf('the command', command, Object.keys(commands))]() ?? {};
}
