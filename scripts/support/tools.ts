/** The pinned programs of the end-to-end tests and the benchmark: from conda-forge, and else from Go's and Python's packages. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

const PINS = {
  terraform: 'terraform=1.15.5',
  tofu: 'opentofu=1.11.5',
  google6: 'terraform-provider-google=6.49.2',
  google7: 'terraform-provider-google=7.33.0',
  helm: 'terraform-provider-helm=3.1.1',
  kubernetes: 'kubernetes-server=1.34.3',
  etcd: 'etcd=3.4.16',
  shellcheck: 'shellcheck=0.11.0',
  gcloud: 'google-cloud-sdk=588.0.0',
  node: 'nodejs=22',
};
export type Tool = keyof typeof PINS;

export const CACHE = process.env.TPU_TOOLS_DIR ?? join(homedir(), '.cache/cdktf-google-tpu');
const prefixOf = (tool: Tool): string => join(CACHE, PINS[tool].replace('=', '-'));

export const binDirectory = (tool: Tool): string => join(prefixOf(tool), 'bin');
export const binary = (tool: Tool): string => join(binDirectory(tool), tool);

const run = (command: string, args: string[], env = {}): void =>
  void execFileSync(command, args, { stdio: 'inherit', env: { ...process.env, ...env } });

/** Fills a folder once. One that an interrupted run left half full is filled again. */
function installOnce(prefix: string, install: () => void): void {
  const receipt = join(prefix, 'installed');
  if (existsSync(receipt)) return;
  rmSync(prefix, { recursive: true, force: true });
  console.log(`Installing ${prefix}`);
  install();
  writeFileSync(receipt, '');
}

export function installTools(tools = Object.keys(PINS) as Tool[]): void {
  const flags = ['--quiet', '--yes', '--override-channels', '--channel', 'conda-forge'];
  for (const tool of tools)
    installOnce(prefixOf(tool), () =>
      run('micromamba', ['create', ...flags, '--prefix', prefixOf(tool), PINS[tool]]),
    );
}

const FAKE_GCS = 'github.com/fsouza/fake-gcs-server@v1.56.1';
const JOBSET = 'sigs.k8s.io/jobset@v0.10.1';
// From 0.12.12 Orbax can do without the grant that the test is for.
const TRAINER = [
  'orbax-checkpoint==0.12.8',
  'jax==0.10.2',
  'gcsfs==2026.12.0',
  'google-cloud-storage==3.18.2',
];

const folderOf = (pin: string): string => join(CACHE, basename(pin).replace(/@v|==/, '-'));

export const FAKE_GCS_SERVER = join(folderOf(FAKE_GCS), 'fake-gcs-server');
export const JOBSET_DEFINITION = join(folderOf(JOBSET), 'jobset.x-k8s.io_jobsets.yaml');
/** A Python that has JAX and Orbax. */
export const TRAINER_PYTHON = join(folderOf(TRAINER[0]), 'bin/python');

/** What conda-forge lacks. It takes Go, and Python 3.11 or later. */
export function installPackages(): void {
  installOnce(folderOf(JOBSET), () => {
    const { Dir } = JSON.parse(
      execFileSync('go', ['mod', 'download', '-json', JOBSET], { encoding: 'utf8' }),
    );
    cpSync(join(Dir, 'config/components/crd/bases', basename(JOBSET_DEFINITION)), JOBSET_DEFINITION);
  });
  installOnce(folderOf(TRAINER[0]), () => {
    run('python3', ['-m', 'venv', folderOf(TRAINER[0])]);
    run(TRAINER_PYTHON, ['-m', 'pip', 'install', '--quiet', '--no-compile', ...TRAINER]);
  });
  installOnce(folderOf(FAKE_GCS), () => run('go', ['install', FAKE_GCS], { GOBIN: folderOf(FAKE_GCS) }));
}

export const PLATFORM = `${process.platform}_${process.arch.replace('x64', 'amd64')}`;

type Provider = 'google6' | 'google7' | 'helm';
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
    mkdirSync(folder, { recursive: true });
    symlinkSync(source, join(folder, sourceOf(tool).replace('hashicorp/', 'terraform-provider-')));
  }
}

export function offerGoogleProviders(home: string, tools: Provider[] = ['google6', 'google7']): void {
  for (const tool of tools) offerProvider(home, tool);
}
