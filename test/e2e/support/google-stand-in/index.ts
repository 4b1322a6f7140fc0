import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Cloud } from './cloud';
import { cloudRun } from './cloud-run';
import { computeBasics } from './compute';
import { disks, PUBLIC_IMAGES } from './compute-disks';
import { groups } from './compute-groups';
import { instances } from './compute-instances';
import { lists } from './compute-lists';
import { networks } from './compute-networks';
import { fileSystems } from './file-systems';
import { clusters } from './gke-clusters';
import { pools } from './gke-pools';
import { iam } from './iam';
import { monitoring } from './monitoring';
import { projects } from './projects';
import type { Build } from './routes';
import { collectionOf, last, Refusal } from './service';
import { storage } from './storage';

const SERVICES = [
  iam,
  projects,
  storage,
  clusters,
  pools,
  computeBasics,
  disks,
  networks,
  instances,
  groups,
  monitoring,
  cloudRun,
  fileSystems,
];
const ROUTES = [lists, ...SERVICES].flatMap(({ routes }) => routes);
const BUILDS: Record<string, Build> = Object.assign({}, ...SERVICES.map(({ builds }) => builds));

/**
 * The Google APIs that the real google provider calls for this library's constructs. It follows Google's documentation
 * and recorded answers, and shares no code with the library. It starts with `my-project` and its default network.
 */
export class GoogleStandIn extends Cloud {
  readonly calls: { method: string; path: string; body: any }[] = [];
  private readonly server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const call = {
      method: request.method!,
      // Provider 6 repeats the version after an endpoint that is not https.
      path: decodeURIComponent(pathname.slice(1)).replace('/v1/v1/', '/v1/'),
      body: JSON.parse((await text(request)) || 'null'),
    };
    this.calls.push(call);
    const [status, answer] = this.answer(call, searchParams);
    response.writeHead(status, { 'content-type': 'application/json' });
    response.end(JSON.stringify(answer, (key, value) => (key === 'uses' ? undefined : value)));
  });

  constructor() {
    super();
    this.alreadyHas({ 'projects/my-project': {}, ...PUBLIC_IMAGES });
  }

  /** Adds what exists before the test, by path. The fields are those of a create request. */
  alreadyHas(resources: Record<string, object>) {
    for (const [path, fields] of Object.entries(resources)) {
      const build = BUILDS[collectionOf(path)];
      this.existing.set(path, build ? build(this, path, structuredClone(fields)) : structuredClone(fields));
    }
    return this;
  }

  /** The props that point a GoogleProvider here. */
  async start() {
    // Node would close an idle connection just as the provider reuses it, and the provider does not retry a create.
    this.server.keepAliveTimeout = 0;
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const root = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    const at = (api) => `${root}/${api}/v1/`;
    return {
      artifactRegistryCustomEndpoint: at('artifactregistry'),
      cloudBillingCustomEndpoint: at('billing'),
      cloudRunV2CustomEndpoint: `${root}/run/v2/`,
      cloudSchedulerCustomEndpoint: at('cloudscheduler'),
      computeCustomEndpoint: at('compute'),
      containerCustomEndpoint: at('container'),
      filestoreCustomEndpoint: at('file'),
      iamCustomEndpoint: at('iam'),
      iamBetaCustomEndpoint: at('iam'),
      lustreCustomEndpoint: at('lustre'),
      // The provider adds the version, since dashboards have another than alert policies.
      monitoringCustomEndpoint: `${root}/monitoring/`,
      resourceManagerCustomEndpoint: at('resourcemanager'),
      secretManagerCustomEndpoint: at('secretmanager'),
      serviceNetworkingCustomEndpoint: at('servicenetworking'),
      serviceUsageCustomEndpoint: at('serviceusage'),
      storageCustomEndpoint: at('storage'),
      // The provider would hold each IAM change and each look-up of an API for three seconds, to batch it.
      batching: [{ sendAfter: '200ms' }],
    };
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** The bodies of the creates in a collection. */
  created(collection) {
    return this.writes
      .filter(({ method, path }) => method === 'POST' && last(path) === collection)
      .map(({ body }) => body);
  }

  /** The calls that are not reads. */
  get writes() {
    return this.calls.filter(({ method, path }) => method !== 'GET' && !path.endsWith('getIamPolicy'));
  }

  /** The same in short, such as `DELETE instances` or `POST setTags`. */
  get changes() {
    return this.writes.map(
      ({ method, path }) => `${method} ${method === 'POST' ? last(path) : collectionOf(path)}`,
    );
  }

  private answer({ method, path, body }, query: URLSearchParams): [number, unknown] {
    try {
      for (const [methods, pattern, answer] of ROUTES) {
        const match = methods.split('|').includes(method) && pattern.exec(path);
        if (match) return [200, answer(this, { path: match[1], body: structuredClone(body), query }) ?? {}];
      }
      throw new Error(`The stand-in has no ${method} ${path}`);
    } catch (error) {
      // The provider retries a 500, which would hide a fault of the stand-in behind a long wait.
      const { code, reason, message } =
        error instanceof Refusal ? error : new Refusal(501, 'notImplemented', (error as Error).stack!);
      const status = code === 404 && path.startsWith('run/') ? 'NOT_FOUND' : undefined;
      return [code, { error: { code, message, status, errors: [{ domain: 'global', reason, message }] } }];
    }
  }
}
