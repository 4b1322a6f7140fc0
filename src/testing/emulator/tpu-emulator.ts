import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as OtherApis from './all-apis';
import { Api } from './api';
import { EmulatorControls } from './controls';
import { type EmulatorCall, type Json, type Outcome, Refusal } from './http';
import { control } from './http-controls';
import type { TpuEmulatorOptions } from './options';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- most tests need only the Cloud TPU API
const otherApis = (): typeof OtherApis => require('./all-apis');

/** The controls, the Cloud TPU API and the token services. */
const OWN_PATHS = /^\/(emulator\/|v\d\w*\/projects\/|token$)/;

/** A Cloud TPU API (v1, v2 and v2alpha1) on loopback, for tests and rehearsals. It holds everything in memory. */
export class TpuEmulator extends EmulatorControls {
  /** Starts one in this process. Run Terraform asynchronously meanwhile, or it cannot answer. */
  public static async start(options: TpuEmulatorOptions = {}): Promise<TpuEmulator> {
    const emulator = new TpuEmulator(new Api(Date.now, options), options.latencyMs ?? 0);
    await once(emulator.server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
    // Only now, since it voids the last rehearsal's state, and that one may be what holds the port.
    if (options.allApis) emulator.serveAlso(options.projectFolder);
    return emulator;
  }

  /** Every call of the Cloud TPU API so far, in order. */
  public readonly calls: EmulatorCall[] = [];
  private readonly server: Server;
  private others?: OtherApis.AllApis;

  private constructor(
    api: Api,
    private readonly latencyMs: number,
  ) {
    super(api);
    this.server = createServer(async (request, response) => {
      if (this.others && !OWN_PATHS.test(request.url!))
        return this.others.serve(request, response).catch(() => response.destroy());
      const reply = await this.answer(request).catch(
        (error) => (error instanceof Refusal ? error : new Refusal(500, String(error))).reply,
      );
      if (reply === 'hang') return;
      if (reply === 'close') return request.socket.destroy();
      response
        .writeHead(reply.status, { 'content-type': 'application/json; charset=UTF-8' })
        .end(JSON.stringify(reply.body));
    });
  }

  /** The origin, for `TpuApiProvider`'s `endpoint`. The Google provider's `tpuCustomEndpoint` is this plus `/v1/`. */
  public get endpoint(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /**
   * The variables that point a deploy here. With `allApis` they also give it a state of its own, and keep it from
   * Google. Without, they redirect only `TpuApiProvider` and the command.
   */
  public get environment(): { [name: string]: string } {
    const { endpoint, others } = this;
    return {
      TPUAPI_ENDPOINT: endpoint,
      GOOGLE_OAUTH_ACCESS_TOKEN: 'emulator',
      ...others?.environment(endpoint),
    };
  }

  /** Resources created through the other APIs, by path, such as `b/my-bucket`. It is empty without `allApis`. */
  public get otherResources(): { [path: string]: Json } {
    return this.others?.resources ?? {};
  }

  /** Closes the port and every connection. */
  public async stop(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    this.others?.stop();
    await closed;
  }

  private serveAlso(projectFolder: string | undefined): void {
    try {
      this.others = new (otherApis().AllApis)(projectFolder);
    } catch (error) {
      this.server.close();
      throw error;
    }
    this.server.on('connect', (request, socket) => this.others!.connect(request, socket));
    // Node would close an idle connection just as Google's provider reuses it, and that does not retry a create.
    this.server.keepAliveTimeout = 0;
  }

  private async answer(request: IncomingMessage): Promise<Outcome> {
    const { method = 'GET', url = '/' } = request;
    const body = parseBody(await text(request), url);
    const command = /^\/emulator\/(\w*)/.exec(url)?.[1];
    if (command !== undefined) return { status: 200, body: control(this, command, body ?? {}) };
    const call = { method, url, headers: request.headers as Record<string, string>, body };
    this.calls.push(call);
    if (this.latencyMs > 0) await sleep(this.latencyMs);
    return this.api.handle(call);
  }
}

function parseBody(sent: string, url: string): Json | undefined {
  if (sent === '') return undefined;
  if (url.endsWith('/token')) return Object.fromEntries(new URLSearchParams(sent));
  try {
    return JSON.parse(sent);
  } catch (error) {
    throw new Refusal(400, `Invalid JSON payload received. ${(error as Error).message}`);
  }
}
