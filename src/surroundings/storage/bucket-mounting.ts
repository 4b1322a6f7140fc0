import type { TerraformResource } from 'cdktf';
import type { ITpuBucket } from '../../app/interfaces';
import { shortHash } from '../../formats/slug';
import { google } from '../../terraform/bindings';
import { replacedWith } from '../../terraform/references';
import { BUCKET_ROLES } from '../identity/grant-targets';
import { bucketStep } from '../startup/steps';
import { FUSE_ANNOTATIONS, FUSE_DRIVER } from './fuse';
import type { Mounting } from './mounting';

/** Cloud Storage FUSE, for any `ITpuBucket`, a user's own implementation included. */
export const bucketMounting = (bucket: ITpuBucket): Mounting => ({
  prepare({ readOnly }) {
    // Only a bucket that the app creates can be given real folders.
    if (!readOnly) (bucket as { _expectRenames?(): void })._expectRenames?.();
  },

  podVolume({ readOnly, folder, mountOptions = [] }, isOnHostNetwork) {
    const options = new Set(['implicit-dirs', ...(folder ? [`only-dir=${folder}`] : []), ...mountOptions]);
    const volumeAttributes = {
      bucketName: bucket.bucketName,
      mountOptions: [...options].join(','),
      hostNetworkPodKSA: isOnHostNetwork ? 'true' : undefined,
    };
    const csi = { driver: FUSE_DRIVER, readOnly: readOnly || undefined, volumeAttributes };
    return { stem: 'bucket', source: { csi }, annotations: FUSE_ANNOTATIONS };
  },

  hostStep({ mountPath, readOnly = false, folder, flags }) {
    const words = Object.entries({ ...(folder && { 'only-dir': folder }), ...flags }).map(
      ([name, value]) => `--${name.replace(/^-+/, '')}=${value}`,
    );
    return bucketStep(bucket, mountPath, readOnly, words.sort());
  },

  // On the host's network the driver logs in as the Kubernetes account itself.
  grantToPods(scope, pods, { readOnly }) {
    const role = readOnly ? BUCKET_ROLES.read : BUCKET_ROLES.readWrite;
    const id = `Mount-${shortHash(`${bucket.node.path} ${role}`)}`;
    const lifecycle = replacedWith(scope, bucket.bucketName, 'google_storage_bucket');
    const config = { ...pods, role, bucket: bucket.bucketName, lifecycle };
    const present = scope.node.tryFindChild(id) as TerraformResource | undefined;
    return [present ?? new (google.StorageBucketIamMember())(scope, id, config)];
  },
});
