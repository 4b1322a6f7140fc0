/**
 * The pinned programs of the end-to-end tests and the benchmark: from conda-forge, and else from Go's and Python's
 * packages, or the system's. Each is installed when its path is first asked for.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { shortHash } from '../../src/formats/slug';
import { versionRange } from '../../src/formats/version-range';
import { fillOnce } from './once';
import { ROOT } from './root';

const PINS = {
  terraform: 'terraform=1.15.5',
  tofu: 'opentofu=1.11.5',
  google6: 'terraform-provider-google=6.49.2',
  google7: 'terraform-provider-google=7.33.0',
  helm: 'terraform-provider-helm=3.1.1',
  kubernetes: 'kubernetes-server=1.34.3',
  kubectl: 'kubernetes-client=1.34.3',
  etcd: 'etcd=3.4.16',
  shellcheck: 'shellcheck=0.11.0',
  gcloud: 'google-cloud-sdk=588.0.0',
  node: 'nodejs=22',
};
export type Tool = keyof typeof PINS;

export const CACHE = process.env.TPU_TOOLS_DIR ?? join(homedir(), '.cache/cdktf-google-tpu');

/** A test process is in a sandbox, which would keep an installer from its packages. */
const run = (command: string, args: string[], env = {}, cwd?: string): string =>
  execFileSync(command, args, {
    cwd,
    encoding: 'utf8',
    env: { ...JSON.parse(process.env.OUTSIDE_ENV ?? JSON.stringify(process.env)), ...env },
  });

function installed(pin: string, install: (folder: string) => void): string {
  const folder = join(CACHE, basename(pin).replace(/@v|==?/, '-'));
  return fillOnce(folder, () => {
    process.stderr.write(`Installing ${pin}\n`);
    install(folder);
  });
}

// gcloud has 17,000 Python files, and compiles the few that it uses by itself.
const CONDA_FLAGS = ['--quiet', '--yes', '--no-pyc', '--override-channels', '--channel', 'conda-forge'];
const prefixOf = (tool: Tool): string =>
  installed(PINS[tool], (prefix) =>
    run('micromamba', ['create', ...CONDA_FLAGS, '--prefix', prefix, PINS[tool]]),
  );

export const binDirectory = (tool: Tool): string => join(prefixOf(tool), 'bin');
export const binary = (tool: Tool): string => join(binDirectory(tool), tool);

const FAKE_GCS = 'github.com/fsouza/fake-gcs-server@v1.56.1';
/** At the versions that the library installs. */
const CONTROLLERS = {
  jobset: { module: 'sigs.k8s.io/jobset@v0.10.1', main: '.', crds: 'config/components/crd' },
  kueue: { module: 'sigs.k8s.io/kueue@v0.17.8', main: './cmd/kueue', crds: 'config/components/crd' },
  lws: { module: 'sigs.k8s.io/lws@v0.10.0', main: './cmd', crds: 'config/crd' },
};
export type Controller = keyof typeof CONTROLLERS;
const AUTOSCALER = 'k8s.io/autoscaler/cluster-autoscaler/apis';
// From 0.12.12 Orbax can do without the grant that the test is for.
const TRAINER = [
  'orbax-checkpoint==0.12.8',
  'jax==0.10.2',
  'gcsfs==2026.12.0',
  'google-cloud-storage==3.18.2',
];

const PYTEST = 'pytest==8.4.2';

const PROVISIONING_DEFINITION = 'autoscaling.x-k8s.io_provisioningrequests.yaml';

// This halves the time of a build. With the same settings for all, they share what they have in common.
const UNOPTIMIZED = ['-gcflags=all=-N -l -dwarf=false', '-ldflags=-s -w'];
// The compiler spends a sixth of its time collecting garbage.
const GO_ENV = { CGO_ENABLED: '0', GOGC: '400' };

export const fakeGcsServer = (): string =>
  join(
    installed(FAKE_GCS, (GOBIN) => run('go', ['install', ...UNOPTIMIZED, FAKE_GCS], { GOBIN, ...GO_ENV })),
    'fake-gcs-server',
  );

/** A Go module's source, which Go keeps in its own cache. */
const moduleFolder = (module: string, cwd?: string): string =>
  JSON.parse(run('go', ['mod', 'download', '-json', module], {}, cwd)).Dir;

const copyWritable = (from: string, to: string): string => run('cp', ['-R', '--no-preserve=mode', from, to]);

/** A folder with the controller's `chart` and its `definitions`. */
export function controllerFiles(name: Controller): string {
  const { module, crds } = CONTROLLERS[name];
  return installed(`${module}-files`, (into) => {
    const source = moduleFolder(module);
    mkdirSync(into, { recursive: true });
    copyWritable(join(source, 'charts', name), join(into, 'chart'));
    copyWritable(join(source, crds, 'bases'), join(into, 'definitions'));
    // GKE has this kind by itself.
    if (name === 'kueue')
      copyWritable(join(moduleFolder(AUTOSCALER, source), 'config/crd', PROVISIONING_DEFINITION), into);
  });
}

export const jobSetDefinition = (): string =>
  join(controllerFiles('jobset'), 'definitions/jobset.x-k8s.io_jobsets.yaml');
export const provisioningDefinition = (): string => join(controllerFiles('kueue'), PROVISIONING_DEFINITION);

