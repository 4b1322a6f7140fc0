import ipaddr from 'ipaddr.js';
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { action, computeResource, computeService, link, pathOf, read } from './compute';
import { check, last, projectOf } from './service';

/** An auto-mode network has a subnetwork of its own name in every region. */
export function subnetworkAt(cloud: Cloud, path: string): Json {
  cloud.findOrAssume(projectOf(path));
  const network = cloud.find(`${projectOf(path)}/global/networks/${last(path)}`);
  if (cloud.find(path) || !network?.autoCreateSubnetworks) return cloud.get(path);
  return { name: last(path), selfLink: link(path), network: network.selfLink, ipCidrRange: '10.128.0.0/20' };
}

function inNetwork(cloud: Cloud, path: string, sent: Json): Json {
  const network = pathOf(sent.network, path);
  return { ...sent, network: cloud.get(network).selfLink, uses: [network] };
}

function contains(outer: string, inner: string): boolean {
  const [wide, [address, prefix]] = [ipaddr.parseCIDR(outer), ipaddr.parseCIDR(inner)];
  return prefix >= wide[1] && address.match(wide);
}

function buildAddress(cloud: Cloud, path: string, sent: Json): Json {
  const host = +cloud.nextId() % 256;
  const address = { addressType: 'EXTERNAL', networkTier: 'PREMIUM', labelFingerprint: 'bGFiZWxz', ...sent };
  if (sent.purpose === 'VPC_PEERING')
    return { ...inNetwork(cloud, path, address), address: `10.${host}.0.0` };
  if (address.addressType === 'EXTERNAL') {
    check(!sent.subnetwork && !sent.purpose, 'An external address has no subnetwork and no purpose.');
    return { ...address, address: `203.0.113.${host}` };
  }
  const subnetwork = pathOf(sent.subnetwork, path);
  const { selfLink, ipCidrRange } = subnetworkAt(cloud, subnetwork);
  return {
    ...address,
    subnetwork: selfLink,
    address: ipCidrRange.replace(/\d+\/\d+$/, host),
    uses: [subnetwork],
  };
}

const builds = {
  addresses: computeResource(buildAddress),
  networks: computeResource((_, __, sent) => ({
    mtu: 1460,
    networkFirewallPolicyEnforcementOrder: 'AFTER_CLASSIC_FIREWALL',
    ...sent,
    routingConfig: { routingMode: 'REGIONAL', bgpBestPathSelectionMode: 'LEGACY' },
  })),
  subnetworks: computeResource((cloud, path, sent) => ({
    purpose: 'PRIVATE',
    stackType: 'IPV4_ONLY',
    privateIpv6GoogleAccess: 'DISABLE_GOOGLE_ACCESS',
    fingerprint: 'c3VibmV0',
    ...inNetwork(cloud, path, sent),
  })),
  firewalls: computeResource((cloud, path, sent) => ({ priority: 1000, ...inNetwork(cloud, path, sent) })),
  routers: computeResource(inNetwork),
};

function setNats(router: Json, { nats }: Json, { cloud, path }: Json): void {
  const subnetworks = (nats ?? []).flatMap((nat: Json) => nat.subnetworks ?? []);
  for (const entry of subnetworks) {
    const { selfLink, network } = subnetworkAt(cloud, pathOf(entry.name, path));
    check(network === router.network, `The subnetwork '${entry.name}' is not in the router's network.`);
    entry.name = selfLink;
  }
  router.nats = nats?.map((nat: Json) => ({ type: 'PUBLIC', endpointTypes: ['ENDPOINT_TYPE_VM'], ...nat }));
  router.uses = [router.network, ...subnetworks.map(({ name }: Json) => name)].map((each) =>
    pathOf(each, path),
  );
}

export const networks = computeService(builds, [
  read('subnetworks', subnetworkAt),
  action('POST', 'addresses', 'setLabels', (address, { labels }) => (address.labels = labels)),
  action('PATCH', 'networks', '', (network, { mtu = network.mtu }) => (network.mtu = mtu)),
  action('PATCH', 'routers', '', setNats),
  action('PATCH', 'firewalls', '', (rule, sent, { cloud, path }) =>
    Object.assign(rule, inNetwork(cloud, path, { ...rule, ...sent })),
  ),
  action('POST', 'subnetworks', 'expandIpCidrRange', (subnetwork, { ipCidrRange }) => {
    check(contains(ipCidrRange, subnetwork.ipCidrRange), 'The new range must contain the old one.');
    subnetwork.ipCidrRange = ipCidrRange;
  }),
]);
