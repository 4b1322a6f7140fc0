import type { Construct } from 'constructs';
import { readProps } from '../../app/read-props';
import { google } from '../../terraform/bindings';
import { literal } from '../../terraform/literal';
import { filestoreMounting, lustreMounting } from './file-system-mounting';
import { existingFileSystemProps, type ExistingFileSystemProps, FileSystemType } from './file-system-props';
import { locateExisting } from './locate';
import type { VolumeMounting } from './mounting';
import { TpuVolumeBase } from './volume-base';

export class ExistingFileSystem extends TpuVolumeBase {
  public readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string, props: ExistingFileSystemProps) {
    super(scope, id);
    const { type, name, zone, network, ...support } = readProps(
      this,
      props,
      existingFileSystemProps,
      (read, problems) => locateExisting(this, read, problems),
    );
    const found = { name, location: zone, network, isOwn: false, prerequisites: [] };
    if (type === FileSystemType.LUSTRE) {
      const usesUsualPort = {
        condition: '${self.gke_support_enabled != true}',
        errorMessage: `${literal(this.node.path)}: the instance has gke_support_enabled, so it listens on port 6988, and these mounts use 988. Use an instance without it.`,
      };
      const config = { ...support, instanceId: name, zone, lifecycle: { postcondition: [usesUsualPort] } };
      const source = new (google.DataGoogleLustreInstance())(this, 'Default', config);
      this._mounting = lustreMounting({ ...found, source });
    } else {
      const config = { ...support, name, location: zone };
      const source = new (google.DataGoogleFilestoreInstance())(this, 'Default', config);
      this._mounting = filestoreMounting({ ...found, source });
    }
  }
}
