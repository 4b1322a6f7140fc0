/** A stack's resources, each with the login and the project that its provider gives it. */
import { resolve } from 'node:path';
import { keysOf, mapValues } from '../../formats/objects';
import { snakeCase } from '../../formats/snake-case';
import { SETTING_FIELDS, settingsOf } from '../../tpu-api/settings';
import { Google } from '../google/google';
import { isReference, type Stack } from '../stack/stack';
import { stops } from './finding';
import { Blocked, Doubt } from './inquiry';

/** Arguments under Terraform's names. Any of them may be a reference. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- they are those of any resource of any provider
export type Block = Readonly<Record<string, any>>;

export interface Resource {
  /** That of a data source starts with `data.`. */
  readonly type: string;
  readonly address: string;
  readonly block: Block;
  /** A doubt where the login or the project is a reference. */
  readonly google: Google | Doubt;
  /** The zone of its provider. */
  readonly defaultZone?: string;
}

const PROVIDERS = ['tpuapi', 'google', 'google-beta'];
const WHOLE_REFERENCE = /^\$\{([\w.-]+)\}$/;
const PROJECT_OF_RESOURCE = /^\$\{(google_\w+)\.([\w-]+)\.project\}$/;
const PROJECT_LOOKUP = /^\$\{data\.google_project\.([\w-]+)\.project_id\}$/;
/** The arguments of a provider without whose values it cannot be told whom it calls, or as whom. */
const LOGIN = [
  'credentials',
  'access_token',
  'impersonate_service_account',
  'impersonate_service_account_delegates',
  'billing_project',
  'user_project_override',
  'scopes',
  'endpoint',
];

/** The doubt that a reference leaves. `what` is, for example, `zone of tpuapi_node.dev`. */
export function referenceIn(what: string, value: unknown): Doubt {
  const variable = /\bvar\.([\w-]+)/.exec(JSON.stringify(value))?.[1];
  const advice =
    variable && !process.env[`TF_VAR_${variable}`] ? ` Set TF_VAR_${variable} to have it checked.` : '';
  return new Doubt(`The ${what} is a Terraform reference.${advice}`);
}

export class Resources {
  /** Those of Google's providers and the bundled one. */
  public readonly all: Resource[];
  private readonly byAddress: Map<string, Resource>;
  private readonly buckets: Resource[];
  private readonly logins = new Map<string, Google>();

  constructor(private readonly stack: Stack) {
    this.all = [...this.blocksIn('resource', ''), ...this.blocksIn('data', 'data.')].flatMap(
      ({ type, address, block }) => {
        const [name, alias] = (block.provider ?? type.replace(/^data\.|_.*/g, '')).split('.');
        if (!PROVIDERS.includes(name)) return [];
        const provider = this.provider(name, alias);
        const google = this.googleFor(provider, this.projectOf(block), `the ${name} provider`, address);
        return {
          type,
          address,
          block,
          google,
          defaultZone: provider.zone ?? settingsOf({}, process.env).zone,
        };
      },
    );
    this.byAddress = new Map(this.all.map((each) => [each.address, each]));
    this.buckets = this.all.filter(({ type }) => type === 'google_storage_bucket');
  }

  /** The bucket that this stack creates under a name. */
  public bucketNamed(name: string): Resource | undefined {
    return this.buckets.find(({ block }) => block.name === name);
  }

