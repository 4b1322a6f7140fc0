import type { Json } from '../http';
import type { Cloud } from './cloud';
import { action, computeResource, computeService, link, pathOf, read } from './compute';
import { check, last, projectOf } from './service';

const TPU_IMAGES = 'projects/ubuntu-os-accelerator-images';

/** The images that Google publishes for TPUs, for `alreadyHas`. */
export const PUBLIC_IMAGES = {
  [TPU_IMAGES]: {},
  ...Object.fromEntries(
    ['ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e', 'ubuntu-accel-2404-amd64-tpu-tpu7x'].map((family) => [
      `${TPU_IMAGES}/global/images/${family}-v20260623`,
      { family },
    ]),
  ),
};

/** A family stands for its newest image. */
export function imageAt(cloud: Cloud, path: string): Json {
  if (!path.includes('/family/')) return cloud.get(path);
  const [, image] =
    cloud.all('images').findLast(([key, { family }]) => {
      return projectOf(key) === projectOf(path) && family === last(path);
    }) ?? [];
  return image ?? cloud.get(path.replace('/family/', '/'));
}

/** A disk has its snapshot's size unless it is given more, and Hyperdisk ML a speed that follows from that. */
function sizeAndSpeed(cloud: Cloud, path: string, type: string, sent: Json): Json {
  const snapshot = sent.sourceSnapshot && cloud.get(pathOf(sent.sourceSnapshot, path));
  const size = +(sent.sizeGb ?? snapshot?.diskSizeGb ?? 10);
  check(!snapshot || size >= +snapshot.diskSizeGb, 'The disk cannot be smaller than its snapshot.');
  const all = { sizeGb: String(size), sourceSnapshot: snapshot?.selfLink };
  if (last(type) !== 'hyperdisk-ml') return all;
  check(!snapshot || sent.accessMode === 'READ_ONLY_MANY', 'Hyperdisk ML from a snapshot must be read-only.');
  const speed = +(sent.provisionedThroughput ?? Math.max(400, 24 * size));
  check(speed >= Math.max(400, 0.12 * size) && speed <= 1600 * size, 'The throughput is out of range.');
  return { ...all, provisionedThroughput: String(speed) };
}

export const buildDisk = computeResource((cloud, path, { type = 'pd-standard', sourceImage, ...sent }) => ({
  ...sent,
  ...sizeAndSpeed(cloud, path, type, sent),
  type: link(path.replace(/disks\/[^/]+$/, `diskTypes/${last(type)}`)),
  sourceImage: sourceImage && imageAt(cloud, pathOf(sourceImage, path)).selfLink,
  physicalBlockSizeBytes: '4096',
  labelFingerprint: 'bGFiZWxz',
  status: 'READY',
}));

const buildReady = computeResource((_, __, sent) => ({ ...sent, status: 'READY' }));

export const disks = computeService({ disks: buildDisk, images: buildReady, snapshots: buildReady }, [
  read('images/family', imageAt),
  action('PATCH', 'disks', '', (disk, { provisionedThroughput }) => {
    disk.provisionedThroughput = String(provisionedThroughput);
  }),
  action('POST', 'disks', 'setLabels', (disk, { labels }) => (disk.labels = labels)),
  action('POST', 'disks', 'resize', (disk, { sizeGb }) => {
    check(+sizeGb > +disk.sizeGb, `New disk size '${sizeGb}' GiB must be larger than '${disk.sizeGb}' GiB.`);
    disk.sizeGb = String(sizeGb);
  }),
]);
