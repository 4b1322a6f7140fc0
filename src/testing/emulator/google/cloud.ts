import type { Json } from '../http';
import { collectionOf, Refusal } from './service';

export const NO_CONTROL_PLANE = 'control-plane.invalid';

/** All that the services hold. A resource's `uses` lists the paths that cannot be deleted while it exists. */
export class Cloud {
  /** What was created through the APIs, by path. */
  readonly resources = new Map<string, Json>();
  /** What was there before, and the APIs that are enabled. */
  readonly existing = new Map<string, Json>();
  /** The pool of each update that made GKE recreate nodes. */
  readonly recreations: string[] = [];
  /** While it is false, whatever asks for a TPU waits. */
  hasCapacity = true;
  /** The zones that a list of the whole project cannot reach. */
  unreachableZones: string[] = [];
  /** Where every cluster's control plane is. */
  controlPlane = { endpoint: NO_CONTROL_PLANE, certificate: '' };
  /** Whether what is referred to, and was never created, is taken to exist. */
  readonly assumesExisting: boolean = false;
  /** The paths that were taken to exist. Nothing is known of their settings, so no call is refused for those. */
  readonly assumed = new Set<string>();
  protected readonly removed = new Set<string>();
  private readonly waiting = new Set<string>();
  private serial = 1000;

  nextId(): string {
    return String(++this.serial);
  }

  /** Takes over the `resources` of an earlier run. */
  restore(resources: Record<string, Json>): void {
    for (const [path, resource] of Object.entries(resources)) {
      this.resources.set(path, resource);
      this.serial = Math.max(this.serial, Number(resource.id ?? 0));
    }
  }

  find(path: string): Json | undefined {
    return this.resources.get(path) ?? this.existing.get(path);
  }

  findOrAssume(path: string): Json | undefined {
    return this.find(path);
  }

  get(path: string): Json {
    const found = this.findOrAssume(path);
    if (!found) throw new Refusal(404, 'notFound', `The resource '${path}' was not found`);
    return found;
  }

  /** Every resource of a collection, with its path. */
  all(collection: string): [path: string, resource: Json][] {
    return [...this.existing, ...this.resources].filter(([path]) => collectionOf(path) === collection);
  }

  add(path: string, build: () => Json): Json {
    if (this.assumed.delete(path)) this.existing.delete(path);
    if (this.find(path)) throw new Refusal(409, 'alreadyExists', `The resource '${path}' already exists`);
    const resource = { ...build(), id: this.nextId() };
    this.resources.set(path, resource);
    return resource;
  }

  remove(path: string): void {
    this.get(path);
    const [user] = [...this.resources].find(([, { uses }]) => uses?.includes(path)) ?? [];
    if (user) {
      const message = `The resource '${path}' is already being used by '${user}'`;
      throw new Refusal(400, 'resourceInUseByAnotherResource', message);
    }
    this.removed.add(path);
    // A resource takes its IAM policy with it, so one made under the same name starts with none.
    for (const key of [path, `${path}/iam/policy`]) {
      this.resources.delete(key);
      this.existing.delete(key);
    }
  }

  /** An operation is done at once, unless it needs capacity and there is none. */
  startOperation(needsCapacity = false): Json {
    const name = `operation-${this.nextId()}`;
    if (needsCapacity) this.waiting.add(name);
    return this.operation(name);
  }

  operation(name: string): Json {
    return { name, status: this.waiting.has(name) && !this.hasCapacity ? 'RUNNING' : 'DONE' };
  }
}
