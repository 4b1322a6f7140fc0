/** A TPU whose hosts are processes of this machine. Each runs the real agent, and has a metadata server of its own. */
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { AGENT, RUN_URL_KEY } from '../../contract/run';
import { listen, type Listening, LocalBucket, metadataServer } from './local-google';

// JAX sets this variable when it sees no chips, and then does not ask the metadata server for its peers.
const AS_IF_ON_A_TPU = `import os, sys

class AskForPeers:
    @staticmethod
    def find_spec(*_):
        os.environ.pop("TPU_SKIP_MDS_QUERY", None)

sys.meta_path.insert(0, AskForPeers)
`;

// `jax[tpu]` needs it, and it exists for few platforms.
const WITHOUT_LIBTPU = "libtpu ; sys_platform == 'none'\n";

interface Setting {
  readonly scratch: string;
  readonly agent: string;
  readonly hosts: number;
  readonly variables: NodeJS.ProcessEnv;
}

export class LocalTpu {
  /** Why an agent is no longer there, if it was not told to go. */
  public fault?: Error;
  private isPreempted = false;
  private readonly agents: { child: ChildProcess; ended: Promise<unknown>; metadata: Listening }[] = [];

  constructor(private readonly setting: Setting) {}

  public async start(): Promise<void> {
    const { scratch, hosts, variables } = this.setting;
    const hook = join(scratch, 'hook');
    mkdirSync(hook, { recursive: true });
    writeFileSync(join(hook, 'sitecustomize.py'), AS_IF_ON_A_TPU);
    const overrides = join(scratch, 'overrides.txt');
    writeFileSync(overrides, WITHOUT_LIBTPU);
    const reserved = await listen(() => undefined);
    const ownPath = (name: string, first: string, separator: string): string =>
      [first, variables[name]].filter(Boolean).join(separator);
    const shared = {
      ...variables,
      PYTHONPATH: ownPath('PYTHONPATH', hook, delimiter),
      no_proxy: ownPath(variables.no_proxy ? 'no_proxy' : 'NO_PROXY', '127.0.0.1', ','),
      UV_OVERRIDE: overrides,
      JAX_FORCE_TPU_INIT: '1',
      JAX_COORDINATOR_PORT: reserved.address.split(':')[1],
      JAX_COORDINATOR_BIND_ADDRESS: reserved.address,
    };
    for (let host = 0; host < hosts; host++) await this.startHost(host, shared);
    reserved.close();
  }

  /** Gives the notice, and returns when every job and agent has ended. */
  public async preempt(): Promise<void> {
    this.isPreempted = true;
    this.agents.forEach(({ child }) => child.kill('SIGTERM'));
    await Promise.all(this.agents.map(({ ended }) => ended));
    this.agents.forEach(({ metadata }) => metadata.close());
  }

  private async startHost(host: number, variables: NodeJS.ProcessEnv): Promise<void> {
    const root = join(this.setting.scratch, `host-${host}`);
    const folder = join(root, 'var/lib/tpu-run');
    // A new TPU has nothing that the job wrote. Only the environment is kept, to save time.
    rmSync(join(folder, 'revisions'), { recursive: true, force: true });
    for (const each of [folder, join(root, 'run/tpu-run')]) mkdirSync(each, { recursive: true });
    writeFileSync(join(root, 'run/tpu-run/startup-status'), '0');
    copyFileSync(this.setting.agent, join(folder, AGENT));
    const id = randomUUID();
    const metadata = await metadataServer(() => this.metadataOf(host, id));
    const env = { ...variables, GCE_METADATA_HOST: metadata.address, GCE_METADATA_IP: metadata.address };
    const child = spawn('python3', ['-I', join(folder, AGENT), root], {
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(
      ([said]) => `The agent of host ${host} ended. It needs Python 3.9 or later.\n${said}`,
      ({ message }: Error) => `Could not run python3 (${message}). Put Python 3.9 or later on PATH.`,
    );
    void ended.then((why) => this.isPreempted || (this.fault ??= new Error(why)));
    this.agents.push({ child, ended, metadata });
  }

  private metadataOf(host: number, id: string): Record<string, string> {
    const tpuEnv = {
      ACCELERATOR_TYPE: 'cpu',
      CONSUMER_PROJECT_ID: 'rehearsal',
      NODE_ID: 'rehearsal',
      ZONE: 'here',
      WORKER_ID: host,
    };
    return {
      id,
      preempted: this.isPreempted ? 'TRUE' : 'FALSE',
      'maintenance-event': 'NONE',
      'service-accounts/default/token': JSON.stringify({ access_token: 'rehearsal', expires_in: 3600 }),
      [`attributes/${RUN_URL_KEY}`]: LocalBucket.url,
      'attributes/agent-worker-number': String(host),
      'attributes/worker-network-endpoints': Array(this.setting.hosts).fill('127.0.0.1').join(','),
      'attributes/tpu-env': Object.entries(tpuEnv)
        .map(([key, value]) => `${key}: '${value}'\n`)
        .join(''),
    };
  }
}
