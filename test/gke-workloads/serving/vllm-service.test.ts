import { TpuBucket, TpuDisk, VllmService } from 'cdktf-google-tpu';
import { addClass, newCluster, objectOf } from '../../support/gke';
import { all, expectFindings, newStack } from '../../support/stack';

function addVllm(props = {}, acceleratorType = 'v6e-8', stack = newStack()) {
  const zone = acceleratorType.startsWith('tpu7x') ? 'us-central1-c' : 'us-east5-a';
  const runOn = addClass(newCluster({ location: zone.slice(0, -2) }, stack), { acceleratorType, zone });
  return new VllmService(stack, 'llm', { runOn, model: 'Qwen/Qwen3-32B', version: '0.32.0', ...props });
}

function containersOf(service) {
  const { template, leaderWorkerTemplate: group } = service.manifests[0].spec;
  return (group ? [group.leaderTemplate, group.workerTemplate] : [template]).map(
    ({ spec }) => spec.containers[0],
  );
}
const envOf = ({ env }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));

test('a shape, a model and a version are enough', () => {
  const [main] = containersOf(addVllm());
  expect([main.image, main.command.join(' '), envOf(main)]).toEqual([
    'vllm/vllm-tpu:v0.32.0',
    'vllm serve Qwen/Qwen3-32B --host=0.0.0.0 --port=8000 --tensor-parallel-size=8',
    {
      HF_HOME: '/dev/shm/huggingface',
      VLLM_XLA_CACHE_PATH: '/dev/shm/xla',
      VLLM_ENGINE_READY_TIMEOUT_S: '3600',
    },
  ]);
  expect(
    [main.startupProbe, main.readinessProbe, main.livenessProbe].map(({ httpGet }) => httpGet.path),
  ).toEqual(Array(3).fill('/health'));
});

test.each([
  ['v6e-1', [], 1],
  ['v6e-16', [], 16],
  ['v5p-16', [], 8],
  ['tpu7x-8', [], 8],
  ['tpu7x-16', [], 16],
  ['tpu7x-8', ['--data-parallel-size', '4'], 2],
  ['v6e-16', ['-pp=4'], 4],
])('%s with %j has a tensor parallelism of %d', (type, args, size) =>
  expect(containersOf(addVllm({ args }, type))[0].command.at(-1)).toBe(`--tensor-parallel-size=${size}`),
);

test("the user's own parallelism, variables and secrets win", () => {
  const [main] = containersOf(
    addVllm({
      args: ['-tp', '4'],
      env: { HF_HOME: '/models' },
      secrets: { VLLM_XLA_CACHE_PATH: { name: 'paths' } },
    }),
  );
  expect([main.command.at(-1), envOf(main).HF_HOME, envOf(main).VLLM_XLA_CACHE_PATH]).toEqual([
    '--port=8000',
    '/models',
    undefined,
  ]);
});

test('on several hosts every pod is told to use Ray', () =>
  expect(containersOf(addVllm({}, 'v6e-16')).map((each) => envOf(each).TPU_MULTIHOST_BACKEND)).toEqual([
    'ray',
    'ray',
  ]));

test.each([
  [{ model: ' https://huggingface.co/Qwen/Qwen3-32B/' }, 'v0.32.0 Qwen/Qwen3-32B'],
  [{ model: 'GS://weights/llama/', version: 'V0.32.0' }, 'v0.32.0 gs://weights/llama'],
  [{ version: 'nightly-20260604' }, 'nightly-20260604 Qwen/Qwen3-32B'],
])('%j means %s', (props, meaning) => {
  const [{ image, command }] = containersOf(addVllm(props));
  expect(`${image.split(':')[1]} ${command[2]}`).toBe(meaning);
});

test.each([
  ['by name', () => 'gs://weights/llama', 'weights'],
  ['of the app', (stack) => `${new TpuBucket(stack, 'own').url}/llama`, '${google_storage_bucket.own.name}'],
])('the pods can read a bucket %s that has the model, and mount nothing', (_, model, bucket) => {
  const stack = newStack();
  const service = addVllm({ model: model(stack) }, 'v6e-8', stack);
  expect(all(stack, 'google_storage_bucket_iam_member')).toContainEqual(
    expect.objectContaining({ bucket, role: 'roles/storage.objectViewer' }),
  );
  const { serviceAccountName, volumes } = objectOf(service, 'Deployment').spec.template.spec;
  expect([serviceAccountName, volumes.length]).toEqual([service.name, 1]);
});

const disk = (stack) => new TpuDisk(stack, 'weights', { snapshot: 'llama' });

test.each([
  [{ modelSizeGb: 140 }, 'v6e-8', undefined],
  [{ modelSizeGb: 140 }, 'v6e-4', /^warning MODEL_TOO_LARGE modelSizeGb is 140. v6e-4 has 137 GB/],
  [{ modelSizeGb: 140, args: ['-dp', '2'] }, 'v6e-8', /137 GB of memory for each of the 2 copies/],
  [{ modelSizeGb: 140, args: ['-dp', '2', '--enable-expert-parallel'] }, 'v6e-8', undefined],
  [{ modelSizeGb: 812 }, 'v6e-64', /^warning MODEL_TOO_LARGE .*downloads it into its memory.*Set cache/],
  [{ modelSizeGb: 812, model: 'gs://weights/llama' }, 'v6e-64', undefined],
  [{ model: '/weights/llama' }, 'v6e-8', /^warning MODEL_NOT_MOUNTED/],
  [{ model: '--help' }, 'v6e-8', /^INVALID_VALUE model/],
  [{ version: undefined }, 'v6e-8', /^MISSING_PROP version/],
  [{ image: 'mine:1' }, 'v6e-8', /^CONFLICTING_PROPS image/],
  [{ command: ['vllm'] }, 'v6e-8', /^UNKNOWN_PROP command .*args/],
  [{ args: ['--port=9000'] }, 'v6e-8', /^CONFLICTING_PROPS args\[0\] .*Set port/],
  [{ args: ['--max-model-len 8192'] }, 'v6e-8', /^INVALID_VALUE args\[0\] .*No shell splits it/],
  [{ args: ['-dp', '3'] }, 'v6e-8', /^COMMAND_MISMATCH args .*do not divide the slice's 8 devices/],
  [{ args: ['-tp', '32'] }, 'v6e-16', /^COMMAND_MISMATCH .*take 32 devices, and it has 16/],
  [(stack) => ({ cache: disk(stack) }), 'v6e-8', /^WRITABLE_DISK_SHARED cache/],
  [
    (stack) => ({
      env: { VLLM_XLA_CACHE_PATH: '/w/xla' },
      volumes: [{ storage: disk(stack), mountPath: '/w' }],
    }),
    'v6e-8',
    /^CONFLICTING_PROPS env.VLLM_XLA_CACHE_PATH .*\/w is read-only/,
  ],
])('%j on %s finds %s', (props, type, pattern) =>
  expectFindings(
    (stack) => addVllm(typeof props === 'function' ? props(stack) : props, type, stack),
    ...(pattern ? [pattern] : []),
  ),
);
