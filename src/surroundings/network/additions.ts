/** What a network gets only once storage or a gateway needs it. One that exists gets only what its props ask for. */
import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuNetwork } from '../../app/interfaces';
import { google } from '../../terraform/bindings';
import { dependOn } from '../../terraform/dependencies';
import type { ExistingNetworkProps } from './network-props';

/** Outside the ranges of the default subnet, of auto-mode networks, of GKE's pods and of TPU Nodes. */
export const DEFAULT_PROXY_BLOCK = '192.168.254.0/23';
const PEERED_PREFIX = 20;
const LUSTRE_PORT = '988';

export class NetworkAdditions {
  private peering?: TerraformResource[];
  private proxies?: TerraformResource;

  constructor(
    private readonly network: ITpuNetwork & Construct,
    private readonly name: string,
    private readonly options: ExistingNetworkProps,
  ) {}

  public get isShared(): boolean {
    return this.options.sharedVpc !== undefined;
  }

  public get proxyCidrBlock(): string | undefined {
    return this.options.proxyCidrBlock;
  }

  /** Private services access, through which Google's own networks reach this one. */
  public servicePeering(): TerraformResource[] {
    if (!this.options.createServicePeering) return [];
    if (this.peering) return this.peering;
    const { network, name } = this;
    const { project, provider, dependsOn } = this.options;
    const range = new (google.ComputeGlobalAddress())(network, 'PeeredRange', {
      ...{ project, provider, dependsOn },
      name: `${name}-peered`,
      network: network.networkId,
      purpose: 'VPC_PEERING',
      addressType: 'INTERNAL',
      prefixLength: PEERED_PREFIX,
    });
    // Google picks a free range, and must see the subnet's to avoid it.
    dependOn(range, [network.node.tryFindChild('Subnet') ?? []].flat() as TerraformResource[]);
    const connection = new (google.ServiceNetworkingConnection())(network, 'Peering', {
      provider,
      network: network.networkId,
      service: 'servicenetworking.googleapis.com',
      reservedPeeringRanges: [range.name],
    });
    const from = [`${range.address}/${PEERED_PREFIX}`];
    return (this.peering = [
      connection,
      ...this.allow(network, 'AllowLustre', `${name}-lustre`, from, [LUSTRE_PORT]),
    ]);
  }

  /** The subnet of a regional gateway's proxies. A network has one in each region. */
  public proxySubnet(): TerraformResource[] {
    const { network, name } = this;
    const { project, provider, dependsOn, proxyCidrBlock } = this.options;
    if (proxyCidrBlock === undefined) return [];
    this.proxies ??= new (google.ComputeSubnetwork())(network, 'ProxySubnet', {
      ...{ project, provider, dependsOn },
      name: `${name}-proxies`,
      region: network.region,
      network: network.networkId,
      ipCidrRange: proxyCidrBlock,
      purpose: 'REGIONAL_MANAGED_PROXY',
      role: 'ACTIVE',
    });
    return [this.proxies];
  }

  /** A firewall rule for TCP. It names no tag, which the nodes of a compute class would lack. */
  public allow(
    scope: Construct,
    id: string,
    name: string,
    sourceRanges: string[],
    ports?: string[],
  ): TerraformResource[] {
    if (!this.network.workerTag) return [];
    const { project } = this.options;
    const provider = [this.options.provider].find((each) => each?.cdktfStack === TerraformStack.of(scope));
    const network = this.network.networkId;
    const rule = { name, network, direction: 'INGRESS', sourceRanges, allow: [{ protocol: 'tcp', ports }] };
    return [new (google.ComputeFirewall())(scope, id, { ...rule, project, provider })];
  }
}
