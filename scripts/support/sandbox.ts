/** The one way in which Terraform, OpenTofu, cdktf, gcloud and Kubernetes are started here, since each calls home unless stopped. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** With null, standard input stays open for the caller to write to. */
  readonly input?: string | null;
  /** Shows the output as it comes. */
  readonly echo?: boolean;
  /** Gives it a process group of its own, whose id is its pid. */
  readonly detached?: boolean;
}

export interface Finished {
  readonly status: number | null;
  readonly stdout: string;
  /** Standard output and standard error together. */
  readonly output: string;
}

export interface Running {
  readonly child: ChildProcess;
  readonly finished: Promise<Finished>;
}

/**
 * Takes over a third off the CPU time of Terraform and its providers, which otherwise collect garbage often and write trace
 * lines that nobody reads. The tests set these. A benchmark does not, since users do not.
 */
const FRUGAL = {
  GOMAXPROCS: '1',
  GOGC: '600',
  GOMEMLIMIT: '1GiB',
  ...Object.fromEntries(
    [
      'SDK',
      'SDK_PROTO',
      'SDK_FRAMEWORK',
      'SDK_MUX',
      'SDK_HELPER_SCHEMA',
      'PROVIDER_GOOGLE',
      'PROVIDER_HELM',
    ].map((log) => [`TF_LOG_${log}`, 'off']),
  ),
};

export class Sandbox {
  public static async open(): Promise<Sandbox> {
    const proxy = createServer((_, response) => response.writeHead(403).end());
    proxy.on('connect', (_, socket) =>
      socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\n\r\n'),
    );
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    return new Sandbox(proxy);
  }

  public readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'cdktf-google-tpu-')));
  public readonly env: NodeJS.ProcessEnv;

  private constructor(private readonly refusingProxy: Server) {
    const proxy = `127.0.0.1:${(refusingProxy.address() as AddressInfo).port}`;
    // Nothing else is inherited, so the user's own credentials cannot reach a child.
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      TMPDIR: tmpdir(),
      LANG: 'C.UTF-8',
      CI: '1',
      CHECKPOINT_DISABLE: '1',
      DISABLE_VERSION_CHECK: '1',
      GOOGLE_OAUTH_ACCESS_TOKEN: 'sandbox-access-token',
      GCE_METADATA_HOST: proxy,
      HTTP_PROXY: `http://${proxy}`,
      HTTPS_PROXY: `http://${proxy}`,
      NO_PROXY: '127.0.0.1,localhost',
      CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
      CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
      CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
      CLOUDSDK_AUTH_ACCESS_TOKEN: 'sandbox-access-token',
      npm_config_update_notifier: 'false',
      ...(process.env.SANDBOX_IS_FRUGAL && FRUGAL),
    };
  }

  public folder(): string {
    return mkdtempSync(join(this.home, 'project-'));
  }

  public start(
    command: string,
    args: string[],
    { cwd = this.home, env, input = '', echo, detached }: RunOptions = {},
  ): Running {
    const child = spawn(command, args, { cwd, detached, env: { ...this.env, ...env } });
    let stdout = '';
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (output += text));
      if (echo) stream.pipe(process.stdout, { end: false });
    }
    child.stdin.on('error', () => child.stdin.destroy());
    if (input !== null) child.stdin.end(input);
    return { child, finished: once(child, 'close').then(([status]) => ({ status, stdout, output })) };
  }

  /** Throws unless the command succeeds. */
  public async run(command: string, args: string[], options?: RunOptions): Promise<Finished> {
    const finished = await this.start(command, args, options).finished;
    if (finished.status !== 0)
      throw new Error(`${command} ${args.join(' ')} ended with ${finished.status}\n${finished.output}`);
    return finished;
  }

  public close(): void {
    this.refusingProxy.close().closeAllConnections();
    rmSync(this.home, { recursive: true, force: true });
  }
}
