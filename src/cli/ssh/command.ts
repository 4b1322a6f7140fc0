import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Command } from 'commander';
import { lastSegment } from '../../formats/resource-paths';
import { workerIpsOf } from '../../tpu-api/node';
import { badValue, jsonOption, wholeNumber } from '../flags';
import type { CloudTpu } from '../google/cloud-tpus';
import { examples, UsageError } from '../run';
import { cloudTpuOf, deployedTpus, oneNamed, stackOption } from '../stack/deployed';
import { jsonText, singleQuoted } from '../terminal';

interface Flags {
  readonly stack?: string;
  readonly worker: number | 'all';
  readonly json?: boolean;
}

const readWorker = (typed: string): Flags['worker'] =>
  typed.trim().toLowerCase() === 'all' ? 'all' : wholeNumber('--worker', 0)(typed);

export const sshCommand = (): Command =>
  new Command('ssh')
    .summary("open a shell on a stack's TPU")
    .description(
      'Hands over to gcloud, with the zone that was granted, and through IAP if the TPU is private.',
    )
    .argument('<tpu>', "a TPU's name, or its construct's id")
    .argument('[command...]', 'after --, what to run there in place of a shell')
    .option('--worker <number|all>', 'the host, counted from 0 over all slices', readWorker, 0)
    .addOption(stackOption())
    .addOption(jsonOption("print gcloud's command line, and do not run it"))
    .addHelpText(
      'after',
      examples(
        ['cdktf-google-tpu ssh tpu', 'A shell on the first host'],
        ['cdktf-google-tpu ssh tpu --worker all -- uptime', 'One command on every host'],
      ),
    )
    .action(ssh);

async function ssh(typed: string, words: string[], flags: Flags): Promise<void> {
  if (flags.worker === 'all' && words.length === 0)
    throw new UsageError('--worker all needs a command, after --.');
  const all = (await deployedTpus(flags.stack)).map((each) => ({
    ...each,
    name: each.entry.attributes.name!,
  }));
  if (all.length === 0) throw new UsageError('No TPU is deployed here. Run `cdktf deploy`.');
  const byId = all.filter(({ entry }) => entry.address.endsWith(`.${typed.trim()}`));
  const deployed = byId.length === 1 ? byId[0] : oneNamed(typed, all, 'TPU');
  const tpu = await cloudTpuOf(deployed).catch((error) => {
    throw new Error(deployed.google.explain(error, 'cloud-tpu'));
  });
  if (!tpu?.nodes.length || tpu.status.phase !== 'running')
    throw new Error(
      `${deployed.name} ${tpu ? `is ${tpu.status.state}` : 'no longer exists'}, so it has no host to log in to.`,
    );
  const args = [
    ...gcloudArguments(tpu, flags.worker),
    ...(words.length > 0 ? [`--command=${shellLine(words)}`] : []),
  ];
  if (flags.json) return console.log(jsonText({ command: ['gcloud', ...args] }));
  // Ctrl-C is for the shell there.
  process.on('SIGINT', () => undefined);
  const [status] = await once(spawn('gcloud', args, { stdio: 'inherit' }), 'close').catch(
    ({ message }: Error) => {
      throw new Error(`Could not run gcloud (${message}). Install the Google Cloud CLI, and put it on PATH.`);
    },
  );
  process.exitCode = status ?? 1;
}

/** One word is a shell line, as with ssh. Several arrive as they were given. */
const shellLine = (words: string[]): string =>
  words.length === 1
    ? words[0]
    : words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word))).join(' ');

function gcloudArguments(
  { collection, name, project, zone, nodes }: CloudTpu,
  worker: Flags['worker'],
): string[] {
  const isPrivate = nodes.some(
    (node) => !(node.networkConfigs?.[0] ?? node.networkConfig)?.enableExternalIps,
  );
  const flags = [`--project=${project}`, `--zone=${zone}`, ...(isPrivate ? ['--tunnel-through-iap'] : [])];
  // For a node, only gcloud's alpha track can tunnel.
  const toNode = (node: string, which: Flags['worker']): string[] => [
    ...(isPrivate ? ['alpha'] : []),
    ...['compute', 'tpus', 'tpu-vm', 'ssh', node, ...flags, `--worker=${which}`],
  ];
  const toRequest = (node: Flags['worker'], which: Flags['worker']): string[] => [
    ...['compute', 'tpus', 'queued-resources', 'ssh', name, ...flags, `--node=${node}`, `--worker=${which}`],
  ];
  if (worker === 'all') return collection === 'nodes' ? toNode(name, 'all') : toRequest('all', 'all');
  const hosts = nodes.flatMap((node, slice) => workerIpsOf(node).map((_, index) => ({ node, slice, index })));
  if (!hosts[worker])
    throw badValue('--worker', String(worker), `The hosts of ${name} are 0 to ${hosts.length - 1}.`);
  const { node, slice, index } = hosts[worker];
  return collection === 'queuedResources' && isPrivate
    ? toRequest(slice, index)
    : toNode(lastSegment(node.name), index);
}
