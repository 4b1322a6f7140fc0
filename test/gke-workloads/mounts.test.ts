import { TpuBucket } from 'cdktf-google-tpu';
import { Construct } from 'constructs';
import { addJob, addPool, newCluster, podOf } from '../support/gke';
import { expectRefusal, json, newStack } from '../support/stack';

function jobWith(propsFor, bucketIn = (stack): object => new TpuBucket(stack, 'data')) {
  const stack = newStack();
  const job = addJob(addPool(newCluster({}, stack)), propsFor(bucketIn(stack)));
  return {
    stack,
    options: () => podOf(job).spec.volumes.flatMap(({ csi }) => csi?.volumeAttributes.mountOptions ?? []),
  };
}

test.each([false, true])(
  'a bucket gives the same JSON in volumes as in mounts, with hostNetwork %s',
  (hostNetwork) => {
    const [asMount, asVolume] = [
      (bucket) => ({
        mounts: [
          { bucket, mountPath: '/a' },
          { bucket, mountPath: '/b', readOnly: true },
        ],
      }),
      (storage) => ({
        mounts: [{ bucket: storage, mountPath: '/b', readOnly: true }],
        volumes: [{ storage, mountPath: '/a' }],
      }),
    ].map((propsFor) => json(jobWith((bucket) => ({ ...propsFor(bucket), hostNetwork })).stack));
    expect(asVolume).toEqual(asMount);
  },
);

test('folder mounts a part of the bucket, however its slashes are written', () => {
  const { options } = jobWith((storage) => ({
    volumes: [{ storage, mountPath: '/run', folder: '/runs/7/' }],
  }));
  expect(options()).toEqual([expect.stringMatching(/^implicit-dirs,only-dir=runs\/7,/)]);
});

test("a user's own ITpuBucket is storage too, and is asked for the grant", () => {
  const grantRead = jest.fn();
  const own = (stack) => Object.assign(new Construct(stack, 'own'), { bucketName: 'ours', grantRead });
  const { options } = jobWith(
    (storage) => ({ volumes: [{ storage, mountPath: '/own', readOnly: true }] }),
    own,
  );
  expect([options().length, grantRead.mock.calls.length]).toEqual([1, 1]);
});

test.each([
  [
    'a path that mounts has too',
    { mountPath: '/data/' },
    /^CONFLICTING_PROPS volumes\[0\].mountPath .*mounts\[0\] is there/,
  ],
  [
    'a folder beside only-dir',
    { folder: 'a', mountOptions: ['--only-dir=b'] },
    /^CONFLICTING_PROPS volumes\[0\].folder/,
  ],
  ['a folder that the driver would split', { folder: 'a,ro' }, /^INVALID_VALUE volumes\[0\].folder .*commas/],
  [
    'a name in place of storage',
    { storage: 'gs://data' },
    /^WRONG_TYPE volumes\[0\].storage .*TpuBucket.fromName/,
  ],
])('%s is refused', (_, volume, pattern) => {
  const propsFor = (bucket) => ({
    mounts: [{ bucket, mountPath: '/data' }],
    volumes: [{ storage: bucket, mountPath: '/other', ...volume }],
  });
  expectRefusal(() => jobWith(propsFor), pattern);
});
