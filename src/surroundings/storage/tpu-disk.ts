import type { ComputeDisk } from '@cdktf/provider-google/lib/compute-disk';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultProject } from '../../app/default-location';
import { defaultName } from '../../app/default-name';
import type { ITpuStorage } from '../../app/interfaces';
import { readProps } from '../../app/read-props';
import { dataDiskName } from '../../formats/resource-paths';
import { google } from '../../terraform/bindings';
import { TpuApis } from '../apis/tpu-apis';
import { diskStep } from '../startup/steps';
import {
  checkThroughput,
  diskProps,
  existingDiskProps,
  type ExistingDiskProps,
  hostLimitOf,
  type TpuDiskProps,
} from './disk-props';
import { locateExisting, zoneOf } from './locate';
import type { VolumeMounting } from './mounting';
import { protectAtGoogle } from './protection';
import { TpuVolumeBase } from './volume-base';

const DISK_TYPE = 'hyperdisk-ml';

function diskMounting(
  path: string,
  props: Partial<TpuDiskProps>,
  prerequisites: ComputeDisk[] = [],
): VolumeMounting {
  const { name, zone, snapshot = '' } = props;
  return {
    site: { location: zone, diskType: DISK_TYPE, hostLimit: hostLimitOf(props) },
    isReadOnly: true,
    inPods: {
      driver: 'pd',
      volumeHandle: path,
      // Linux's own read-ahead leaves most of the disk's speed unused.
      mountOptions: ['read_ahead_kb=4096'],
      identity: [zone, name, snapshot].join(' '),
    },
    hostStep: ({ mountPath }) => ({ ...diskStep(dataDiskName(0), mountPath, true), attaches: path }),
    prerequisites,
  };
}

class ExistingDisk extends TpuVolumeBase {
  public readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string, props: ExistingDiskProps) {
    super(scope, id);
    const read = readProps(this, props, existingDiskProps, (given, problems) =>
      locateExisting(this, given, problems),
    );
    const { name, zone, project = defaultProject(this, undefined) } = read;
    this._mounting = diskMounting(`projects/${project}/zones/${zone}/disks/${name}`, read);
  }
}

/**
 * A Hyperdisk ML volume, filled from a snapshot, that many hosts read at once. It suits weights, from v5e on.
 * @example
 * const weights = new TpuDisk(this, 'weights', { snapshot: 'llama-70b', throughputMibps: 2400 });
 * new TpuVm(this, 'dev', {
 *   acceleratorType: 'v6e-16',
 *   startupScript: StartupScript.mount(weights, { mountPath: '/mnt/weights' }),
 * });
 */
export class TpuDisk extends TpuVolumeBase {
  /** The Terraform type, for cdktf's matchers such as `toHaveResource`. */
  public static readonly tfResourceType: string = 'google_compute_disk';

  /** A disk that exists. A destroy leaves it as it was. */
  public static fromExisting(scope: Construct, id: string, props: ExistingDiskProps): ITpuStorage {
    return new ExistingDisk(scope, id, props);
  }

  /** The disk. */
  public readonly resource: ComputeDisk;
  /** @internal */
  public readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string, props: TpuDiskProps) {
    super(scope, id);
    const read = readProps(this, props, diskProps, (given, problems) => {
      checkThroughput(given, problems);
      return { name: defaultName(this), ...given, zone: zoneOf(this, given, problems) };
    });
    const { sizeGb, throughputMibps, deletionProtection = true, enableApis = true, ...passedOn } = read;
    this.resource = new (google.ComputeDisk())(this, 'Default', {
      ...passedOn,
      type: DISK_TYPE,
      accessMode: 'READ_ONLY_MANY',
      size: sizeGb,
      provisionedThroughput: throughputMibps,
      // The provider's own limit, 5 minutes, is less than a large snapshot takes.
      timeouts: { create: '1h' },
    });
    this._mounting = diskMounting(this.resource.id, read, [this.resource]);
    protectAtGoogle(this.resource, deletionProtection);
    if (enableApis) TpuApis.enable(TerraformStack.of(this));
  }
}
