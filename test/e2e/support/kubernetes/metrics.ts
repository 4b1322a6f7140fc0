/**
 * Stands for Managed Prometheus and Google's adapter, behind the APIServices that the library installs. A pod has a
 * metric only if a PodMonitoring selects it at a port that it has, and under the name that the adapter would give it.
 */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { ControlPlane } from './control-plane';

const GROUP = 'custom.metrics.k8s.io';

export class Metrics {
  /** Each service's gauges, by name, summed over the pods that serve them. */
  readonly gauges: Record<string, Record<string, number>> = {};
  private server;

  constructor(private readonly plane: ControlPlane) {}

  async start() {
    const [cert, key] = ['tls.crt', 'tls.key'].map((file) =>
      readFileSync(join(this.plane.sandbox.home, file)),
    );
    this.server = createServer({ cert, key }, async (request, response) => {
      const answer = await this.answer(new URL(request.url!, 'https://127.0.0.1')).catch(() => undefined);
      response
        .writeHead(answer ? 200 : 404, { 'content-type': 'application/json' })
        .end(JSON.stringify(answer));
    });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  stop() {
    this.server?.close().closeAllConnections();
  }

  /** No Service routes here, so the adapter's is pointed at this server. */
  receiveFor(adapter) {
    const { port } = this.server.address() as AddressInfo;
    adapter.patch('Service', { spec: { type: 'ExternalName', externalName: 'localhost' } });
    for (const version of ['v1beta1', 'v1beta2'])
      adapter.patchObject('APIService', `${version}.${GROUP}`, { spec: { service: { port } } });
  }

  private async answer({ pathname, searchParams }: URL) {
    const [, apis, group, version, , namespace, , , name] = decodeURIComponent(pathname).split('/');
    if (apis !== 'apis' || group !== GROUP) return undefined;
    const groupVersion = `${GROUP}/${version}`;
    if (!name) {
      const resources = [{ name: 'pods/any', namespaced: true, kind: 'MetricValueList', verbs: ['get'] }];
      return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
    }
    const gauge = /^prometheus\.googleapis\.com\|(.*)\|gauge$/.exec(name)![1];
    const selector = encodeURIComponent(searchParams.get('labelSelector')!);
    const pods = await this.plane.list(`/api/v1/namespaces/${namespace}/pods?labelSelector=${selector}`);
    const monitors = await this.plane.list(
      `/apis/monitoring.googleapis.com/v1/namespaces/${namespace}/podmonitorings`,
    );
    const scraped = pods.filter(({ metadata, spec }) =>
      monitors.some(
        ({ spec: { selector, endpoints } }) =>
          Object.entries(selector.matchLabels).every(([key, value]) => metadata.labels[key] === value) &&
          spec.containers[0].ports.some((port) => port.name === endpoints[0].port),
      ),
    );
    const items = scraped.map(({ metadata }) => ({
      describedObject: { kind: 'Pod', apiVersion: '/v1', namespace, name: metadata.name },
      metric: { name },
      timestamp: new Date().toISOString(),
      value: `${Math.round((1000 * this.gauges[metadata.labels['app.kubernetes.io/name']][gauge]) / scraped.length)}m`,
    }));
    return { kind: 'MetricValueList', apiVersion: groupVersion, metadata: {}, items };
  }
}
