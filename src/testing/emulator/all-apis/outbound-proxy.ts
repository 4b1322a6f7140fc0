/**
 * A rehearsal's HTTPS proxy, which refuses all but the download of providers. No variable can take back a login or a
 * backend that the code itself names, and not every API has a stand-in, so this is what keeps those from the real ones.
 */
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { connect as connectSecurely } from 'node:tls';
import { NO_CONTROL_PLANE } from '../google/cloud';

const PROVIDER_SOURCES = [
  'registry.terraform.io',
  'releases.hashicorp.com',
  'registry.opentofu.org',
  'github.com',
  'githubusercontent.com',
];
const LOOPBACK = ['127.0.0.1', 'localhost'];

const isAtOrBelow = (host: string, domain: string): boolean => `.${host}`.endsWith(`.${domain}`);

function coversGoogle(exception: string): boolean {
  const domain = exception.toLowerCase().replace(/^[*.]+|:\d+$/g, '');
  return !domain || isAtOrBelow('googleapis.com', domain) || isAtOrBelow(domain, 'googleapis.com');
}

function whyNot(host: string): string {
  if (host === NO_CONTROL_PLANE)
    return 'The emulator has no Kubernetes control plane, so no workload deploys';
  if (/^(oauth2|sts|iamcredentials)\.googleapis\.com$/.test(host))
    return 'A rehearsal does not log in to Google. Give credentials and impersonation in the environment, not in the code';
  if (coversGoogle(host))
    return `The emulator has no stand-in at ${host}, and a rehearsal does not call Google`;
  return `A rehearsal does not call ${host}. If that only serves downloads, start the emulator with it in NO_PROXY`;
}

export class OutboundProxy {
  /** The user's own proxy, through which the downloads must still go. */
  private readonly upstream?: URL;
  private readonly exceptions: string[];
  private readonly sockets = new Set<Duplex>();

  constructor(variables: NodeJS.ProcessEnv) {
    const own = (variables.HTTPS_PROXY || variables.https_proxy)?.trim();
    this.upstream = own ? new URL(own.includes('://') ? own : `http://${own}`) : undefined;
    const exceptions = (variables.NO_PROXY || variables.no_proxy || '').split(/[\s,]+/);
    this.exceptions = exceptions.filter((each) => !coversGoogle(each));
  }

  public environment(endpoint: string): Record<string, string> {
    const direct = [
      ...new Set([...LOOPBACK, ...this.exceptions, ...(this.upstream ? [] : PROVIDER_SOURCES)]),
    ];
    return { HTTPS_PROXY: endpoint, https_proxy: endpoint, NO_PROXY: direct.join(), no_proxy: direct.join() };
  }

  public connect({ url: target = '' }: IncomingMessage, socket: Duplex): void {
    this.sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
    const host = target.replace(/:\d+$/, '').toLowerCase();
    // Go's programs show the status line's words as the error.
    if (!this.upstream || !PROVIDER_SOURCES.some((domain) => isAtOrBelow(host, domain)))
      return void socket.end(`HTTP/1.1 403 ${whyNot(host)}\r\ncontent-length: 0\r\n\r\n`);
    const { protocol, hostname, port, username, password } = this.upstream;
    const onward =
      protocol === 'https:'
        ? connectSecurely(Number(port || 443), hostname)
        : connect(Number(port || 80), hostname);
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const authorization = username && `proxy-authorization: Basic ${login}\r\n`;
    onward.write(`CONNECT ${target} HTTP/1.1\r\nhost: ${target}\r\n${authorization}\r\n`);
    pipeline(socket, onward, socket, () => onward.destroy());
  }

  public stop(): void {
    this.sockets.forEach((socket) => socket.destroy());
  }
}
