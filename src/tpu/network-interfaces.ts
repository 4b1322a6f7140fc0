/** The network interfaces of a TPU's hosts, and the checks on them. */
import type { ComputeSubnetwork } from '@cdktf/provider-google/lib/compute-subnetwork';
import type { Construct } from 'constructs';
import type { ITpuNetwork } from '../app/interfaces';
import type { Placement } from '../app/placement';
import { StackChecks } from '../app/stack-checks';
import { withoutSupport } from '../contract/support-block';
import { lastSegment, networkPath, segmentAfter, subnetworkPath } from '../formats/resource-paths';
import { stepsOf } from '../surroundings/startup/startup-script';
import { referencedResource } from '../terraform/references';
import { isKnown, known } from '../terraform/tokens';
import type { Problems } from '../validation/problems';
import { atMostOne } from '../validation/readers';
import { checkPathProject } from '../validation/values';
import type { CapacityOption } from './capacity-options';
import type { NetworkConfig, VmProps } from './host-props';
import { checkPathRegion } from './located-paths';

const NAT = /^google_compute_router_nat$/;

export function resolveInterfaces(scope: Construct, props: VmProps, problems: Problems): NetworkConfig[] {
  const { network, networkConfig, networkConfigs } = props;
  atMostOne(props, [network ? 'network' : 'networkConfig', 'networkConfigs'], problems);
  if (!network) {
    const interfaces = networkConfigs ?? (networkConfig ? [networkConfig] : []);
    if (interfaces[0]?.subnetwork && isPrivate(interfaces))
      warnOfClosedSubnet(scope, interfaces[0].subnetwork);
    else if (isPrivate(interfaces) && lastSegment(interfaces[0]?.network ?? 'default') === 'default')
      warnOfClosedDefault(scope, props);
    return interfaces;
  }
  for (const key of ['network', 'subnetwork'] as const) {
    if (networkConfig?.[key] === undefined) continue;
    problems
      .at('networkConfig')
      .at(key)
      .refuse(
        'CONFLICTING_PROPS',
        networkConfig[key],
        'The network prop already names it. Keep one of the two.',
      );
  }
  warnIfNoEgress(network, props, problems);
  return [{ ...networkConfig, ...interfaceOn(network) }, ...network.extraNetworks.map(interfaceOn)];
}

export function warnIfNoEgress(network: ITpuNetwork, props: VmProps, problems: Problems): void {
  if (
    !isPrivate([props.networkConfig ?? props.networkConfigs?.[0] ?? {}]) ||
    network.missingEgress.length === 0
  )
    return;
  const cause = `It lacks ${network.missingEgress.join(' and ')}, and the hosts have no external address, so downloads will hang.`;
  problems
    .at('network')
    .warn('NO_EGRESS', network, `${cause} Add what it lacks, or set networkConfig.enableExternalIps.`);
}

/** Holds the hosts' own network, however it is given, against the place where they are to run. */
export function checkInterfacesAt(
  { network, networkConfig, networkConfigs }: VmProps,
  placement: Placement,
  problems: Problems,
): void {
  if (network) return checkRegion(network, placement, problems);
  (networkConfigs ?? [networkConfig ?? {}]).forEach((config, index) => {
    const at = (networkConfigs ? problems.at('networkConfigs').at(index) : problems.at('networkConfig')).at(
      'subnetwork',
    );
    checkPathRegion(config.subnetwork, placement, at);
    checkPathProject(config.subnetwork, segmentAfter('projects', known(config.network)), 'its network', at);
  });
}

export function interfaceOn(network: ITpuNetwork): NetworkConfig {
  return { network: network.networkId, subnetwork: network.subnetworkId };
}

export function isPrivate(interfaces: readonly NetworkConfig[]): boolean {
  return !interfaces.some(({ enableExternalIps }) => enableExternalIps);
}

export function checkRegion(network: ITpuNetwork, { region, zone }: Placement, problems: Problems): void {
  const elsewhere = [network, ...network.extraNetworks].find(
    (each) => isKnown(each.region) && each.region !== region,
  );
  if (!elsewhere || !isKnown(region)) return;
  const remedy = `${elsewhere.node.path} is in ${elsewhere.region}, but the TPU is in ${zone ?? region}. Use a network with a subnet in ${region}, or move the TPU to ${elsewhere.region}.`;
  problems.at('network').refuse('REGION_MISMATCH', network, remedy);
}

/** Google answers with full paths, and a provider that sent short names would see a change for ever. */
export function withFullPaths(config: NetworkConfig, placement: Placement): NetworkConfig {
  const { network, subnetwork } = config;
  // The project of a network that is a token is not known, so its subnetwork's name stays short.
  const canCompleteSubnetwork = isKnown(subnetwork) && (network === undefined || isKnown(network));
  return {
    ...config,
    network: isKnown(network) ? networkPath(network, placement.project) : network,
    subnetwork: canCompleteSubnetwork
      ? subnetworkPath(subnetwork, network, placement.project, placement.region)
      : subnetwork,
  };
}

function warnOfClosedSubnet(scope: Construct, subnetwork: string): void {
  const subnet = referencedResource(subnetwork, 'google_compute_subnetwork') as ComputeSubnetwork | undefined;
  if (!subnet) return;
  StackChecks.of(scope).add((review) => {
    if (subnet.privateIpGoogleAccessInput || review.resourcesOf(NAT).length > 0) return;
    const cause = `The hosts have no external address, and ${subnet.node.path} has neither Private Google Access nor a Cloud NAT in this app.`;
    review.problemsOf(scope).warn('NO_EGRESS', subnetwork, `${cause} Add them, or use a TpuNetwork.`);
  });
}

const DOWNLOAD =
  /\b(?:(?:pip[x3]?|uv|poetry|conda|mamba|npm|snap|apt|apt-get)["']? [^\n]{0,80}(?:install|update|sync)|git clone|docker (?:pull|run)|(?:hf|huggingface-cli) download|gcloud|gsutil|gcsfuse|mount_nfs|mount_lustre|wget|curl(?![^\n]{0,200}metadata))\b/;

function warnOfClosedDefault(scope: Construct, { startupScript, metadata, ...props }: VmProps): void {
  const texts = startupScript
    ? stepsOf(startupScript).flatMap(({ pip, source, shell }) => (pip ? [] : (source ?? shell)))
    : [known(metadata)?.['startup-script'] ?? ''];
  const installs = stepsOf(startupScript).some(
    ({ pip }) => pip && (pip.python || !pip.packages.includes('--no-index')),
  );
  const download = installs ? 'pip install' : DOWNLOAD.exec(withoutSupport(texts.join('\n')))?.[0];
  const everyOptionHasNetwork = (props as { capacityOptions?: CapacityOption[] }).capacityOptions?.every(
    ({ network }) => network,
  );
  if (!download || everyOptionHasNetwork) return;
  StackChecks.of(scope).add((review) => {
    // The NAT of a TpuNetwork that the app creates is on another network.
    if (
      review.resourcesOf(NAT).some(({ node }) => !('subnetworkId' in node.scope! && 'resource' in node.scope))
    )
      return;
    const cause = `The startup script runs \`${download}\`, but the hosts have no external address, and the default network has no Cloud NAT unless someone added one.`;
    review
      .problemsOf(scope)
      .warn('NO_EGRESS', undefined, `${cause} Use a TpuNetwork, or set networkConfig.enableExternalIps.`);
  });
}
