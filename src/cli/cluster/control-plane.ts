/** Reads from a cluster's control plane, with Google's login. */
import { parseObject } from '../../formats/objects';
import type { Transport } from '../../tpu-api/connection';
import { lazyTransport } from '../../tpu-api/lazy-transport';
import type { Settings } from '../../tpu-api/settings';
import type { Cluster } from '../google/gke-clusters';
import { LOG_IN } from '../google/google';

export interface Address {
  readonly cluster: string;
  readonly endpoint: string;
  /** In base64. The DNS endpoint has a public certificate. */
  readonly certificate?: string;
}

export interface KubernetesObject {
  readonly metadata: {
    readonly name: string;
    readonly namespace: string;
    readonly uid: string;
    readonly creationTimestamp: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly ownerReferences?: { readonly uid: string }[];
  };
}

// A private endpoint does not answer at all from outside.
const PATIENCE_MS = 10_000;
// Without this scope, GKE knows a service account only by its number.
const EMAIL_SCOPE = 'https://www.googleapis.com/auth/userinfo.email';

export function addressOf({
  name,
  endpoint,
  masterAuth,
  controlPlaneEndpointsConfig,
}: Cluster): Address | undefined {
  const dns = controlPlaneEndpointsConfig?.dnsEndpointConfig;
  if (dns?.allowExternalTraffic && dns.endpoint) return { cluster: name, endpoint: dns.endpoint };
  return endpoint ? { cluster: name, endpoint, certificate: masterAuth?.clusterCaCertificate } : undefined;
}

export class ControlPlane {
  public readonly cluster: string;
  private readonly transport: Transport;

  constructor({ cluster, endpoint, certificate }: Address, settings: Settings) {
    this.cluster = cluster;
    this.transport = lazyTransport({
      ...settings,
      endpoint: `https://${endpoint}`,
      scopes: [...settings.scopes, EMAIL_SCOPE],
      controlPlane: { authority: certificate ? atob(certificate) : undefined },
    });
  }

  /** Of one namespace, or else of all. A kind that the cluster lacks has no objects. */
  public async list<T extends KubernetesObject>(
    api: string,
    plural: string,
    namespace: string | undefined,
    query: Record<string, string> = {},
  ): Promise<T[]> {
    const within = namespace === undefined ? '' : `/namespaces/${encodeURIComponent(namespace)}`;
    const text = await this.read(`${api}${within}/${plural}`, query, [404]);
    return text === undefined ? [] : JSON.parse(text).items;
  }

  /** Undefined if the pod is gone, or the container has not started. */
  public log({ metadata }: KubernetesObject, query: Record<string, string>): Promise<string | undefined> {
    return this.read(`/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/log`, query, [400, 404]);
  }

  private async read(
    path: string,
    query: Record<string, string>,
    absent: number[],
  ): Promise<string | undefined> {
    const call = { method: 'GET', url: `${path}?${new URLSearchParams(query)}` } as const;
    const { status, text } = await this.transport.send(call, AbortSignal.timeout(PATIENCE_MS));
    if (status >= 200 && status < 300) return text;
    if (absent.includes(status)) return undefined;
    const cause = parseObject<{ message?: string }>(text)?.message ?? text.slice(0, 200);
    const remedies: Record<number, string> = {
      0: "Run this where the cluster's control plane can be reached.",
      401: LOG_IN,
      403: "A team's member can read its own namespace: pass --namespace.",
    };
    throw new Error(
      `The cluster ${this.cluster} was not read. ${cause.replace(/\.?$/, '.')} ${remedies[status] ?? 'Try again.'}`,
    );
  }
}
