import type { ComputeNetwork } from '@cdktf/provider-google/lib/compute-network';
import type { ComputeSubnetwork } from '@cdktf/provider-google/lib/compute-subnetwork';
import type { Construct } from 'constructs';
import { defaultRegion } from '../../app/default-location';
import { defaultName } from '../../app/default-name';
import type { ITpuNetwork } from '../../app/interfaces';
import { google } from '../../terraform/bindings';
import { DEFAULT_PROXY_BLOCK } from './additions';
import { ExistingNetwork } from './existing-network';
import { TpuNetworkBase } from './network-base';
import { type ExistingNetworkProps, NatMode, networkProps, type TpuNetworkProps } from './network-props';

/**
 * A private network for TPUs: jumbo frames, Private Google Access, NAT, SSH through IAP and nothing open to the internet.
 * @example
 * const network = new TpuNetwork(this, 'network');
 * new TpuVm(this, 'dev', { acceleratorType: 'v6e-4', network });
 */
export class TpuNetwork extends TpuNetworkBase {
  /** The Terraform type, for cdktf's matchers such as `toHaveResource`. */
  public static readonly tfResourceType: string = 'google_compute_network';

  /** A network that exists. Nothing is created unless the props ask for it. */
  public static fromExisting(scope: Construct, id: string, props: ExistingNetworkProps = {}): ITpuNetwork {
    return new ExistingNetwork(scope, id, props);
  }

  /** The VPC. */
  public readonly resource: ComputeNetwork;
  /** The subnet. */
  public readonly subnetwork: ComputeSubnetwork;
  public readonly networkId: string;
  public readonly subnetworkId: string;
  public readonly region: string;
  public readonly workerTag?: string;

  constructor(scope: Construct, id: string, props: TpuNetworkProps = {}) {
    super(scope, id);
    const read = this._read(props, networkProps, () => ({
      cidrBlock: '10.0.0.0/16',
      nat: NatMode.CREATE,
      proxyCidrBlock: DEFAULT_PROXY_BLOCK,
      createServicePeering: true,
    }));
    const { name = defaultName(this), mtu = 8896, project, provider, dependsOn } = read;
    this.region = read.region ?? defaultRegion(this, provider, 'region');
    this.resource = new (google.ComputeNetwork())(this, 'Default', {
      project,
      provider,
      dependsOn,
      name,
      mtu,
      autoCreateSubnetworks: false,
    });
    this.networkId = this.resource.id;
    this.subnetwork = new (google.ComputeSubnetwork())(this, 'Subnet', {
      project,
      provider,
      name,
      region: this.region,
      network: this.networkId,
      ipCidrRange: read.cidrBlock,
      privateIpGoogleAccess: true,
    });
    this.subnetworkId = this.subnetwork.id;
    this.workerTag = name;
    this._addNatAndFirewall(name);
  }
}
