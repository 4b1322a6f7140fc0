/** fake-gcs-server, which checks no credentials, behind a proxy that lets through only what the given roles permit. */
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Running, Sandbox } from '../../../scripts/support/sandbox';
import { fakeGcsServer } from '../../../scripts/support/tools';
import { freePorts } from './ports';
import { until } from './project';

/** Each role's permissions on buckets and objects, from Google's reference. */
export const PERMISSIONS = {
  'roles/storage.objectViewer': ['objects.get', 'objects.list'],
  'roles/storage.objectUser': ['create', 'delete', 'get', 'list', 'move', 'restore', 'update'].map(
    (verb) => `objects.${verb}`,
  ),
  'roles/storage.legacyBucketReader': ['buckets.get', 'objects.list'],
};

/** What each method of the JSON API takes. Any other call is refused. */
const METHODS: [method: RegExp, path: RegExp, ...permissions: string[]][] = [
  [/GET/, /^\/storage\/v1\/b\/[^/]+\/?$/, 'buckets.get'],
  [/GET/, /^\/storage\/v1\/b\/[^/]+\/(o\/?|storageLayout)$/, 'objects.list'],
  [/GET|HEAD/, /^(\/download)?\/storage\/v1\/b\/[^/]+\/o\/./, 'objects.get'],
  [/POST|PUT/, /^\/upload\/storage\/v1\/b\/[^/]+\/o$/, 'objects.create'],
  [/POST/, /^\/storage\/v1\/b\/[^/]+\/o\/.+\/(rewriteTo|copyTo|compose)/, 'objects.get', 'objects.create'],
  [/DELETE/, /^\/storage\/v1\/b\/[^/]+\/o\/./, 'objects.delete'],
  [/POST/, /^\/batch\/storage\/v1$/, 'objects.delete'],
];

export const permissionsFor = (method: string, pathname: string) =>
  (METHODS.find(([verb, path]) => verb.test(method) && path.test(pathname))?.slice(2) as string[]) ?? [
    `${method} ${pathname}`,
  ];

export function refuse(response, code: number, message: string) {
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code, message, errors: [{ domain: 'global', message }] } }));
}

/** `endpoint` is the proxy in front of it. */
export async function startFakeGcs(sandbox: Sandbox, endpoint: string) {
  const [port] = await freePorts(1);
  const flags = `-scheme http -host 127.0.0.1 -port ${port} -backend memory -public-host ${new URL(endpoint).host} -external-url ${endpoint} -log-level error`;
  const [inner, server] = [`http://127.0.0.1:${port}`, sandbox.start(fakeGcsServer(), flags.split(' '))];
  await until(() => fetch(`${inner}/storage/v1/b`).catch(() => undefined));
  return { inner, server };
}

export class GuardedStorage {
  endpoint!: string;
  roles: string[] = [];
  /** The permissions that calls have needed, and those of them that were refused. */
  readonly used = new Set<string>();
  readonly denied = new Set<string>();
  private inner!: string;
  private server!: Running;
  private readonly proxy = createServer((call, response) => {
    const { pathname } = new URL(call.url!, this.inner);
    const needed = permissionsFor(call.method!, pathname);
    const held = this.roles.flatMap((role) => PERMISSIONS[role]);
    needed.forEach((each) => (held.includes(each) ? this.used : this.denied).add(each));
    const lacking = needed.find((each) => !held.includes(each));
    if (!lacking) {
      const { method, headers } = call;
      const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      return void call.pipe(request(this.inner + call.url, { method, headers }, passOn));
    }
    refuse(
      response,
      403,
      `The caller does not have storage.${lacking} access to the Google Cloud Storage bucket.`,
    );
  });

  async start(sandbox: Sandbox) {
    await once(this.proxy.listen(0, '127.0.0.1'), 'listening');
    this.endpoint = `http://127.0.0.1:${(this.proxy.address() as AddressInfo).port}`;
    ({ inner: this.inner, server: this.server } = await startFakeGcs(sandbox, this.endpoint));
  }

  async createBucket(name: string) {
    const headers = { 'content-type': 'application/json' };
    await fetch(`${this.inner}/storage/v1/b`, { method: 'POST', headers, body: JSON.stringify({ name }) });
  }

  async objectsIn(bucket: string): Promise<string[]> {
    const { items = [] } = await (await fetch(`${this.inner}/storage/v1/b/${bucket}/o`)).json();
    return items.map(({ name }) => name);
  }

  async stop() {
    this.proxy.close().closeAllConnections();
    this.server.child.kill('SIGKILL');
    await this.server.finished;
  }
}
