import type { Construct } from 'constructs';
import { labelOf } from '../../catalog/shapes';
import { known } from '../../terraform/tokens';
import type { ServiceAccount } from '../../tpu/host-props';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../../tpu/host-settings';
import { type MachineShape, resolveMachine } from '../../tpu/machine-props';
import { checkRegion } from '../../tpu/network-interfaces';
import { nameOf } from '../../tpu/tpu-props';
import { rfc1035Name } from '../../validation/names';
import type { Problems } from '../../validation/problems';
import { atMostOne } from '../../validation/readers';
import { isTpuCluster } from '../common/cluster-details';
import { checkGkeVersion, FEATURES, needOfShape, unmetNeed } from '../common/gke-version';
import { locatePool, type PoolLocation } from './locate-pool';
import { inheritFromCluster } from './membership';
import type { PoolProps } from './node-pool-props';
import { resolveSizes, type Sizes } from './pool-sizes';

export interface ResolvedPool extends Sizes, PoolLocation {
  readonly props: PoolProps;
  readonly shape: MachineShape;
  /** One for each pool. */
  readonly names: string[];
  /** Whether `props.identity` is the cluster's. */
  readonly inheritsIdentity: boolean;
  readonly serviceAccount?: ServiceAccount;
  readonly metadata?: Record<string, string>;
  readonly tags?: string[];
}

const MAX_QUEUED_HOSTS = 1000;

export function resolvePool(scope: Construct, given: PoolProps, problems: Problems): ResolvedPool {
  atMostOne(given, [given.spot ? 'spot' : 'reservationName', 'queuedProvisioning'], problems);
  const impliesFlexStart = given.queuedProvisioning && !problems.at('queuedProvisioning').refused;
  const name = nameOf(scope, given, problems);
  const props = {
    ...inheritFromCluster(scope, given, name, problems),
    flexStart: given.flexStart ?? (impliesFlexStart ? {} : undefined),
  };
  atMostOne(props, ['zone', 'zones'], problems);
  const shape = resolveMachine(props, 'gke', problems);
  const sizes = shape ? resolveSizes(props, shape, problems) : { pools: [], slices: 0 };
  if (shape) checkFitsShape(props, shape, problems);
  if (shape) checkVersions(props, shape, problems);
  const vtpm = props.shieldedInstanceConfig?.enableVtpm;
  if (vtpm !== undefined && vtpm !== true) {
    const remedy = "GKE's nodes always have a vTPM. Set it to true, or leave it out.";
    problems.at('shieldedInstanceConfig').at('enableVtpm').refuse('ROUTE_UNSUPPORTED', vtpm, remedy);
  }
  if (props.flexStart && props.autoRepair === true) {
    problems
      .at('autoRepair')
      .refuse(
        'CONFLICTING_PROPS',
        true,
        'Flex-start needs autoscaling from 0 and autoRepair false. Leave it out.',
      );
  }
  if (/ubuntu/i.test(known(props.bootDiskConfig?.sourceImage) ?? '')) {
    problems
      .at('bootDiskConfig')
      .at('sourceImage')
      .refuse(
        'INVALID_VALUE',
        props.bootDiskConfig?.sourceImage,
        'TPU nodes cannot run Ubuntu. Use COS_CONTAINERD.',
      );
  }

  if (props.acceleratorNetworkProfile !== undefined && props.network?.extraNetworks.length) {
    const remedy = `It creates the further networks, and ${props.network.node.path} has extraNetworks. Keep one of the two.`;
    problems
      .at('acceleratorNetworkProfile')
      .refuse('CONFLICTING_PROPS', props.acceleratorNetworkProfile, remedy);
  }
  checkProviderSends(props, problems);

  const names = sizes.pools.map((_, index) => (index === 0 ? name : `${name}-${index}`));
  if (names.length > 1) rfc1035Name(40 - `-${names.length - 1}`.length)(name, problems.at('name'));
  const located = locatePool(scope, props, problems);
  if (props.network) checkRegion(props.network, located.placement, problems);
  return {
    ...sizes,
    ...located,
    props,
    names,
    shape: shape!,
    inheritsIdentity: props.identity !== given.identity,
    serviceAccount: resolveServiceAccount(props, problems),
    metadata: resolveMetadata(scope, props, problems),
    tags: resolveTags(props, problems),
  };
}

function checkVersions(
  { cluster, nodeVersion, flexStart }: PoolProps,
  shape: MachineShape,
  problems: Problems,
): void {
  const needs = [needOfShape(shape), flexStart && FEATURES.flexStart];
  if (isTpuCluster(cluster)) checkGkeVersion(cluster, needs, problems);
  const unmet = unmetNeed(nodeVersion, needs);
  if (unmet)
    problems
      .at('nodeVersion')
      .refuse('GKE_VERSION', nodeVersion, `That is too old: ${unmet}. Raise it, or leave it out.`);
}

function checkProviderSends({ maintenanceInterval, provider }: PoolProps, problems: Problems): void {
  if (maintenanceInterval === undefined || provider?.terraformResourceType === 'google-beta') return;
  const remedy =
    'The google provider accepts it and never sends it. Pass a GoogleBetaProvider as provider, or leave it out.';
  problems.at('maintenanceInterval').refuse('PROVIDER_CANNOT_CARRY', maintenanceInterval, remedy);
}

function checkFitsShape(
  { queuedProvisioning, placementPolicyName }: PoolProps,
  shape: MachineShape,
  problems: Problems,
): void {
  for (const [prop, value] of Object.entries({ queuedProvisioning, placementPolicyName })) {
    if (!value || shape.hosts > 1) continue;
    problems
      .at(prop)
      .refuse(
        'CONFLICTING_PROPS',
        value,
        `It is for slices of several hosts, and ${labelOf(shape)} is one. Leave it out.`,
      );
  }
  if (queuedProvisioning && shape.hosts > MAX_QUEUED_HOSTS) {
    const remedy = `A queued request covers at most ${MAX_QUEUED_HOSTS} hosts, and ${labelOf(shape)} has ${shape.hosts}. Use smaller slices.`;
    problems.at('queuedProvisioning').refuse('FLEX_START_LIMIT', true, remedy);
  }
}
