import type { Values } from '../protocol/values';
import { ApiError, explain } from './errors';
import type { Patience } from './patience';

/** When no answer comes, the status is 0 and the text says why. */
export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** Sends one authenticated call. */
export interface Transport {
  send(method: string, url: string, body: Values | undefined): Promise<Answer>;
  forgetToken(): void;
}

export type ApiVersion = 'v2' | 'v2alpha1';

export interface ClientSettings {
  readonly transport: Transport;
  readonly maxRetries: number;
  readonly version: ApiVersion;
  readonly project: string;
  readonly patience: Patience;
}

export class OperationFailed extends Error {}

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 32_000;

/** The Cloud TPU API for one piece of work. Paths are resource names, not yet encoded. */
export class ApiClient {
  constructor(private readonly settings: ClientSettings) {}

  public get version(): ApiVersion {
    return this.settings.version;
  }

  /** Undefined when Google says that it does not exist. */
  public async get(path: string): Promise<Values | undefined> {
    try {
      return await this.call('GET', path);
    } catch (error) {
      if (error instanceof ApiError && error.isNotFound) return undefined;
      throw error;
    }
  }

  public async list(parent: string, collection: string): Promise<Values[]> {
    const items: Values[] = [];
    let page: Values = {};
    do {
      const query = { pageSize: '1000', ...(page.nextPageToken && { pageToken: page.nextPageToken }) };
      page = await this.call('GET', `${parent}/${collection}`, query);
      items.push(...(page[collection] ?? []));
    } while (page.nextPageToken);
    return items;
  }

  /** Follows an operation to its end. One that Google has forgotten counts as ended: its resource tells the rest. */
  public async follow(started: Values): Promise<void> {
    let operation: Values | undefined = started;
    while (operation && !operation.done) {
      await this.settings.patience.poll();
      operation = await this.get(started.name);
    }
    if (operation?.error) throw new OperationFailed(explain(operation.error, this.settings.project));
  }

  public async call(
    method: string,
    path: string,
    query: Record<string, string> = {},
    body?: Values,
  ): Promise<Values> {
    const { transport, version, patience, maxRetries } = this.settings;
    const search = new URLSearchParams(query).toString();
    const url = `/${version}/${path.split('/').map(encodeURIComponent).join('/')}${search && '?'}${search}`;
    let hasRenewed = false;
    for (let retries = 0; ;) {
      try {
        return await this.send(method, url, body);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const renews: boolean = error.httpStatus === 401 && !hasRenewed;
        hasRenewed = renews;
        if (renews) {
          transport.forgetToken();
          continue;
        }
        if (!error.isTransient || retries >= maxRetries) throw error;
        const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** retries++, LONGEST_BACKOFF_MS);
        await patience.pause(backoff * (0.75 + Math.random() / 2)).catch(() => Promise.reject(error));
      }
    }
  }

  private async send(method: string, url: string, body: Values | undefined): Promise<Values> {
    const { status, text } = await this.settings.transport.send(method, url, body);
    if (status === 0) throw new ApiError(text, 0);
    const answer = parseJson(text);
    if (status < 300 && answer) return answer;
    const googles = answer?.error?.message
      ? answer.error
      : { message: `The answer was not the API's: ${text.slice(0, 200)}` };
    throw new ApiError(
      `HTTP ${status}: ${explain(googles, this.settings.project)}`,
      status < 300 ? 0 : status,
      googles,
    );
  }
}

function parseJson(text: string): Values | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
