import { withoutInstanceKey } from '../../formats/resource-paths';
import type { AttemptRecord } from '../../tpu-api/attempt-record';
import type { Transport } from '../../tpu-api/connection';
import type { Clock } from '../../tpu-api/deadline';
import type { Journal } from '../../tpu-api/journal';
import { Listings } from '../../tpu-api/listings';
import type { Settings } from '../../tpu-api/settings';
import { ZoneVerdicts } from './hunt/zone-verdicts';
import { Leftovers } from './leftovers';
import { NameLedger } from './name-ledger';

/** What can be told of the Terraform command that started the provider. */
export interface Invocation {
  /** Guesses at which state it works on, the best first. */
  readonly stateIdentities: readonly string[];
  readonly isDestroy: boolean;
  /** Under `keep`, the `id` of each entry to restore. */
  readonly restores?: ReadonlySet<string>;
  readonly journal: Journal;
}

/** What the provider needs from its process. A test gives it a simulated cloud and clock. */
export interface Environment {
  readonly clock: Clock;
  readonly variables: NodeJS.ProcessEnv;
  invocation(): Invocation;
  transport(settings: Settings): Transport;
  /** Shows a line to whoever watches the deploy. */
  report(line: string): void;
  /** For each TPU's address that Terraform will create before it destroys, the address that asks for that. */
  createBeforeDestroy(): ReadonlyMap<string, string>;
}

interface ProviderBlock {
  readonly settings: Settings;
  /** The settings that come from resources which do not exist yet. */
  readonly unknown: readonly string[];
  readonly defaultLabels?: Record<string, string>;
}

/** What a create takes from the provider block. */
export interface Defaults {
  readonly zone?: string;
  readonly labels?: Record<string, string>;
}

/** What lasts for one plan or one apply. */
export class Session {
  public static async open(environment: Environment, provider: ProviderBlock): Promise<Session> {
    const invocation = environment.invocation();
    return new Session(environment, provider, invocation, await Leftovers.of(invocation));
  }

  public readonly transport: Transport;
  public readonly listings = new Listings();
  public readonly names: NameLedger;
  public readonly verdicts: ZoneVerdicts;
  /** The labels of the TPUs that a create took over. No other entry may delete them. */
  public readonly adopted = new Set<string | undefined>();
  private readonly answers = new Map<string, Promise<unknown>>();

  private constructor(
    public readonly environment: Environment,
    public readonly provider: ProviderBlock,
    public readonly invocation: Invocation,
    public readonly leftovers: Leftovers,
  ) {
    this.transport = environment.transport(provider.settings);
    this.names = new NameLedger(() => environment.createBeforeDestroy());
    this.verdicts = new ZoneVerdicts(environment.clock);
  }

  public get defaults(): Defaults {
    return { zone: this.provider.settings.zone, labels: this.provider.defaultLabels };
  }

  /** Asks Google once for what every member of a fleet wants to know. */
  public once<T>(question: string, ask: () => Promise<T>): Promise<T> {
    if (!this.answers.has(question)) this.answers.set(question, ask());
    return this.answers.get(question) as Promise<T>;
  }

  public createsBeforeDestroying(ownerKey = ''): boolean {
    return this.environment.createBeforeDestroy().has(withoutInstanceKey(ownerKey));
  }
}

export interface Notice {
  readonly summary: string;
  readonly detail: string;
}

/** What Terraform is to store and to say. Without a state, the resource does not exist. */
export interface Outcome<M> {
  readonly state?: M;
  readonly warnings?: Notice[];
  readonly error?: Notice;
}

/** What the plan of a replacement tells its delete. */
export interface Succession {
  /** The successor's. */
  readonly ownerKey?: string;
  /** The other requests of an unfinished hunt that the successor can use, and that are therefore not deleted. */
  readonly handsOver?: AttemptRecord[];
  /** With `allowReplacement: false` the plan passed only because nothing was granted. */
  readonly sparesGrant?: boolean;
}

/** What Terraform keeps for the provider beside an entry, and shows to nobody. */
export interface PrivateData {
  /** It is in the label of every TPU that this entry asks for, and no other entry knows it. */
  readonly huntId?: string;
  /** As they were at the last deploy, for `keep`. */
  readonly defaults?: Defaults;
  /** From an import or move until the first apply: the attributes are Google's and not the code's. */
  readonly observed?: boolean;
  /** It had ended before it was imported, so only an explicit `replaceWhenEnded` brings it back. */
  readonly importedEnded?: boolean;
  /** It was read while its stack used `create_before_destroy` on a TPU, so Terraform may hold it as a deposed object. */
  readonly mayBeDeposed?: boolean;
  /** `keep` left it pending, and so may go on with it. */
  readonly begunByKeep?: boolean;
  /** Only in a plan. */
  readonly succession?: Succession;
}
