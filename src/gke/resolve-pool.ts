import type { Construct } from 'constructs';
import { labelOf } from '../catalog/shapes';
import type { ServiceAccount } from '../common/host-props';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../common/host-settings';
import { checkRegion } from '../common/interfaces';
import { type MachineShape, resolveMachine } from '../common/machine-props';
import { nameOf } from '../common/props';
import { regionOfZone, segmentAfter } from '../core/formats/resource-paths';
import { rfc1035Name } from '../core/names';
import { Placement } from '../core/placement';
import { forgetProviders, googleProviderFor } from '../core/providers';
import { atMostOne } from '../core/readers';
import type { Site } from '../core/site';
import { isKnown, known } from '../core/tokens';
import { isRegion } from '../core/values';
import type { TpuNodePoolProps } from './node-pool-props';
import { resolveSizes, type Sizes } from './pool-sizes';

export interface ResolvedPool extends Sizes {
  readonly props: TpuNodePoolProps;
  readonly shape: MachineShape;
  readonly placement: Placement;
  readonly cluster: string;
  readonly location: string;
  /** One for each pool. */
  readonly names: string[];
  readonly serviceAccount?: ServiceAccount;
  readonly metadata?: Record<string, string>;
  readonly tags?: string[];
}

const MAX_QUEUED_HOSTS = 1000;

export function resolvePool(scope: Construct, given: TpuNodePoolProps, site: Site): ResolvedPool {
  atMostOne(given, [given.spot ? 'spot' : 'reservationName', 'queuedProvisioning'], site);
  const impliesFlexStart = given.queuedProvisioning && !site.at('queuedProvisioning').refused;
  const props = { ...given, flexStart: given.flexStart ?? (impliesFlexStart ? {} : undefined) };
  const shape = resolveMachine(props, 'gke', site);
  const sizes = shape ? resolveSizes(props, shape, site) : { pools: [], slices: 0 };
  if (shape) checkFitsShape(props, shape, site);
  if (props.flexStart && props.autoRepair === true) {
    site
      .at('autoRepair')
      .refuse(
        'CONFLICTING_PROPS',
        true,
        'Flex-start needs autoscaling from 0 and autoRepair false. Leave it out.',
      );
  }
  if (/ubuntu/i.test(known(props.bootDiskConfig?.sourceImage) ?? '')) {
    site
      .at('bootDiskConfig')
      .at('sourceImage')
      .refuse(
        'INVALID_VALUE',
        props.bootDiskConfig?.sourceImage,
        'TPU nodes cannot run Ubuntu. Use COS_CONTAINERD.',
      );
  }

  checkProviderSends(props, site);

  const name = nameOf(scope, props, site);
  const names = sizes.pools.map((_, index) => (index === 0 ? name : `${name}-${index}`));
  if (names.length > 1) rfc1035Name(40 - `-${names.length - 1}`.length)(name, site.at('name'));
  const located = locate(scope, props, site);
  if (props.network) checkRegion(props.network, located.placement, site);
  return {
    ...sizes,
    ...located,
    props,
    names,
    shape: shape!,
    serviceAccount: resolveServiceAccount(props, site),
    metadata: resolveMetadata(scope, props, site),
    tags: resolveTags(props, site),
  };
}

function checkProviderSends({ maintenanceInterval, provider }: TpuNodePoolProps, site: Site): void {
  if (maintenanceInterval === undefined || provider?.terraformResourceType === 'google-beta') return;
  const remedy =
    'The google provider accepts it and never sends it. Pass a GoogleBetaProvider as provider, or leave it out.';
  site.at('maintenanceInterval').refuse('PROVIDER_CANNOT_CARRY', maintenanceInterval, remedy);
}

function checkFitsShape(
  { queuedProvisioning, placementPolicyName }: TpuNodePoolProps,
  shape: MachineShape,
  site: Site,
): void {
  for (const [prop, value] of Object.entries({ queuedProvisioning, placementPolicyName })) {
    if (!value || shape.hosts > 1) continue;
    site
      .at(prop)
      .refuse(
        'CONFLICTING_PROPS',
        value,
        `It is for slices of several hosts, and ${labelOf(shape)} is one. Leave it out.`,
      );
  }
  if (queuedProvisioning && shape.hosts > MAX_QUEUED_HOSTS) {
    const remedy = `A queued request covers at most ${MAX_QUEUED_HOSTS} hosts, and ${labelOf(shape)} has ${shape.hosts}. Use smaller slices.`;
    site.at('queuedProvisioning').refuse('FLEX_START_LIMIT', true, remedy);
  }
}

function locate(
  scope: Construct,
  props: TpuNodePoolProps,
  site: Site,
): Pick<ResolvedPool, 'placement' | 'cluster' | 'location'> {
  const { cluster = '' } = props;
  const isText = typeof cluster === 'string';
  const ofCluster = isText
    ? (segmentAfter('locations', cluster) ?? segmentAfter('zones', cluster))
    : cluster.locationInput;
  const location = props.location ?? ofCluster;
  const project = props.project ?? (isText ? segmentAfter('projects', cluster) : cluster.projectInput);
  const zone = props.zone ?? (isKnown(location) && !isRegion(location) ? location : undefined);
  const placement = new Placement({ project, zone }, () => googleProviderFor(scope, props.provider));
  if (placement.zone === undefined) forgetProviders(scope);

  if (placement.zone === undefined && !site.at('zone').refused) {
    site
      .at('zone')
      .refuse(
        'MISSING_PROP',
        undefined,
        "A slice lives in one zone. Set it, as in 'us-east5-a', here or on a provider declared above.",
      );
  }
  if (
    isKnown(location) &&
    isKnown(placement.zone) &&
    placement.region !== (isRegion(location) ? location : regionOfZone(location))
  ) {
    site
      .at('zone')
      .refuse(
        'REGION_MISMATCH',
        placement.zone,
        `The cluster is in ${location}. Choose a zone in its region.`,
      );
  }
  return {
    placement,
    cluster: isText ? cluster : cluster.id,
    location: location ?? (isText ? placement.zone! : cluster.location),
  };
}
