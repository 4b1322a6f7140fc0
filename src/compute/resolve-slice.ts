import type { Construct } from 'constructs';
import { labelOf } from '../catalog/shapes';
import { resolveDisks } from '../common/disks';
import type { AttachedDisk, NetworkConfig, ServiceAccount } from '../common/host-props';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../common/host-settings';
import { resolveInterfaces, withFullPaths } from '../common/interfaces';
import { type MachineShape, resolveMachine } from '../common/machine-props';
import { nameOf } from '../common/props';
import { Placement } from '../core/placement';
import { googleProviderFor } from '../core/providers';
import { plainFlag } from '../core/readers';
import type { Site } from '../core/site';
import type { TpuSliceProps } from './slice-props';

export interface ResolvedSlice {
  readonly props: TpuSliceProps;
  readonly name: string;
  readonly shape: MachineShape;
  readonly placement: Placement;
  readonly image: string;
  readonly interfaces: NetworkConfig[];
  readonly disks: AttachedDisk[];
  readonly serviceAccount?: ServiceAccount;
  readonly metadata?: Record<string, string>;
  readonly tags?: string[];
}

export function resolveSlice(scope: Construct, props: TpuSliceProps, site: Site): ResolvedSlice {
  const placement = new Placement(props, () => googleProviderFor(scope, props.provider));
  const shape = resolveMachine(props, 'compute', site);
  const image = props.bootDiskConfig?.sourceImage ?? shape?.traits?.bootImage;
  if (shape && !image) {
    site
      .at('bootDiskConfig')
      .at('sourceImage')
      .refuse('MISSING_PROP', undefined, `The image for ${labelOf(shape)} is not known. Set it.`);
  }
  if (shape && shape.hosts > 1 && props.replaceOnScriptChange === false) {
    const remedy =
      'A slice of several hosts cannot be updated, so a new script always replaces it. Leave the prop out.';
    site.at('replaceOnScriptChange').refuse('CONFLICTING_PROPS', false, remedy);
  }
  const interfaces = resolveInterfaces(scope, props, placement, site).map((each) =>
    withFullPaths(each, placement),
  );
  interfaces.forEach((config, index) => {
    const at = props.networkConfigs ? site.at('networkConfigs').at(index) : site.at('networkConfig');
    for (const key of ['enableExternalIps', 'canIpForward'] as const)
      plainFlag(config[key] ?? false, at.at(key));
  });
  return {
    props,
    placement,
    name: nameOf(scope, props, site),
    shape: shape!,
    image: image!,
    interfaces: interfaces.length > 0 ? interfaces : [{}],
    disks: resolveDisks(props.dataDisks, { shape, placement }, site) ?? [],
    serviceAccount: resolveServiceAccount(props, site),
    metadata: resolveMetadata(scope, props, site),
    tags: resolveTags(props, site),
  };
}