/** The kinds that GKE has by itself for serving, by the module that defines them. */
const GKE_DEFINITIONS = {
  'sigs.k8s.io/gateway-api@v1.3.0': ['gateways', 'httproutes'].map(
    (plural) => `config/crd/standard/gateway.networking.k8s.io_${plural}.yaml`,
  ),
  'github.com/GoogleCloudPlatform/gke-gateway-api@v1.3.0': ['healthcheckpolicies', 'gcpbackendpolicies'].map(
    (plural) => `config/crd/networking.gke.io_${plural}.yaml`,
  ),
  'github.com/GoogleCloudPlatform/prometheus-engine@v0.19.4': [
    'charts/operator/crds/monitoring.googleapis.com_podmonitorings.yaml',
  ],
};

export const gkeDefinitions = (): string[] =>
  Object.entries(GKE_DEFINITIONS).flatMap(([module, paths]) => {
    const folder = installed(`${module}-files`, (into) => {
      mkdirSync(into, { recursive: true });
      for (const path of paths) copyWritable(join(moduleFolder(module), path), into);
    });
    return paths.map((path) => join(folder, basename(path)));
  });

export function controllerBinary(name: Controller): string {
  const { module, main } = CONTROLLERS[name];
  const folder = installed(`${module}-binary`, (into) =>
    run(
      'go',
      ['build', '-mod=readonly', ...UNOPTIMIZED, '-o', join(into, name), main],
      GO_ENV,
      moduleFolder(module),
    ),
  );
  return join(folder, name);
}

/**
 * conda-forge's Prometheus lacks promtool, and Go takes minutes to build it. So it is unpacked from the package of
 * Debian or Ubuntu, at the version that they have, which needs no root.
 */
export function promtool(): string {
  const folder = installed('promtool', (into) => {
    const apt = join(into, 'apt');
    mkdirSync(join(apt, 'partial'), { recursive: true });
    const options = ['-qq', '-o', `Dir::State::lists=${apt}`, '-o', `Dir::Cache=${apt}`];
    run('apt-get', [...options, 'update']);
    // Newer releases have split it from the server's package.
    const name = run('apt-cache', [...options, 'pkgnames', 'promtool']).trim() ? 'promtool' : 'prometheus';
    run('apt-get', [...options, 'download', name], {}, apt);
    run('dpkg-deb', ['--extract', readdirSync(apt).find((file) => file.endsWith('.deb'))!, into], {}, apt);
    rmSync(apt, { recursive: true });
  });
  return join(folder, 'usr/bin/promtool');
}

function environmentWith(packages: string[]): string {
  return installed(packages[0], (into) => {
    run('python3', ['-m', 'venv', into]);
    run(join(into, 'bin/python'), ['-m', 'pip', 'install', '--quiet', '--no-compile', ...packages]);
  });
}

/** A Python that has JAX and Orbax. It takes Python 3.11 or later. */
export const trainerPython = (): string => join(environmentWith(TRAINER), 'bin/python');

export const pytest = (): string => join(environmentWith([PYTEST]), 'bin/pytest');

/** The wheels that the example's hosts install, but for libtpu, which a CPU has no use for. */
export function runWheels(): string {
  const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
  const requirements = read('examples/training-run/requirements.txt').replace('[tpu]', '').trim().split('\n');
  const uv = /^UV = "(.*)"/m.exec(read('src/agent/preparation.py'))![1];
  const wanted = [...requirements, uv, 'requests', 'pip', 'setuptools', 'wheel'];
  return installed(`wheels-${shortHash(wanted.join())}`, (into) =>
    run('python3', ['-m', 'pip', 'download', '--quiet', '--dest', into, ...wanted]),
  );
}

export const ALL_CONTROLLERS = Object.keys(CONTROLLERS) as Controller[];

/** All but the controllers' binaries, which take minutes to build. */
export function installTools(): void {
  (Object.keys(PINS) as Tool[]).forEach(prefixOf);
  ALL_CONTROLLERS.forEach(controllerFiles);
  [trainerPython, fakeGcsServer, runWheels, pytest, promtool, gkeDefinitions].forEach((install) => install());
}

export const PLATFORM = `${process.platform}_${process.arch.replace('x64', 'amd64')}`;

const PROVIDERS = ['google6', 'google7', 'helm'] as const;
export type Provider = (typeof PROVIDERS)[number];
const sourceOf = (tool: Provider): string => `hashicorp/${tool.replace(/\d$/, '')}`;

export function providerBinary(tool: Provider): { version: string; path: string } {
  const version = PINS[tool].split('=')[1];
  const folder = join(prefixOf(tool), 'plugins/registry.terraform.io', sourceOf(tool), version, PLATFORM);
  return {
    version,
    path: join(
      folder,
      readdirSync(folder).find((file) => file.startsWith('terraform-provider-'))!,
    ),
  };
}

/** Puts a provider where Terraform and OpenTofu look without being configured, so that the bundled one is still found. */
export function offerProvider(home: string, tool: Provider): void {
  const { version, path: source } = providerBinary(tool);
  for (const registry of ['registry.terraform.io', 'registry.opentofu.org']) {
    const folder = join(home, '.terraform.d/plugins', registry, sourceOf(tool), version, PLATFORM);
    if (existsSync(folder)) continue;
    mkdirSync(folder, { recursive: true });
    symlinkSync(source, join(folder, sourceOf(tool).replace('hashicorp/', 'terraform-provider-')));
  }
}

/** The pinned providers that a stack's `required_providers` admit. */
export function providersFor(required: Record<string, { readonly version?: string }> = {}): Provider[] {
  return PROVIDERS.filter((tool) => {
    const constraint = required[basename(sourceOf(tool))];
    const range = constraint && versionRange(constraint.version ?? '>= 0');
    const pinned = versionRange(PINS[tool].split('=')[1])!.from;
    return range && range.from <= pinned && pinned < range.below;
  });
}
