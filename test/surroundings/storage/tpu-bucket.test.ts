import { StartupScript, TpuBucket, TpuIdentity } from 'cdktf-google-tpu';
import { addJob, addPool, newCluster } from '../../support/gke';
import { addVm, all, expectRefusal, newStack, only, warningCodes } from '../../support/stack';

test("a bucket's default name differs between projects, and a bucket of unknown or dual region gets no warning", () => {
  const names = ['one', 'two'].map(
    (project) => new TpuBucket(newStack({ project }), 'bucket').resource.nameInput,
  );
  expect(new Set(names).size).toBe(2);
  const stack = newStack();
  const identity = new TpuIdentity(stack, 'identity');
  addVm(stack, { identity });
  [undefined, 'NAM4', 'US-EAST5'].forEach((location, index) =>
    TpuBucket.fromName(stack, `b${index}`, 'data', { location }).grantRead(identity),
  );
  expect(warningCodes(stack)).toEqual([]);
  expectRefusal(() => TpuBucket.fromName(stack, 'folder', 'gs://data/train'), /^INVALID_NAME/);
});

test.each([
  ['grantRead', 'roles/storage.objectViewer'],
  ['grantReadWrite', 'roles/storage.objectUser'],
])("%s gives the role %s, one that reads the bucket's settings, and no other", (grant, role) => {
  const stack = newStack();
  new TpuBucket(stack, 'bucket')[grant](new TpuIdentity(stack, 'identity'));
  expect(all(stack, 'google_storage_bucket_iam_member').map((each) => each.role)).toEqual([
    'roles/storage.legacyBucketReader',
    role,
  ]);
});

test.each([
  [{}, { readOnly: false }, { enabled: true }, ['hierarchical_namespace']],
  [{}, { readOnly: true }, undefined, ['hierarchical_namespace']],
  [{ hierarchicalNamespace: false }, { readOnly: false }, undefined, undefined],
])(
  'a bucket of %j that is mounted with %j is created with the folders %j',
  (props, options, folders, ignored) => {
    for (const mount of [
      (bucket) => StartupScript.mountBucket(bucket, { mountPath: '/data', ...options }),
      (bucket) =>
        addJob(addPool(newCluster({}, bucket.node.scope)), {
          mounts: [{ bucket, mountPath: '/data', ...options }],
        }),
    ]) {
      const stack = newStack();
      mount(new TpuBucket(stack, 'bucket', props));
      const { hierarchical_namespace, lifecycle } = only(stack, 'google_storage_bucket');
      expect([hierarchical_namespace, lifecycle?.ignore_changes]).toEqual([folders, ignored]);
    }
  },
);
