import { StorageBucketIamMember } from '@cdktf/provider-google/lib/storage-bucket-iam-member';
import {
  QueuedResource,
  StartupScript,
  TpuBucket,
  TpuFleet,
  TpuIdentity,
  TpuNetwork,
  TpuSlice,
  TpuVm,
} from 'cdktf-google-tpu';
import { addVm, expectFindings, expectRefusal } from '../support/stack';

const { compose, fetchSecret, mountBucket, mountDisk, pipInstall } = StartupScript;
const ONLINE = { networkConfig: { enableExternalIps: true } };
const NEW = { python: '3.12' };

describe.each([TpuVm, QueuedResource, TpuSlice])('on a %p', (Tpu) => {
  const tpu =
    (steps, props: object = ONLINE) =>
    (stack) =>
      new Tpu(stack, 'hosts', { acceleratorType: 'v6e-4', startupScript: compose(steps), ...props });

  test('pipInstall with no way out warns', () =>
    expectFindings(tpu([pipInstall(['jax[tpu]'], NEW)], {}), /^warning NO_EGRESS .*pip install/));

  test('pipInstall that needs no index needs no way out', () =>
    expectFindings(tpu([pipInstall(['--no-index', 'numpy'])], {})));

  test.each([
    [['jax[tpu]'], {}, /^warning OLD_PYTHON .*Python 3.10.*only an old JAX.*python: '3.12'/],
    [['JAX[tpu] >= 0.8'], {}, /^warning OLD_PYTHON .*no such release/],
    [['jax==0.11.0'], { python: '3.11' }, /^CONFLICTING_PROPS .*no such release/],
    [['-r', 'requirements.txt'], NEW, /^FILE_NOT_ON_HOST startupScript is "pipInstall of requirements.txt"/],
    [['--requirement=requirements/tpu.in'], NEW, /^FILE_NOT_ON_HOST .*requirements\/tpu.in/],
    [['-e', '.'], NEW, /^FILE_NOT_ON_HOST/],
    [['dist/model-1.0-py3-none-any.whl'], NEW, /^FILE_NOT_ON_HOST/],
    [['-c', '/home/me/constraints.txt', 'flax'], NEW, /^warning SCRIPT_IS_A_PATH/],
  ])('pipInstall of %j with %j is reported', (packages, options, pattern) =>
    expectFindings(tpu([pipInstall(packages, options)]), pattern),
  );

  test('a disk must be attached, and a read-only one mounted so', () => {
    const withDisk = { ...ONLINE, dataDisks: [{ sourceDisk: 'weights', mode: 'READ_ONLY' }] };
    expectFindings(tpu([mountDisk({ mountPath: '/w' })], withDisk), /^CONFLICTING_PROPS .*readOnly: true/);
    expectFindings(tpu([mountDisk({ mountPath: '/w', readOnly: true })], withDisk));
    expectFindings(tpu([mountDisk({ mountPath: '/w' })]), /^warning DISK_NOT_ATTACHED .*: none/);
  });

  test('a bucket of another region warns once, with a grant or without', () => {
    for (const isGranted of [false, true])
      expectFindings((stack) => {
        const bucket = new TpuBucket(stack, 'data', { location: 'us-east1' });
        const identity = isGranted ? new TpuIdentity(stack, 'trainer') : undefined;
        if (identity) bucket.grantReadWrite(identity);
        tpu([mountBucket(bucket, { mountPath: '/data' })], { ...ONLINE, identity })(stack);
      }, /^warning BUCKET_IN_OTHER_REGION .*us-east1 and the TPU in us-east5/);
  });
});

const vm = (stack, steps, props = {}) => addVm(stack, { ...ONLINE, startupScript: compose(steps), ...props });
const data = (stack) => new TpuBucket(stack, 'data');

test("another network's NAT is no way out of the default one", () =>
  expectFindings(
    (stack) => [new TpuNetwork(stack, 'other'), addVm(stack, { startupScript: pipInstall(['flax']) })],
    /^warning NO_EGRESS/,
  ));

test.each([
  ['devstorage.read_only', true, 0],
  ['devstorage.read_only', false, 1],
  ['devstorage.read_write', false, 0],
  ['logging.write', true, 1],
])('with the scope %s, a mount with readOnly %s gets %i warnings', (name, readOnly, count) =>
  expectFindings(
    (stack) =>
      vm(stack, [mountBucket(data(stack), { mountPath: '/d', readOnly })], {
        serviceAccount: { scope: [`https://www.googleapis.com/auth/${name}`] },
      }),
    ...Array(count).fill(/^warning GRANT_MISSING serviceAccount.scope/),
  ),
);

