import type { Construct } from 'constructs';
import { Placement } from '../app/placement';
import { labelOf } from '../catalog/shapes';
import { googleProviderFor } from '../terraform/providers';
import { resolveDisks } from '../tpu/disks';
import { checkHostsAt } from '../tpu/host-location';
import type { AttachedDisk, NetworkConfig, ServiceAccount } from '../tpu/host-props';
import { resolveMetadata, resolveServiceAccount, resolveTags } from '../tpu/host-settings';
import { checkReservationZone } from '../tpu/located-paths';
import { type MachineShape, resolveMachine } from '../tpu/machine-props';
import { resolveInterfaces, withFullPaths } from '../tpu/network-interfaces';
import { attachStorage } from '../tpu/mounted-storage';
import { checkScript } from '../tpu/script-checks';
import { nameOf } from '../tpu/tpu-props';
import type { Problems } from '../validation/problems';
import { plainFlag } from '../validation/readers';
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

export function resolveSlice(scope: Construct, props: TpuSliceProps, problems: Problems): ResolvedSlice {
  const placement = new Placement(props, () => googleProviderFor(scope, props.provider));
  const shape = resolveMachine(props, 'compute', problems);
  const image = props.bootDiskConfig?.sourceImage ?? shape?.traits?.bootImage;
  if (shape && !image) {
    problems
      .at('bootDiskConfig')
      .at('sourceImage')
      .refuse('MISSING_PROP', undefined, `The image for ${labelOf(shape)} is not known. Set it.`);
  }
  checkHostsAt(props, placement, problems);
  const { props: mounting, attached } = attachStorage(scope, props, props.dataDisks ?? []);
  checkScript(scope, mounting, { image, disks: [...(props.dataDisks ?? []), ...attached] }, problems);
  checkReservationZone(props.reservationName, placement, problems.at('reservationName'));
  const interfaces = resolveInterfaces(scope, props, problems).map((each) => withFullPaths(each, placement));
  interfaces.forEach((config, index) => {
    const at = props.networkConfigs ? problems.at('networkConfigs').at(index) : problems.at('networkConfig');
    for (const key of ['enableExternalIps', 'canIpForward'] as const)
      plainFlag(config[key] ?? false, at.at(key));
  });
  return {
    props,
    placement,
    name: nameOf(scope, props, problems),
    shape: shape!,
    image: image!,
    interfaces: interfaces.length > 0 ? interfaces : [{}],
    disks: [...(resolveDisks(props.dataDisks, { shape, placement }, problems) ?? []), ...attached],
    serviceAccount: resolveServiceAccount(props, problems),
    metadata: resolveMetadata(scope, mounting, problems),
    tags: resolveTags(props, problems),
  };
}
