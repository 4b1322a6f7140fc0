import { TpuBucket } from 'cdktf-google-tpu';
import { addJob, addPool, newCluster, podOf } from '../support/gke';
import { expectFindings, newStack, warningCodes } from '../support/stack';

function mounting(mounts: object[], pool = {}, stack = newStack()) {
  const bucket = TpuBucket.fromName(stack, 'data', 'data');
  return addJob(addPool(newCluster({}, stack), pool), {
    mounts: mounts.map((each, index) => ({ bucket, mountPath: `/m${index}`, ...each })),
  });
}
const cached = (...sizes) => sizes.map((size) => ({ mountOptions: [`file-cache:max-size-mb:${size}`] }));
const volumeOf = (job, name) => podOf(job).spec.volumes.find((each) => each.name === name);
const optionsOf = (job) => volumeOf(job, 'bucket-0').csi.volumeAttributes.mountOptions.split(',').slice(1);

test.each([
  [{}, ['rename-dir-limit=200000', 'metadata-cache:ttl-secs:0']],
  [{ readOnly: true }, ['metadata-cache:ttl-secs:60']],
  [
    { mountOptions: ['rename-dir-limit=9,metadata-cache:ttl-secs:-1'] },
    ['rename-dir-limit=9', 'metadata-cache:ttl-secs:-1'],
  ],
  [
    { mountOptions: ['file-system:rename-dir-limit:9', '--metadata-cache-ttl-secs=5'] },
    ['file-system:rename-dir-limit:9', 'metadata-cache-ttl-secs=5'],
  ],
  [{ readOnly: true, mountOptions: ['profile=aiml-serving'] }, ['profile=aiml-serving']],
])("a mount with %j lets hosts share the folder, and the user's own options win", (mount, expected) =>
  expect(optionsOf(mounting([mount]))).toEqual(expected),
);

test('the file caches get a volume in memory that holds their sum', () => {
  const stack = newStack();
  const job = mounting([...cached(8192, 66_560), {}], {}, stack);
  expect(volumeOf(job, 'gke-gcsfuse-cache').emptyDir).toEqual({ medium: 'Memory', sizeLimit: '74752Mi' });
  expect(warningCodes(stack)).toEqual([]);
  expect(volumeOf(mounting([{}, ...cached(0)]), 'gke-gcsfuse-cache')).toBeUndefined();
});

test.each([
  ['file-cache:enable-parallel-downloads:true', 16_384],
  ['file-cache-max-size-mb=512', 512],
])('%s gets the option that turns the cache on', (option, size) => {
  const job = mounting([{ mountOptions: [option] }]);
  expect([optionsOf(job).at(-1), volumeOf(job, 'gke-gcsfuse-cache').emptyDir.sizeLimit]).toEqual([
    `file-cache:max-size-mb:${size}`,
    `${size}Mi`,
  ]);
});

test('writes that are staged are kept off the boot disk', () =>
  expect(
    volumeOf(mounting([{ mountOptions: ['write:enable-streaming-writes:false'] }]), 'gke-gcsfuse-buffer')
      .emptyDir,
  ).toEqual({ medium: 'Memory' }));

test.each([
  [cached(-1), /^warning CACHE_MAY_OVERFLOW .*no limit/],
  [cached(100_000), /^warning CACHE_MAY_OVERFLOW .*boot disk.*90112 MiB/],
  [[{ mountOptions: ['cache-dir=/tmp/cache'] }], /^warning MOUNT_OPTION_IGNORED .*cache-dir/],
])('%j on a small host is reported', (mounts, pattern) =>
  expectFindings((stack) => mounting(mounts, { acceleratorType: 'v6e-1' }, stack), pattern),
);

test("a patch's own volume holds the caches, and a patch's own bucket gets its companions", () => {
  const stack = newStack();
  const own = { name: 'gke-gcsfuse-cache', persistentVolumeClaim: { claimName: 'cache' } };
  const job = mounting(cached(-1), {}, stack);
  job.patchPod({ spec: { volumes: [own] } });
  expect([volumeOf(job, own.name), warningCodes(stack)]).toEqual([own, []]);

  const bare = mounting([]);
  const csi = {
    driver: 'gcsfuse.csi.storage.gke.io',
    volumeAttributes: { bucketName: 'data', fileCacheCapacity: '2Gi' },
  };
  bare.patchPod({ spec: { volumes: [{ name: 'own', csi }] } });
  expect([volumeOf(bare, 'own').csi, volumeOf(bare, own.name).emptyDir.sizeLimit]).toEqual([csi, '2048Mi']);
  expect(podOf(bare).metadata.annotations['gke-gcsfuse/volumes']).toBe('true');
});
