import type { TerraformResource } from 'cdktf';
import type { ITpuBucket } from '../../app/interfaces';
import { shortHash } from '../../formats/slug';
import { google } from '../../terraform/bindings';
import { replacedWith } from '../../terraform/references';
import { BUCKET_ROLES } from '../identity/grant-targets';
import { bucketStep } from '../startup/steps';
import { FUSE_ANNOTATIONS, FUSE_DRIVER, FUSE_PROFILES, METADATA_TTL_SECONDS } from './fuse';
import type { BucketMounting, Mount } from './mounting';

/** A profile never looks at a name again, which on a writable mount would hide the other hosts' writes. */
const ttlBeside = ({ profile, readOnly }: Mount, options: readonly string[]): number | undefined =>
  profile && !readOnly && !options.some((each) => /cache[:-]ttl/.test(each))
    ? METADATA_TTL_SECONDS.writable
    : undefined;

/** Cloud Storage FUSE, for any `ITpuBucket`, a user's own implementation included. */
export const bucketMounting = (bucket: ITpuBucket): BucketMounting => ({
  bucket,

  prepare({ readOnly }) {
    // Only a bucket that the app creates can be given real folders.
    if (!readOnly) (bucket as { _expectRenames?(): void })._expectRenames?.();
  },

  podVolume(mount, isOnHostNetwork) {
    const { readOnly, folder, profile, mountOptions = [] } = mount;
    const ttl = ttlBeside(mount, mountOptions);
    const options = new Set([
      'implicit-dirs',
      ...(folder ? [`only-dir=${folder}`] : []),
      ...(profile ? [`profile:${FUSE_PROFILES[profile]}`] : []),
      ...(ttl === undefined ? [] : [`metadata-cache:ttl-secs:${ttl}`]),
      ...mountOptions,
    ]);
    const volumeAttributes = {
      bucketName: bucket.bucketName,
      mountOptions: [...options].join(','),
      hostNetworkPodKSA: isOnHostNetwork ? 'true' : undefined,
    };
    const csi = { driver: FUSE_DRIVER, readOnly: readOnly || undefined, volumeAttributes };
    return { source: { csi }, annotations: FUSE_ANNOTATIONS };
  },

  hostStep(mount) {
    const { mountPath, readOnly = false, folder, profile, flags = {} } = mount;
    const ttl = ttlBeside(mount, Object.keys(flags));
    const words = Object.entries({
      ...(folder && { 'only-dir': folder }),
      ...(profile && { profile: FUSE_PROFILES[profile] }),
      ...(ttl !== undefined && { 'metadata-cache-ttl-secs': ttl }),
      ...flags,
    }).map(([name, value]) => `--${name.replace(/^-+/, '')}=${value}`);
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
