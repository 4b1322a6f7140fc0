import { durationSeconds } from '../../core/formats/duration';
import { ApiClient, type ApiVersion, type Transport } from '../api/client';
import { Listings } from '../api/listings';
import { type Clock, Patience } from '../api/patience';
import type { Values } from '../protocol/values';
import type { Kind } from '../resources/kind';
import { parentOf, pathOf, type Place, placeOf } from '../resources/place';
import type { Settings } from '../settings';

/** What lasts for one Terraform command. */
export interface Session {
  readonly settings: Settings;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly stateIdentity: string;
  readonly listings: Listings;
  /** The paths that a create has claimed, which the delete half of a create-before-destroy must spare. */
  readonly claimed: Set<string>;
}

export interface Notice {
  readonly summary: string;
  readonly detail: string;
}

/** What Terraform is to store and to say. */
export interface Outcome {
  readonly state: Values | null;
  readonly warning?: Notice;
  readonly error?: Notice;
}

export type Action = 'create' | 'update' | 'delete' | 'read';
const HOUR = 3600;

/** One action on one resource. */
export class Job {
  public readonly place: Place;
  public readonly path: string;
  public readonly version: ApiVersion;
  public readonly patience: Patience;
  public readonly api: ApiClient;

  constructor(
    public readonly session: Session,
    public readonly kind: Kind,
    public readonly values: Values,
    private readonly action: Action,
  ) {
    const { transport, clock, settings } = session;
    this.place = placeOf(values);
    this.path = pathOf(this.place, kind.collection);
    this.version = kind.version(values);
    this.patience = new Patience(clock, this.timeoutSeconds());
    const { version, patience, place } = this;
    this.api = new ApiClient({
      transport,
      maxRetries: settings.maxRetries,
      version,
      patience,
      project: place.project,
    });
  }

  /** Another action on the same resource, with that action's timeout. */
  public for(action: Action): Job {
    return new Job(this.session, this.kind, this.values, action);
  }

  public fetch(): Promise<Values | undefined> {
    return this.api.get(this.path);
  }

  /** The job's values with Google's state in them. */
  public withStatus(remote: Values): Values {
    const values = {
      ...this.values,
      ...this.kind.status(remote),
      id: this.path,
      create_time: remote.createTime,
    };
    return { ...values, pending: !this.kind.hasEnded(values) && !this.kind.isSettled(values) };
  }

  /** The same, and the workers' addresses. */
  public async withOutputs(remote: Values): Promise<Values> {
    return { ...this.withStatus(remote), ...(await this.kind.addresses(remote, () => this.nodesOfZone())) };
  }

  private nodesOfZone(): Promise<Map<string, Values>> {
    // For a create or update, an earlier listing would be too old.
    const listings = this.action === 'read' ? this.session.listings : new Listings();
    return listings.list(this.api, parentOf(this.place), 'nodes');
  }

  private timeoutSeconds(): number {
    const { timeouts, wait_until_active: waits } = this.values;
    // An update of a request is the rest of its create's wait.
    const typed =
      timeouts?.[this.action] ??
      (this.action === 'update' && !this.kind.changes ? timeouts?.create : undefined);
    if (typed === undefined || typed === null)
      return waits && ['create', 'update'].includes(this.action) ? 24 * HOUR : HOUR;
    const seconds = durationSeconds(typed);
    if (!seconds)
      throw new Error(`timeouts.${this.action} is "${typed}". Write it as 90m, 1h30m, 7d or 3600s.`);
    return seconds;
  }
}
