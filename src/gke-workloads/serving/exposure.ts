/** A service's load balancer or gateway: the address and the rules at Google, and the objects in the cluster. */
import type { ComputeAddress } from '@cdktf/provider-google/lib/compute-address';
import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultName } from '../../app/default-name';
import { requireFeature } from '../../gke/cluster/features';
import { detailsOf, providerIn } from '../../gke/common/cluster-details';
import { regionOf } from '../../gke/common/locate';
import type { NodeDetails } from '../../gke/common/tpu-nodes';
import { type Fields, valueAt } from '../../gke/kubernetes/fields';
import { overlap } from '../../surroundings/network/address-plan';
import { additionsOf } from '../../surroundings/network/network-base';
import { google } from '../../terraform/bindings';
import { dependOn } from '../../terraform/dependencies';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { replacementOf } from '../../terraform/references';
import { withStringTokens } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { type Service, serviceOf } from './copies';
import { ExposeType } from './expose-props';
import { drainSeconds, probeTimeoutSeconds } from './pod-life';
import { secondsIn } from './rollout-props';
import { DEFAULT_PORT, type TpuServiceProps } from './service-props';

const HEALTH_CHECKERS = ['35.191.0.0/16', '130.211.0.0/22'];
const PART_LABEL = 'app.kubernetes.io/component';
const LONGEST_HEALTH_CHECK_SECONDS = 300;
const LONGEST_DRAIN_SECONDS = 3600;

const hasGateway = ({ expose }: TpuServiceProps): boolean => expose?.type === ExposeType.GATEWAY;

export function checkExposure(props: TpuServiceProps, { cluster }: NodeDetails, root: Problems): void {
  if (!props.expose || !hasGateway(props)) return;
  const proxies = additionsOf(cluster?.network)?.proxyCidrBlock;
  if (overlap(proxies, cluster?.network?.cidrBlock)) {
    const remedy = `Its proxies' range, ${proxies}, overlaps the subnet. Give ${cluster!.network!.node.path} another proxyCidrBlock.`;
    root.at('expose').at('type').refuse('CIDR_OVERLAP', props.expose.type, remedy);
  }
}

export const isExposureObject = (object: Fields): boolean =>
  valueAt(object, ['metadata', 'labels', PART_LABEL]) === 'exposure';

export class Exposure {
  private readonly reserved: ComputeAddress;
  private readonly prerequisites: TerraformResource[] = [];

  constructor(
    scope: Construct,
    private readonly service: Service,
  ) {
    const { props, nodes } = service;
    const cluster = nodes.cluster!;
    const isGateway = hasGateway(props);
    const name = defaultName(scope);
    this.reserved = new (google.ComputeAddress())(scope, 'Address', {
      name,
      provider: providerIn(TerraformStack.of(scope), cluster),
      project: detailsOf(cluster).project,
      region: regionOf(cluster.location),
      ...(props.expose!.public
        ? { addressType: 'EXTERNAL', networkTier: isGateway ? 'STANDARD' : 'PREMIUM' }
        : {
            addressType: 'INTERNAL',
            purpose: isGateway ? 'SHARED_LOADBALANCER_VIP' : 'GCE_ENDPOINT',
            subnetwork:
              cluster.network?.subnetworkId ?? detailsOf(cluster).source.getStringAttribute('subnetwork'),
          }),
    });
    // GKE makes the rules of a network load balancer by itself.
    const additions = isGateway ? additionsOf(cluster.network) : undefined;
    if (!additions) return;
    const from = [...HEALTH_CHECKERS, additions.proxyCidrBlock ?? []].flat();
    this.prerequisites = [
      ...additions.proxySubnet(),
      ...additions.allow(scope, 'AllowGateway', `${name}-gateway`, from, [this.port]),
    ];
  }

  public get url(): string {
    return `http://${this.reserved.address}${hasGateway(this.service.props) ? '' : `:${this.port}`}`;
  }

  /** `release` has the objects, unless the user applies them. */
  public prepare(release: TerraformResource | undefined): void {
    if (hasGateway(this.service.props)) requireFeature(this.service.nodes.cluster!, 'gateway', release);
    if (!release) return;
    dependOn(release, this.prerequisites);
    // Google keeps an address for as long as a load balancer has it.
    release.lifecycle = mergeLifecycle(release.lifecycle, {
      replaceTriggeredBy: [replacementOf(this.reserved)],
    });
  }

  public objects(own: Fields): Fields[] {
    const metadata = {
      ...own,
      name: `${own.name}-lb`,
      labels: { ...(own.labels as Fields), [PART_LABEL]: 'exposure' },
    };
    if (hasGateway(this.service.props)) return this.gatewayObjects(metadata);
    const { public: isPublic, allowFrom } = this.service.props.expose!;
    const annotations = isPublic ? undefined : { 'networking.gke.io/load-balancer-type': 'Internal' };
    const spec = {
      type: 'LoadBalancer',
      loadBalancerIP: this.reserved.address,
      loadBalancerSourceRanges: allowFrom,
      // The health check then passes only on a node with a ready copy, and no connection depends on a second node.
      externalTrafficPolicy: 'Local',
    };
    return [serviceOf(this.service, { ...metadata, annotations }, spec)];
  }

  private get port(): string {
    return withStringTokens(`${this.service.props.port ?? DEFAULT_PORT}`);
  }

  private gatewayObjects(metadata: Fields): Fields[] {
    const { props } = this.service;
    const { port = DEFAULT_PORT, readinessPath, expose } = props;
    const { name } = metadata;
    const policy = (kind: string, settings: Fields): Fields => ({
      apiVersion: 'networking.gke.io/v1',
      kind,
      metadata,
      spec: { targetRef: { group: '', kind: 'Service', name }, default: settings },
    });
    const onPort = { portSpecification: 'USE_SERVING_PORT' };
    const timeoutSec = Math.min(probeTimeoutSeconds(props), LONGEST_HEALTH_CHECK_SECONDS);
    return [
      serviceOf(this.service, metadata),
      {
        apiVersion: 'gateway.networking.k8s.io/v1',
        kind: 'Gateway',
        metadata,
        spec: {
          gatewayClassName: expose!.public ? 'gke-l7-regional-external-managed' : 'gke-l7-rilb',
          addresses: [{ type: 'NamedAddress', value: this.reserved.name }],
          listeners: [{ name: 'http', protocol: 'HTTP', port: 80 }],
        },
      },
      {
        apiVersion: 'gateway.networking.k8s.io/v1',
        kind: 'HTTPRoute',
        metadata,
        spec: { parentRefs: [{ name }], rules: [{ backendRefs: [{ name, port }] }] },
      },
      // The gateway does not read the pods' probes, and would ask for /.
      policy('HealthCheckPolicy', {
        timeoutSec,
        checkIntervalSec: timeoutSec,
        config:
          readinessPath === undefined
            ? { type: 'TCP', tcpHealthCheck: onPort }
            : { type: 'HTTP', httpHealthCheck: { ...onPort, requestPath: readinessPath } },
      }),
      // Its own limit, 30 seconds, would cut a streamed answer.
      policy('GCPBackendPolicy', {
        timeoutSec: secondsIn(expose!.timeout ?? '1h'),
        connectionDraining: { drainingTimeoutSec: Math.min(drainSeconds(props), LONGEST_DRAIN_SECONDS) },
      }),
    ];
  }
}
