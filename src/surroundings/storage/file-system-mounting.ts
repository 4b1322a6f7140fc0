/** How Filestore and Managed Lustre are mounted, from the attributes of a resource or a data source. */
import type { TerraformResource } from 'cdktf';
import type { ITpuNetwork } from '../../app/interfaces';
import { expressionOver } from '../../terraform/expressions';
import { fileSystemStep } from '../startup/steps';
import type { CsiSource, VolumeMounting } from './mounting';

export interface FileSystem {
  readonly source: Pick<TerraformResource, 'getStringAttribute'>;
  readonly name: string;
  readonly location: string;
  readonly network?: ITpuNetwork;
  /** Whether the app made it, and so may open its top folder to every user. */
  readonly isOwn: boolean;
  /** What else would take a new instance if it changed. */
  readonly fixed?: string;
  readonly prerequisites: readonly TerraformResource[];
}

export function filestoreMounting(fileSystem: FileSystem): VolumeMounting {
  const { source, name, location } = fileSystem;
  const ip = source.getStringAttribute('networks[0].ip_addresses[0]');
  const volume = source.getStringAttribute('file_shares[0].name');
  return mounting(fileSystem, 'nfs', `${ip}:/${volume}`, {
    driver: 'filestore',
    volumeHandle: `modeInstance/${location}/${name}/${volume}`,
    volumeAttributes: { ip, volume },
  });
}

export function lustreMounting(fileSystem: FileSystem): VolumeMounting {
  const { source, name, location } = fileSystem;
  const mountPoint = source.getStringAttribute('mount_point');
  return mounting(fileSystem, 'lustre', mountPoint, {
    driver: 'lustre',
    volumeHandle: `${source.getStringAttribute('project')}/${location}/${name}`,
    volumeAttributes: {
      ip: expressionOver(mountPoint, (operand) => `split("@", ${operand})[0]`),
      filesystem: source.getStringAttribute('filesystem'),
    },
  });
}

function mounting(
  { name, location, network, isOwn, fixed = '', prerequisites }: FileSystem,
  client: 'nfs' | 'lustre',
  remote: string,
  csi: Omit<CsiSource, 'identity'>,
): VolumeMounting {
  return {
    site: { location, network },
    inPods: { ...csi, identity: [client, location, name, fixed].join(' ') },
    hostStep: ({ mountPath, readOnly = false, folder }) =>
      fileSystemStep({
        client,
        remote: folder ? `${remote}/${folder}` : remote,
        mountPath,
        readOnly,
        opensToAll: isOwn && !readOnly && !folder,
      }),
    prerequisites,
  };
}