test('a mounted bucket is held against every capacity option', () =>
  expectFindings(
    (stack) =>
      vm(stack, [mountBucket(data(stack), { mountPath: '/data' })], {
        capacityOptions: [{}, { zones: ['europe-west4-a'] }],
      }),
    /^warning BUCKET_IN_OTHER_REGION .*may be in europe-west4/,
  ));

test.each([
  ['a pinned old JAX', () => [pipInstall(['jax[tpu]==0.6.2', 'jaxtyping'])]],
  ['a Python that an earlier step chose', () => [pipInstall(['flax'], NEW), pipInstall(['jax[tpu]'])]],
  [
    'a file that a script fetches',
    () => ['git clone https://example.com/model .', pipInstall(['-r', 'requirements.txt'])],
  ],
  [
    'a file in a mount',
    (stack) => [
      mountBucket(data(stack), { mountPath: '/code' }),
      pipInstall(['-r', '/code/requirements.txt']),
    ],
  ],
  [
    'files on the web',
    () => [
      pipInstall([
        '-r',
        'https://example.com/r.txt',
        '-f',
        'https://example.com/',
        'm @ https://example.com/m.whl',
      ]),
    ],
  ],
])('%s passes', (_, stepsIn) => expectFindings((stack) => vm(stack, stepsIn(stack))));

test.each([
  [
    (stack) => [
      mountBucket(data(stack), { mountPath: '/d' }),
      mountBucket(new TpuBucket(stack, 'other'), { mountPath: '/d/' }),
    ],
    /^CONFLICTING_PROPS .*Two steps mount there/,
  ],
  [() => [pipInstall(['flax']), pipInstall(['jax'], NEW)], /^CONFLICTING_PROPS .*would be undone/],
  [
    (stack) => [mountBucket(data(stack), { mountPath: '/d', gcsfuseOptions: { 'cache-dir': '/tmp/gcs' } })],
    /^warning CACHE_MAY_OVERFLOW .*boot disk/,
  ],
])('steps that undo each other or fill the boot disk are reported: %#', (stepsIn, pattern) =>
  expectFindings((stack) => vm(stack, stepsIn(stack)), pattern),
);

test("a fleet's own disk comes first", () =>
  expectFindings(
    (stack) =>
      new TpuFleet(stack, 'fleet', {
        acceleratorType: 'v6e-4',
        size: 2,
        dataDisk: { sizeGb: 100 },
        dataDisks: [{ sourceDisk: 'weights', mode: 'READ_ONLY' }],
        startupScript: mountDisk({ mountPath: '/w', deviceName: 'persistent-disk-2' }),
      }),
    /^CONFLICTING_PROPS .*persistent-disk-2/,
  ));

describe('an account that the app creates', () => {
  const using = (grant) => (stack) => {
    const [bucket, identity] = [data(stack), new TpuIdentity(stack, 'trainer')];
    vm(stack, [mountBucket(bucket, { mountPath: '/d' }), fetchSecret({ secret: 'hf-token', path: '/k' })], {
      identity,
    });
    grant(bucket, identity, stack);
  };

  test('must be granted what the script uses', () => {
    expectFindings(
      using((bucket, identity) => bucket.grantRead(identity)),
      /^warning GRANT_MISSING .*app\/data. Call grantReadWrite/,
      /^warning GRANT_MISSING .*grantSecretAccess\('hf-token'\)/,
    );
    expectFindings(
      using((bucket, identity) => [
        bucket.grantReadWrite(identity),
        identity.grantSecretAccess('projects/p/secrets/hf-token'),
      ]),
    );
  });

  test('is not judged if it may have its grants in another way', () => {
    expectFindings(using((_, identity) => identity.grantProjectRole('roles/editor')));
    expectFindings(
      using(
        (_, __, stack) => new StorageBucketIamMember(stack, 'own', { bucket: 'b', role: 'r', member: 'm' }),
      ),
    );
  });
});

test.each([
  [['jax'], { python: 3.1 }, /^WRONG_TYPE python .*'3.12'/],
  [['jax'], { python: '3' }, /^INVALID_VALUE python/],
  [['jax flax'], {}, /^INVALID_VALUE packages\[0\] .*an item of the list/],
])('pipInstall refuses %j with %j', (packages, options: any, pattern) =>
  expectRefusal(() => pipInstall(packages, options), pattern),
);

test('a version of Python may be spelt as a command', () =>
  expect(pipInstall(['jax'], { python: ' Python3.12' }).text).toBe(pipInstall(['jax'], NEW).text));