  /** The resource of this stack that a value refers to. */
  public behind(value: unknown): Resource | undefined {
    const address = /^\$\{((?:data\.)?\w+\.[\w-]+)[.[]/.exec(String(value))?.[1];
    return address ? this.byAddress.get(address) : undefined;
  }

  /** The name that a value is, or that of the resource which it refers to. */
  public nameOf(value: string): string {
    return this.behind(value)?.block.name ?? value;
  }

  /** With the variables that the environment sets, and the locals, in place. A default is not taken, since `--var` may overrule it. */
  public filledIn<T>(value: T): T {
    if (Array.isArray(value)) return value.map((each) => this.filledIn(each)) as T;
    if (typeof value === 'object' && value)
      return mapValues(value as Block, (each) => this.filledIn(each)) as T;
    if (typeof value !== 'string') return value;
    const [kind, name] = WHOLE_REFERENCE.exec(value)?.[1].split('.') ?? [];
    const local = kind === 'local' && (this.stack.configuration.locals as Block | undefined)?.[name];
    if (typeof local === 'string' && local !== value) return this.filledIn(local) as T;
    const filled = value.replace(
      /(\$\{|(?<=\brange\(0, ))var\.([\w-]+)(\}?)/g,
      (whole, open, variable, close) => {
        const given = process.env[`TF_VAR_${variable}`]?.trim();
        return given && /^[^[{]/.test(given) && Boolean(open) === Boolean(close) ? given : whole;
      },
    );
    return (filled !== value && /^(true|false)$/.test(filled) ? filled === 'true' : filled) as T;
  }

  /** The login of a block that is no provider's, such as a backend. It is in no project. */
  public loginOf(block: Block, owner: string): Google | Doubt {
    return this.googleFor(block, '-', owner, owner);
  }

  private blocksIn(section: string, prefix: string): Pick<Resource, 'type' | 'address' | 'block'>[] {
    return Object.entries(
      (this.stack.configuration[section] ?? {}) as Record<string, Record<string, Block>>,
    ).flatMap(([type, blocks]) =>
      Object.entries(blocks).map(([name, block]) => ({
        type: prefix + type,
        address: `${prefix}${type}.${name}`,
        block: this.filledIn(block),
      })),
    );
  }

  /** A block may take its project from another of the same provider, which may in turn leave it to that provider. */
  private projectOf({ project, provider }: Block, followed: string[] = []): string | undefined {
    const [, type, name] = PROJECT_OF_RESOURCE.exec(project) ?? [];
    const [, lookup] = PROJECT_LOOKUP.exec(project) ?? [];
    const { resource, data } = this.stack.configuration as Block;
    const other: Block | undefined = resource?.[type]?.[name] ?? data?.google_project?.[lookup];
    if (!other || other.provider !== provider || followed.includes(project)) return project;
    const own = this.filledIn(lookup ? other.project_id : other.project);
    return this.projectOf({ project: own, provider }, [...followed, project]);
  }

  private provider(name: string, alias?: string): Block {
    const blocks: Block[] = (this.stack.configuration.provider as Block | undefined)?.[name] ?? [];
    return this.filledIn(blocks.find((each) => each.alias === alias) ?? {});
  }

  private googleFor(
    provider: Block,
    ownProject: string | undefined,
    owner: string,
    address: string,
  ): Google | Doubt {
    // An emulator that only the TpuApiProvider names keeps every other call from Google too.
    const block: Block = {
      endpoint: this.filledIn(this.stack.providers.find(({ endpoint }) => endpoint)?.endpoint),
      ...provider,
    };
    const endpoints = Object.keys(block).filter((key) => key.endsWith('_custom_endpoint'));
    const unknown = [...LOGIN, ...endpoints].find((key) => isReference(block[key]));
    if (unknown) return referenceIn(`${unknown} argument of ${owner}`, block[unknown]);
    if (block.external_credentials || block.universe_domain)
      return new Doubt(
        `Only Terraform can log in with the external_credentials or the universe_domain of ${owner}.`,
      );

    const variables = Object.fromEntries(endpoints.map((key) => [`GOOGLE_${key.toUpperCase()}`, block[key]]));
    const environment = { ...process.env, ...variables };
    const given = Object.fromEntries(keysOf(SETTING_FIELDS).map((key) => [key, block[snakeCase(key)]]));
    const { credentials, ...settings } = settingsOf(
      { ...given, project: ownProject ?? block.project, zone: undefined },
      environment,
    );
    const { project } = settings;
    if (isReference(project))
      return referenceIn(`project of ${project === block.project ? owner : address}`, project);
    if (!project) {
      const fault = stops(
        'project',
        `No project is set for ${owner}.`,
        'Give the provider a project, or set GOOGLE_PROJECT.',
      );
      throw new Blocked(fault, 'Not without a project.');
    }
    const isPath = credentials !== undefined && !/^[{~]/.test(credentials);
    const login = {
      ...settings,
      credentials: isPath ? resolve(this.stack.folder, credentials) : credentials,
    };
    const key = JSON.stringify([login, variables]);
    if (!this.logins.has(key)) this.logins.set(key, new Google(login, project, undefined, environment));
    return this.logins.get(key)!;
  }
}
