import { type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultName } from '../../app/default-name';
import type { ITpuStorage } from '../../app/interfaces';
import { Placement } from '../../app/placement';
import { readProps } from '../../app/read-props';
import { google } from '../../terraform/bindings';
import { dependOn, resourcesOf } from '../../terraform/dependencies';
import { baseName } from '../../terraform/expressions';
import { keepAttributes } from '../../terraform/kept-attributes';
import { TerraformData } from '../../terraform/terraform-data';
import { withStringTokens } from '../../terraform/tokens';
import { TpuApis } from '../apis/tpu-apis';
import { additionsOf } from '../network/network-base';
import { ExistingFileSystem } from './existing-file-system';
import { filestoreMounting, lustreMounting } from './file-system-mounting';
import {
  checkFileSystem,
  DEFAULT_THROUGHPUT,
  type ExistingFileSystemProps,
  FilestoreTier,
  fileSystemProps,
  FileSystemType,
  type TpuFileSystemProps,
} from './file-system-props';
import { zoneOf } from './locate';
import type { VolumeMounting } from './mounting';
import { preventDestroy, protectAtGoogle } from './protection';
import { TpuVolumeBase } from './volume-base';

type Resolved = TpuFileSystemProps &
  Required<Pick<TpuFileSystemProps, 'name' | 'zone' | 'deletionProtection'>>;
type Made = [resource: TerraformResource, mounting: VolumeMounting];

const SHARE = 'share';
// The provider's own limit, 20 minutes, is less than a large instance takes.
const TIMEOUTS = { create: '2h', update: '2h', delete: '1h' };
// The provider plans a new name as an update, and would send it to an instance of that name.
const FILESTORE_NAME = {
  path: ['name'],
  prop: 'name',
  advice: 'An instance cannot be renamed. Undo the edit, or add a second TpuFileSystem and copy the files.',
};

/**
 * A file system that every host can write: Filestore, or Managed Lustre.
 * @example
 * const network = new TpuNetwork(this, 'network');
 * const data = new TpuFileSystem(this, 'data', { network, sizeGb: 1024 });
 * new TpuVm(this, 'dev', {
 *   acceleratorType: 'v6e-4',
 *   network,
 *   startupScript: StartupScript.mount(data, { mountPath: '/mnt/data' }),
 * });
 */
export class TpuFileSystem extends TpuVolumeBase {
  /** A file system that exists. It is looked up at plan, and a destroy leaves it as it was. */
  public static fromExisting(scope: Construct, id: string, props: ExistingFileSystemProps): ITpuStorage {
    return new ExistingFileSystem(scope, id, props);
  }

  /** The `google_filestore_instance` or the `google_lustre_instance`. */
  public readonly resource: TerraformResource;
  /** @internal */
  public readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string, props: TpuFileSystemProps) {
    super(scope, id);
    const read = readProps(this, props, fileSystemProps, (given, problems): Resolved => {
      checkFileSystem(given, problems);
      return {
        name: defaultName(this),
        deletionProtection: true,
        ...given,
        zone: zoneOf(this, given, problems),
      };
    });
    [this.resource, this._mounting] =
      read.type === FileSystemType.LUSTRE ? this.createLustre(read) : this.createFilestore(read);
    protectAtGoogle(this.resource, read.deletionProtection);
    // Another type is another address, so the instance's own guard would leave the code with it.
    const typeGuard = new TerraformData(this, 'Type');
    typeGuard.addOverride('triggers_replace', read.type ?? FileSystemType.FILESTORE);
    if (read.deletionProtection) preventDestroy(typeGuard);
    if (read.enableApis !== false) TpuApis.enable(TerraformStack.of(this));
  }

  private createFilestore(props: Resolved): Made {
    const { name, zone, network, tier = FilestoreTier.ZONAL, project, provider, dependsOn, labels } = props;
    const location =
      tier === FilestoreTier.REGIONAL ? new Placement({ zone }, () => undefined).region! : zone;
    const additions = additionsOf(network);
    // Filestore cannot peer directly with the network of another project.
    const isShared = additions?.isShared === true;
    const resource = new (google.FilestoreInstance())(this, 'Default', {
      ...{ name, location, tier, project, provider, dependsOn, labels },
      fileShares: { name: SHARE, capacityGb: props.sizeGb },
      networks: [
        {
          network: isShared ? network.networkId : baseName(network.networkId),
          modes: ['MODE_IPV4'],
          connectMode: isShared ? 'PRIVATE_SERVICE_ACCESS' : 'DIRECT_PEERING',
        },
      ],
      deletionProtectionEnabled: props.deletionProtection,
      timeouts: TIMEOUTS,
    });
    keepAttributes(resource, () => [FILESTORE_NAME]);
    if (isShared) dependOn(resource, additions.servicePeering());
    // The server calls a host back when a lock is free, on ports that the host picks at boot.
    else
      additions?.allow(this, 'AllowLocks', `${name}-locks`, [
        resource.getStringAttribute('networks[0].reserved_ip_range'),
      ]);
    const made = { source: resource, name, location, network, isOwn: true, prerequisites: resourcesOf(this) };
    return [resource, filestoreMounting({ ...made, fixed: `${tier} ${network.node.path}` })];
  }

  private createLustre(props: Resolved): Made {
    const { name, zone: location, network, project, provider, dependsOn, labels } = props;
    const throughput = `${props.throughputPerTib ?? DEFAULT_THROUGHPUT}`;
    const resource = new (google.LustreInstance())(this, 'Default', {
      ...{ location, project, provider, dependsOn, labels },
      instanceId: name,
      filesystem: SHARE,
      capacityGib: withStringTokens(`${props.sizeGb}`),
      perUnitStorageThroughput: throughput,
      network: network.networkId,
      timeouts: TIMEOUTS,
    });
    dependOn(resource, additionsOf(network)?.servicePeering() ?? []);
    const made = { source: resource, name, location, network, isOwn: true, prerequisites: [resource] };
    return [resource, lustreMounting({ ...made, fixed: `${throughput} ${network.node.path}` })];
  }
}
