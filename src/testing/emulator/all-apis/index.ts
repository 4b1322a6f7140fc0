/** What `allApis` adds to the emulator. It is a bundle of its own, which loads only then. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { apiPathOf, refusalOf } from '../google/google-apis';
import { jsonIn, type RawCall, type RawReply, StorageTransfers } from '../google/storage-transfers';
import type { Json } from '../http';
import { environmentFor, isApi } from './environment';
import { OnFirstUse } from './on-first-use';
import { OutboundProxy } from './outbound-proxy';
import { OutputFolder } from './output-folder';

const CHECKSUMS = /^\/releases\/\w+\/[^/]+\/(.+)_SHA256SUMS$/;

export class AllApis {
  private readonly google = new OnFirstUse();
  private readonly storage = new StorageTransfers(this.google);
  private readonly proxy = new OutboundProxy(process.env);
  private readonly folder: OutputFolder;

  constructor(project: string | undefined) {
    this.folder = new OutputFolder(project);
  }

  /** What was created through the APIs, by path. */
  public get resources(): Record<string, Json> {
    return this.google.shown(Object.fromEntries(this.google.resources));
  }

  public environment(endpoint: string): Record<string, string> {
    return { ...environmentFor(endpoint), ...this.folder.environment, ...this.proxy.environment(endpoint) };
  }

  public connect(request: IncomingMessage, socket: Duplex): void {
    this.proxy.connect(request, socket);
  }

  public stop(): void {
    this.proxy.stop();
    this.folder.close();
  }

  public async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers } = request;
    const url = new URL(request.url!, `http://${headers.host}`);
    const reply: RawReply = await buffer(request)
      .then((content) => this.answer({ method, url, headers, content }))
      .catch((error: Error) => refusalOf(error, method, url.pathname.slice(1)));
    const isJson = reply.body !== undefined && !Buffer.isBuffer(reply.body);
    response
      .writeHead(reply.status, { ...(isJson && { 'content-type': 'application/json' }), ...reply.headers })
      .end(isJson ? JSON.stringify(reply.body) : reply.body);
  }

  private answer(call: RawCall): RawReply {
    const { pathname, searchParams: query } = call.url;
    // A keeper's job never starts here, so nothing is ever held against the checksum that its deploy looks up.
    const release = CHECKSUMS.exec(pathname)?.[1];
    if (release) return { status: 200, body: Buffer.from(`${'0'.repeat(64)}  ${release}_linux_amd64.zip\n`) };
    const [, first, second] = pathname.split('/');
    if (call.method === 'GET' && second && !isApi(first)) return this.storage.readThroughXmlApi(call.url);
    return (
      this.storage.answer(call) ??
      this.google.answer(call.method, { path: apiPathOf(pathname), body: jsonIn(call.content), query })
    );
  }
}
