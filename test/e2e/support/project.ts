import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, LocalBackend, TerraformStack } from 'cdktf';
import { ProviderVersions, TpuApiProvider } from 'cdktf-google-tpu';
import { TpuEmulator } from 'cdktf-google-tpu/testing';
import { ROOT } from '../../../scripts/support/root';
import { Sandbox } from '../../../scripts/support/sandbox';
import {
  binary,
  binDirectory,
  offerProvider,
  type Provider,
  providersFor,
} from '../../../scripts/support/tools';

export const PROJECT = 'my-project';
export const ZONE = 'us-east5-a';
export const PARENT = `projects/${PROJECT}/locations/${ZONE}`;
export const ENGINES = ['terraform', 'tofu'] as const;

/** For slow tests of what does not depend on the engine. `ALL_ENGINES` repeats them under OpenTofu. */
export const USUAL_ENGINES = ENGINES.slice(0, process.env.ALL_ENGINES ? undefined : 1);

const QUIET = ['-no-color', '-input=false'];

/** A user's project: one stack, its state, and real Terraform to run it. */
export class Project {
  readonly folder;
  readonly cwd;
  readonly statePath;
  env = {};
  backend = (stack): unknown => new LocalBackend(stack, { path: this.statePath });
  private providers = '';

  constructor(
    readonly sandbox: Sandbox,
    readonly emulator: TpuEmulator,
    readonly engine: (typeof ENGINES)[number] = 'terraform',
  ) {
    // The command finds OpenTofu by its name.
    if (!sandbox.env.PATH!.includes(binDirectory(engine)))
      sandbox.env.PATH += delimiter + binDirectory(engine);
    this.folder = sandbox.folder();
    this.cwd = join(this.folder, 'stacks/app');
    this.statePath = join(this.folder, 'terraform.tfstate');
  }

  /** Synthesizes a stack that has a TpuApiProvider on the emulator. */
  write(build, provider = {}) {
    return this.writeBare((stack) => {
      new TpuApiProvider(stack, 'provider', {
        project: PROJECT,
        zone: ZONE,
        endpoint: this.emulator.endpoint,
        ...provider,
      });
      build(stack);
    });
  }

  async writeBare(build, Stack = TerraformStack) {
    const app = new App({ outdir: this.folder });
    const stack = new Stack(app, 'app');
    this.backend(stack);
    build(stack);
    app.synth();
    const providers = JSON.stringify(this.json.terraform);
    if (providers !== this.providers) await this.run('init', '-upgrade');
    this.providers = providers;
  }

  get json() {
    return JSON.parse(readFileSync(join(this.cwd, 'cdk.tf.json'), 'utf8'));
  }

  get state() {
    return JSON.parse(readFileSync(this.statePath, 'utf8') || '{"resources":[]}');
  }

  /** The instances in state, of every resource. */
  get instances() {
    return this.state.resources.flatMap(({ type, name, instances }) =>
      instances.map((each) => ({ address: `${type}.${name}`, ...each })),
    );
  }

  output(name) {
    return this.state.outputs[name]?.value;
  }

  start(command, ...flags) {
    if (command === 'init')
      for (const tool of providersFor(this.json.terraform?.required_providers))
        offerProvider(this.sandbox.home, tool);
    const approve = ['apply', 'destroy'].includes(command) ? ['-auto-approve'] : [];
    const quiet = ['show', 'validate'].includes(command) ? ['-no-color'] : QUIET;
    return this.sandbox.start(binary(this.engine), [command, ...quiet, ...approve, ...flags], {
      cwd: this.cwd,
      env: this.env,
      detached: true,
    });
  }

  /** What a command that must succeed prints, with Terraform's line wrapping undone. */
  async run(command, ...flags) {
    const { status, output } = await this.start(command, ...flags).finished;
    if (status !== 0)
      throw new Error(`${command} ended with ${status}:\n${/Error:[^]*/.exec(output) ?? output}`);
    return unwrapped(output);
  }

  /** The same for a command that must fail. */
  async fail(command, ...flags) {
    const { status, output } = await this.start(command, ...flags).finished;
    if (status !== 1) throw new Error(`${command} should have failed, but ended with ${status}:\n${output}`);
    return unwrapped(output);
  }

