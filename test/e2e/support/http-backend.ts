import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A store for Terraform's http backend, with one state for each path and no locks. */
export function useHttpBackend() {
  const states = new Map<string, string>();
  const server = createServer(async (request, response) => {
    const path = request.url!.split('?')[0];
    if (request.method === 'POST') states.set(path, await text(request));
    response.writeHead(states.has(path) ? 200 : 404).end(request.method === 'GET' ? states.get(path) : '');
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  beforeEach(() => states.clear());
  afterAll(() => server.close().closeAllConnections());
  return (name: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${name}`;
}
