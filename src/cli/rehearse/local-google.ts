/** As much of Cloud Storage, Secret Manager and the metadata server as the agent and JAX use, on loopback. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Listening {
  /** `127.0.0.1:PORT`. */
  readonly address: string;
  close(): void;
}

type Handler = (url: URL, body: Buffer, response: ServerResponse, request: IncomingMessage) => void;

export async function listen(handle: Handler): Promise<Listening> {
  const server: Server = createServer((request, response) =>
    buffer(request)
      .then((body) => handle(new URL(request.url!, 'http://127.0.0.1'), body, response, request))
      .catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export const metadataServer = (values: () => Record<string, string>): Promise<Listening> =>
  listen(({ pathname }, _, response) => {
    const value = values()[pathname.replace('/computeMetadata/v1/instance/', '')];
    response.writeHead(value === undefined ? 404 : 200).end(value);
  });

export const secretManager = (values: Record<string, string>): Promise<Listening> =>
  listen(({ pathname }, _, response) => {
    const data = Buffer.from(values[/secrets\/([^/]+)/.exec(pathname)![1]]).toString('base64');
    response.end(JSON.stringify({ payload: { data } }));
  });

interface StoredObject {
  readonly content: Buffer;
  readonly generation: string;
  readonly updated: string;
  readonly metadata?: object;
}

const FOLDER = 'run/';

/** One run's folder. Only host 0 writes what needs a precondition, so none is checked. */
export class LocalBucket {
  public static readonly url = 'gs://rehearsal/run';
  private readonly objects = new Map<string, StoredObject>();
  private generations = 0;

  constructor(private readonly onLog: (name: string, content: Buffer) => void) {}

  public put(name: string, content: Buffer, metadata?: object): string {
    const generation = String(++this.generations);
    if (name.startsWith('logs/')) this.onLog(name, content);
    else this.objects.set(name, { content, generation, updated: new Date().toISOString(), metadata });
    return generation;
  }

  public read<T>(name: string): T | undefined {
    const stored = this.objects.get(name);
    return stored && JSON.parse(stored.content.toString());
  }

  public clear(): void {
    this.objects.clear();
  }

  public readonly handle: Handler = ({ pathname }, body, response, { method, headers }) => {
    if (method === 'POST') {
      const boundary = /boundary=(\w+)/.exec(headers['content-type']!)![1];
      const parts = body
        .toString('latin1')
        .split(new RegExp(`(?:^|\r\n)--${boundary}`))
        .slice(1, 3);
      const [head, content] = parts.map((part) =>
        Buffer.from(part.slice(part.indexOf('\r\n\r\n') + 4), 'latin1'),
      );
      const { name, metadata } = JSON.parse(head.toString());
      return response.end(
        JSON.stringify({ generation: this.put(name.slice(FOLDER.length), content, metadata) }),
      );
    }
    if (pathname.endsWith('/o')) {
      const items = [...this.objects].map(([name, { content, ...fields }]) => ({
        name: FOLDER + name,
        ...fields,
      }));
      return response.end(JSON.stringify({ items }));
    }
    const stored = this.objects.get(decodeURIComponent(pathname.split('/o/')[1]).slice(FOLDER.length));
    response
      .writeHead(stored ? 200 : 404, { 'x-goog-generation': stored?.generation ?? '' })
      .end(stored?.content);
  };
}