  /** Runs the real cdktf CLI on what was written. It throws if the command fails. */
  async cdktf(command) {
    const settings = {
      language: 'typescript',
      app: 'true',
      output: this.folder,
      projectId: 'test',
      sendCrashReports: false,
    };
    const cwd = this.sandbox.folder();
    writeFileSync(join(cwd, 'cdktf.json'), JSON.stringify(settings));
    const { status, output } = await this.sandbox.start(
      join(ROOT, 'node_modules/.bin/cdktf'),
      [command, '--auto-approve', '--no-color', '--skip-synth'],
      { cwd, env: { ...this.env, CDKTF_SKIP_PROVIDER_LOCK: 'true' } },
    ).finished;
    if (status !== 0)
      throw new Error(`cdktf ${command} ended with ${status}:\n${/Error:[^]*/.exec(output) ?? output}`);
    return output;
  }

  /** Presses Ctrl-C in an apply once the condition holds, and returns what the apply printed. */
  async interrupt(condition) {
    const { child, finished } = this.start('apply');
    await until(condition);
    child.kill('SIGINT');
    const { status, output } = await finished;
    expect(status).toBe(1);
    return unwrapped(output);
  }

  /** Signals an apply's whole process group once the condition holds, as systemd, `timeout` or a CI runner would. */
  async signalGroup(signal, condition, ...flags) {
    const { child, finished } = this.start('apply', ...flags);
    await until(condition);
    process.kill(-child.pid!, signal);
    return unwrapped((await finished).output);
  }

  async plan() {
    const text = await this.run('plan', '-out=plan');
    const json = JSON.parse((await this.start('show', '-json', 'plan').finished).stdout);
    const all = json.resource_changes ?? [];
    const changed = all.filter(({ change }) => change.actions[0] !== 'no-op');
    return {
      text,
      json,
      actions: Object.fromEntries(
        changed.map(({ address, change }) => [address, change.actions.join(' then ')]),
      ),
      after: Object.fromEntries(all.map(({ address, change }) => [address, change.after])),
    };
  }

  async expectNoChange() {
    expect(await this.run('plan', '-detailed-exitcode')).toContain('No changes');
  }

  async expectDestroyToNothing() {
    await this.run('destroy');
    expect([this.emulator.queuedResources, this.emulator.nodes, this.instances]).toEqual([[], [], []]);
  }

  calls(method) {
    return this.emulator.calls.filter((call) => call.method === method && call.url.includes('/locations/'));
  }
}

export const unwrapped = (text) => text.replace(/\s+/g, ' ');

/** Gives each test of a file an emulator, and a way to make projects on it. `providers` are for what cdktf runs by itself. */
export const useProjects = (...providers: Provider[]) =>
  projectsAround({ before: beforeEach, after: afterEach }, providers);

export function projectsAround({ before, after }, providers: Provider[]) {
  const world = {} as {
    sandbox: Sandbox;
    emulator: TpuEmulator;
    project: Project;
    another(engine?): Project;
    /** Starts over with an emulator that has these options. */
    restart(options): Promise<void>;
  };
  beforeAll(async () => {
    world.sandbox = await Sandbox.open();
    for (const tool of providers) offerProvider(world.sandbox.home, tool);
  });
  const start = async (options = {}) => {
    world.emulator = await TpuEmulator.start({ pageSize: 3, ...options });
    world.project = world.another();
  };
  world.another = (engine) => new Project(world.sandbox, world.emulator, engine);
  world.restart = (options) => world.emulator.stop().then(() => start(options));
  before(() => start());
  after(() => world.emulator.stop());
  afterAll(() => world.sandbox.close());
  return world;
}

export function googleProvider(stack, version, props = {}) {
  ProviderVersions.google(stack, version);
  return new GoogleProvider(stack, 'google', { project: PROJECT, zone: ZONE, ...props });
}

export async function until(condition) {
  for (let tries = 0; tries < 2400; tries++) {
    if (await condition()) return;
    await sleep(25);
  }
  throw new Error(`It never came true that ${condition}`);
}
