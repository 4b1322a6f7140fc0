/** Real Orbax on a gs:// path, with no more rights than a deploy has left in the bucket's policy. */
import { join } from 'node:path';
import { TpuBucket, TpuIdentity } from 'cdktf-google-tpu';
import { trainerPython } from '../../../scripts/support/tools';
import { useGoogle } from '../support/google-project';
import { GuardedStorage, PERMISSIONS } from '../support/guarded-storage';

const world = useGoogle();
const storage = new GuardedStorage();
beforeAll(() => storage.start(world.sandbox));
afterAll(() => storage.stop());

function run(task: string, roles: string[]) {
  storage.roles = roles;
  [storage.used, storage.denied].forEach((each) => each.clear());
  const env = {
    JAX_PLATFORMS: 'cpu',
    STORAGE_EMULATOR_HOST: storage.endpoint,
    TENSORSTORE_GCS_HTTP_URL: storage.endpoint,
    GOOGLE_AUTH_TOKEN_FOR_TESTING: 'trainer',
    GCE_METADATA_IP: world.sandbox.env.GCE_METADATA_HOST,
    GCE_METADATA_ROOT: world.sandbox.env.GCE_METADATA_HOST,
    // The other client of gcsfs speaks gRPC, which the server does not.
    GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT: 'false',
    FSSPEC_GS_TOKEN: 'anon',
    FSSPEC_GCS_TOKEN: 'anon',
  };
  const script = join(__dirname, '../../fixtures/checkpoints.py');
  return world.sandbox.start(trainerPython(), [script, task, 'gs://checkpoints/run'], { env }).finished;
}

test('the grants are enough to save, list, restore and delete checkpoints, and the object roles alone are not', async () => {
  await world.write((stack) => {
    const bucket = new TpuBucket(stack, 'bucket', { name: 'checkpoints' });
    bucket.grantReadWrite(new TpuIdentity(stack, 'trainer', { name: 'trainer' }));
    bucket.grantRead(new TpuIdentity(stack, 'evaluator', { name: 'evaluator' }));
  });
  await world.project.run('apply');
  await storage.createBucket('checkpoints');
  const { bindings } = world.google.get('b/checkpoints/iam/policy');
  const [trainer, evaluator] = ['trainer', 'evaluator'].map((name) =>
    bindings.filter(({ members }) => members.join().includes(`:${name}@`)).map(({ role }) => role),
  );
  const result = { status: 0, stdout: '{"steps": [1, 2], "weights": [0, 2, 4, 6]}\n' };

  const trained = await run('train', trainer);
  expect([trained, storage.denied]).toMatchObject([result, new Set()]);
  expect([...storage.used].sort()).toEqual([
    'buckets.get',
    'objects.create',
    'objects.delete',
    'objects.get',
    'objects.list',
  ]);
  const steps = (await storage.objectsIn('checkpoints')).flatMap(
    (name) => /^run\/(\d+)\/./.exec(name)?.[1] ?? [],
  );
  expect(new Set(steps)).toEqual(new Set(['1', '2']));

  // A reader uses every permission that it has.
  expect(await run('evaluate', evaluator)).toMatchObject(result);
  expect(storage.used).toEqual(new Set(evaluator.flatMap((role) => PERMISSIONS[role])));

  const refused = await run('train', ['roles/storage.objectUser']);
  expect([refused.status, storage.denied]).toEqual([1, new Set(['buckets.get'])]);
  expect(refused.output).toMatch(/Forbidden: 403 .*storage.buckets.get/);
});
