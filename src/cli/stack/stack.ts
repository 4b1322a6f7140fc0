/** A synthesized stack: its configuration, its state and its providers' settings. */
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { HELM_ALIAS_PREFIX } from '../../contract/helm-releases';
import { isBundled } from '../../contract/resource-types';
import { CONFIGURATION_FILE } from '../../contract/stack-folder';
import { keysOf } from '../../formats/objects';
import { snakeCase } from '../../formats/snake-case';
import { FileJournal } from '../../tpu-api/journal';
import { SETTING_FIELDS, type Settings, settingsOf } from '../../tpu-api/settings';
import { dataDirectory, stateIdentities } from '../../tpu-api/state-identity';
import { tell } from '../terminal';
import { entriesIn, type Entry } from './state';
import { Terraform } from './terraform';

export interface ResourceBlock {
  readonly project?: string;
  readonly provider?: string;
  readonly lifecycle?: { readonly prevent_destroy?: boolean; readonly [argument: string]: unknown };
  readonly provisioner?: Readonly<Record<string, { readonly when?: string }>>[];
  readonly [argument: string]: unknown;
}

type ProviderBlock = { readonly alias?: string } & Readonly<Record<string, unknown>>;

interface HelmBlock {
  readonly alias?: string;
  readonly kubernetes: Record<string, string>;
}

export interface Configuration {
  readonly terraform?: { readonly required_providers?: Readonly<Record<string, unknown>> };
  readonly variable?: Readonly<Record<string, { readonly default?: unknown }>>;
  readonly provider?: { readonly tpuapi?: ProviderBlock[]; readonly helm?: HelmBlock[] };
  readonly resource?: Record<string, Record<string, ResourceBlock>>;
  readonly import?: { readonly id: string }[];
  readonly [section: string]: unknown;
}

export const isReference = (value: unknown): boolean => JSON.stringify(value ?? '').includes('${');

export class Stack {
  /** Without links, as the provider sees it, since the owner label of a local state hashes it. */
  public readonly folder: string;
  public readonly name: string;
  public readonly terraform: Terraform;
  public readonly journal: FileJournal;
  /** As it was at the last `reload`. */
  public configuration: Configuration = {};
  /** Whether Terraform is to take the state's lock. It is not where this process holds that itself. */
  public readonly terraformLocks: boolean = true;
  private text = '';
  private readonly told = new Set<string>();

  /** `variables` are added to Terraform's environment. `synthesizedIn` is a folder with a newer configuration. */
  constructor(
    folder: string,
    private readonly variables: NodeJS.ProcessEnv = {},
    private readonly synthesizedIn?: string,
  ) {
    this.folder = realpathSync(folder);
    this.name = basename(this.folder);
    this.terraform = new Terraform(this.folder, variables);
    this.journal = new FileJournal(dataDirectory(this.folder, process.env));
    this.reload();
  }

  /** Returns whether the stack was synthesized differently since the last call. */
  public reload(): boolean {
    const path = join(this.synthesizedIn ?? this.folder, CONFIGURATION_FILE);
    const text = readFileSync(path, 'utf8');
    if (text === this.text) return false;
    try {
      this.configuration = JSON.parse(text);
    } catch {
      throw new Error(`${path} is not JSON. Run \`cdktf synth\`.`);
    }
    this.text = text;
    return true;
  }

  public get providers(): ProviderBlock[] {
    return this.configuration.provider?.tpuapi ?? [];
  }

  /** The helm providers through which the library reaches clusters. */
  public get clusterProviders(): HelmBlock[] {
    return (this.configuration.provider?.helm ?? []).filter(({ alias }) =>
      alias?.startsWith(HELM_ALIAS_PREFIX),
    );
  }

  /** The resources of the bundled provider, by address. */
  public get blocks(): Map<string, ResourceBlock> {
    const types = Object.entries(this.configuration.resource ?? {}).filter(([type]) => isBundled(type));
    return new Map(
      types.flatMap(([type, blocks]) =>
        Object.entries(blocks).map(([name, block]) => [`${type}.${name}`, block]),
      ),
    );
  }

  /** The provider's guesses at which state this is, the best first. */
  public get identities(): string[] {
    return stateIdentities(this.folder, process.env);
  }

  public get importIds(): string[] {
    return (this.configuration.import ?? []).map(({ id }) => id);
  }

  public async initialize(): Promise<void> {
    if (existsSync(dataDirectory(this.folder, process.env))) return;
    tell(`Running ${this.terraform.engine} init in ${this.folder}`);
    await this.terraform.read('init', '-input=false');
  }

  public async entries(): Promise<Entry[]> {
    return entriesIn(await this.state());
  }

  public state(): Promise<string> {
    return this.terraform.read('state pull');
  }

  /** The settings of the provider block with this alias. Only Terraform can tell what a reference comes to, so the environment stands in for one. */
  public settings(alias: string | undefined): Settings {
    const block = this.providers.find((each) => each.alias === alias) ?? {};
    const environment = { ...process.env, ...this.variables };
    const keys = keysOf(SETTING_FIELDS);
    const unknown = keys.filter((key) => isReference(block[snakeCase(key)]));
    if (unknown.includes('endpoint') && !environment.TPUAPI_ENDPOINT)
      throw new Error(`The endpoint of stack ${this.name} is a reference. Set TPUAPI_ENDPOINT to its value.`);
    for (const key of unknown.filter((each) => !['project', 'zone'].includes(each) && !this.told.has(each))) {
      this.told.add(key);
      tell(`The ${key} of stack ${this.name} is a reference, so the environment's is used.`);
    }
    const given = keys.filter((key) => !unknown.includes(key)).map((key) => [key, block[snakeCase(key)]]);
    const settings = settingsOf(Object.fromEntries(given), environment);
    const { credentials } = settings;
    const isRelativePath = credentials !== undefined && !/^[{~]/.test(credentials);
    return isRelativePath ? { ...settings, credentials: resolve(this.folder, credentials) } : settings;
  }
}
