import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { apiPathOf, GoogleApis } from '../../../src/testing/emulator/google/google-apis';
import { collectionOf, last } from '../../../src/testing/emulator/google/service';

/** The emulator's other APIs on a port of their own, with a record of the calls. Only `my-project` exists at first. */
export class GoogleStandIn extends GoogleApis {
  readonly calls: { method: string; path: string; body: any }[] = [];
  private readonly server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
    const call = {
      method: request.method!,
      path: apiPathOf(pathname),
      body: JSON.parse((await text(request)) || 'null'),
    };
    this.calls.push(call);
    const { status, body } = this.answer(call.method, { ...call, query });
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });

  constructor() {
    // Fewer APIs than a user's emulator has, so that a test can see a stack enable the rest.
    const services = ['compute', 'container', 'tpu'].map((api) => `${api}.googleapis.com`);
    super({ 'projects/my-project': { services } });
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
}
