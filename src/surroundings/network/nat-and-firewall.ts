/** What a TPU needs on a network, whoever made the network. */
import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { ITpuNetwork } from '../../app/interfaces';
import { google } from '../../terraform/bindings';
import { replacedWith } from '../../terraform/references';
import { NatMode, type TpuNetworkOptions } from './network-props';

const IAP_RANGE = '35.235.240.0/20';

type Network = ITpuNetwork & Construct;

export function createNatAndFirewall(
  network: Network,
  name: string,
  options: TpuNetworkOptions,
): TerraformResource[] {
  return [
    ...(options.nat === NatMode.CREATE ? [createNat(network, name, options)] : []),
    ...(network.workerTag ? createFirewallRules(network, network.workerTag, options) : []),
  ];
}

function createNat(
  network: Network,
  name: string,
  { project, provider, dependsOn }: TpuNetworkOptions,
): TerraformResource {
  const shared = { project, provider, dependsOn, name, region: network.region };
  const router = new (google.ComputeRouter())(network, 'Router', { ...shared, network: network.networkId });
  return new (google.ComputeRouterNat())(network, 'Nat', {
    ...shared,
    // Google refuses to delete a subnet while a NAT names it, and the provider would update the NAT only afterwards.
    lifecycle: replacedWith(network, network.subnetworkId, 'google_compute_subnetwork'),
    router: router.name,
    natIpAllocateOption: 'AUTO_ONLY',
    sourceSubnetworkIpRangesToNat: 'LIST_OF_SUBNETWORKS',
    subnetwork: [{ name: network.subnetworkId, sourceIpRangesToNat: ['ALL_IP_RANGES'] }],
    // The default of 64 ports for each host is too few for a parallel download.
    enableDynamicPortAllocation: true,
    enableEndpointIndependentMapping: false,
  });
}

function createFirewallRules(
  network: Network,
  tag: string,
  { project, provider, dependsOn }: TpuNetworkOptions,
): TerraformResource[] {
  const Firewall = google.ComputeFirewall();
  const shared = {
    project,
    provider,
    dependsOn,
    network: network.networkId,
    direction: 'INGRESS',
    targetTags: [tag],
  };
  return [
    new Firewall(network, 'AllowIap', {
      ...shared,
      name: `${tag}-iap`,
      sourceRanges: [IAP_RANGE],
      allow: [{ protocol: 'tcp', ports: ['22'] }],
    }),
    // No port list: JAX has moved its ports between releases.
    new Firewall(network, 'AllowWorkers', {
      ...shared,
      name: `${tag}-workers`,
      sourceTags: [tag],
      allow: [{ protocol: 'all' }],
    }),
  ];
}
