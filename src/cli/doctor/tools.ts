/** The programs that a deploy of the stack starts. */
import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { versionRange } from '../../formats/version-range';
import type { Stack } from '../stack/stack';
import { couldNotTell, type Finding, ok, stops } from './finding';
import { type Block } from './resources';

const OLDEST_NODE = '20.9';
const TIMEOUT_MS = 30_000;
const DOWNLOADS = {
  Terraform: 'https://developer.hashicorp.com/terraform/install',
  OpenTofu: 'https://opentofu.org/docs/intro/install/',
  Node: 'https://nodejs.org/en/download',
};
type Engine = 'Terraform' | 'OpenTofu';

function isOnPath(program: string): boolean {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const files = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => endings.map((ending) => join(folder, program + ending)));
  return files.some((file) => {
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** What it prints. It runs in the stack's folder, where a version manager looks for its choice. */
async function outputOf(
  program: string,
  argument: string,
  cwd: string,
): Promise<string | NodeJS.ErrnoException> {
  const env = { ...process.env, CHECKPOINT_DISABLE: '1' };
  return promisify(execFile)(program, [argument], { cwd, env, timeout: TIMEOUT_MS }).then(
    ({ stdout }) => stdout,
    (error: NodeJS.ErrnoException) => error,
  );
}

function isWithin(found: string, constraint: string): boolean {
  const [{ from: version }, range] = [versionRange(found)!, versionRange(constraint)];
  return !range || (version >= range.from && version < range.below);
}

/** The versions that the stack needs, each with what needs it, the strictest first. */
function constraintsOf({ configuration }: Stack, engine: Engine): [constraint: string, cause: string][] {
  const { terraform = {}, resource = {}, moved = [], removed, import: imports } = configuration as Block;
  const changesType = (moved as Block[]).some(
    ({ from, to }) => !/^module\./.test(from) && from.split('.')[0] !== to.split('.')[0],
  );
  const isTofu = engine === 'OpenTofu';
  const all: [unknown, string, string][] = [
    [terraform.required_version, terraform.required_version, "the stack's required_version"],
    [changesType, isTofu ? '>= 1.10' : '>= 1.8', 'a move to another type of resource'],
    [removed, isTofu ? '>= 1.10' : '>= 1.7', "the stack's removed block"],
    [imports, '>= 1.5', "the stack's import"],
    [resource.terraform_data, '>= 1.4', "the stack's terraform_data"],
    [true, '>= 1.2', 'the library'],
  ];
  return all.filter(([applies]) => applies).map(([, constraint, cause]) => [constraint, cause]);
}

async function checkEngine(stack: Stack): Promise<Finding> {
  const program = stack.terraform.engine;
  const said = await outputOf(program, 'version', stack.folder);
  if (typeof said !== 'string') {
    const fault =
      said.code === 'ENOENT' ? `${program} is not on the PATH.` : `${program} does not run: ${said.message}`;
    const other = ['terraform', 'tofu'].find((each) => each !== program && isOnPath(each));
    const install = `Install Terraform from ${DOWNLOADS.Terraform}, or OpenTofu and set TERRAFORM_BINARY_NAME=tofu.`;
    return stops('tools', fault, other ? `export TERRAFORM_BINARY_NAME=${other}` : install);
  }
  const [, engine, found] = (/^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)/m.exec(said) ?? []) as [
    string?,
    Engine?,
    string?,
  ];
  if (!engine || !found)
    return couldNotTell('tools', `\`${program} version\` names neither Terraform nor OpenTofu.`);
  const unmet = constraintsOf(stack, engine).find(([constraint]) => !isWithin(found, constraint));
  return unmet
    ? stops(
        'tools',
        `${engine} is ${found}, and ${unmet[1]} needs ${unmet[0]}.`,
        `Install such a version from ${DOWNLOADS[engine]}`,
      )
    : ok('tools', `${engine} ${found}`);
}

/** Terraform starts the `node` of the PATH, which need not be the one that runs this command. */
async function checkNode(stack: Stack): Promise<Finding> {
  const said = await outputOf('node', '--version', stack.folder);
  const found = typeof said === 'string' ? /^v(\d+\.\d+\.\d+)/.exec(said)?.[1] : undefined;
  if (found && isWithin(found, `>= ${OLDEST_NODE}`)) return ok('tools', `Node ${found}`);
  const fault = found ? `The node on the PATH is ${found}.` : 'No node that runs is on the PATH.';
  return stops('tools', fault, `Install Node ${OLDEST_NODE} or later from ${DOWNLOADS.Node}`);
}

function checkAuthPlugin({ clusterProviders }: Stack): Finding[] {
  const plugin = 'gke-gcloud-auth-plugin';
  if (!clusterProviders.some(({ kubernetes }) => (kubernetes as Block).exec?.command === plugin)) return [];
  const fault = `${plugin} is not on the PATH, and a cluster has useAuthPlugin.`;
  return [
    isOnPath(plugin) ? ok('tools', plugin) : stops('tools', fault, `gcloud components install ${plugin}`),
  ];
}

export async function checkTools(stack: Stack): Promise<Finding[]> {
  return [...(await Promise.all([checkNode(stack), checkEngine(stack)])), ...checkAuthPlugin(stack)];
}
