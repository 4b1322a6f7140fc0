import { Fn } from 'cdktf';
import { QueuedResource, TpuBucket, TpuFleet, TpuIdentity, TpuRun, TpuSlice } from 'cdktf-google-tpu';
import { withoutSupport } from '../../src/contract/support-block';
import {
  addVm,
  all,
  bareStack,
  expectFindings,
  expectRefusal,
  json,
  newApp,
  newStack,
  only,
  variable,
} from '../support/stack';

const addRun = (stack, props: any = {}, id = 'train') =>
  new TpuRun(stack, id, {
    runOn: 'runOn' in props ? undefined : addVm(stack, {}, `${id}-vm`),
    bucket: TpuBucket.fromName(stack, `${id}-bucket`, 'runs'),
    command: ['python', 'train.py'],
    ...props,
  });
const on =
  (tpuProps, props = {}) =>
  (stack) =>
    addRun(stack, {
      runOn: new QueuedResource(stack, 'request', { acceleratorType: 'v6e-16', ...tpuProps }),
      ...props,
    });
const local = (stack, name) =>
  Object.entries<any>(json(stack).locals).find(([key]) => key.includes(`_${name}_`))![1];

test('no edit of the job changes the TPU, and the run has an account that can do what it needs and no more', () => {
  const [plain, edited] = [newStack(), newStack()];
  const run = addRun(plain);
  addRun(edited, {
    command: ['other'],
    env: { A: 'b' },
    maxRestarts: 9,
    image: 'us-docker.pkg.dev/my-project/images/train:1',
    secrets: { KEY: 'projects/p/secrets/key/versions/3' },
  });
  const tpuOf = (stack) => ({ ...only(stack, 'tpuapi_node'), depends_on: undefined });
  expect(tpuOf(edited)).toEqual(tpuOf(plain));
  expect(JSON.stringify(only(plain, 'tpuapi_node'))).not.toContain('google_storage_bucket_object');
  const roles = (stack) =>
    Object.values<any>(json(stack).resource)
      .flatMap(Object.values)
      .flatMap(({ role }: any) => role?.slice(6) ?? [])
      .sort();
  const own = [
    'logging.logWriter',
    'monitoring.metricWriter',
    'storage.legacyBucketReader',
    'storage.objectUser',
  ];
  expect([roles(plain), roles(edited)]).toEqual([
    own,
    [...own, 'artifactregistry.reader', 'secretmanager.secretAccessor'].sort(),
  ]);
  expect([run.checkpointUrl, run.logsCommand, run.statusCommand]).toEqual([
    `gs://runs/tpu-runs/${run.name}/checkpoints`,
    `npx cdktf-google-tpu logs gs://runs/tpu-runs/${run.name} --follow`,
    `npx cdktf-google-tpu status ${run.name} --stack app`,
  ]);
});

test("it takes the TPU's identity or account where there is one", () => {
  const stack = newStack();
  const identity = new TpuIdentity(stack, 'trainer');
  expect(addRun(stack, { runOn: addVm(stack, { identity }) }).identity).toBe(identity);
  const email = 'ours@my-project.iam.gserviceaccount.com';
  expect(
    addRun(stack, { runOn: addVm(stack, { serviceAccount: { email } }, 'second') }, 'other').identity.email,
  ).toBe(email);
  expect(all(stack, 'google_service_account')).toHaveLength(1);
});

// A change to this text, or to what the id is a hash of, replaces or restarts what users have.
test("the bootstrap's own text is frozen, and what was left out is absent from the job", () => {
  const stack = newStack();
  addRun(stack, { runOn: addVm(stack, { startupScript: 'echo ${HOME}' }), env: {} });
  const script = only(stack, 'tpuapi_node').metadata['startup-script'];
  const end = 'END_OF_THE_STARTUP_SCRIPT_OF_THIS_TPU';
  expect(withoutSupport(script)).toBe(`#!/bin/bash\nstart_run_after <<'${end}'\necho $\${HOME}\n${end}\n`);
  expect(script.match(/[$%]\{/g)).toHaveLength(1);
  expect(local(stack, 'Job')).toEqual({ command: ['python', 'train.py'] });
});

test('values as people type them give the same run', () => {
  const [clean, typed] = [newStack(), newStack()];
  addRun(clean, {
    python: '3.12',
    setup: 'make\nmake install',
    whenDone: 'RELEASE',
    linger: '0s',
    stopGrace: '90s',
    env: { A: '1', B: '2' },
    command: ['sleep', '5'],
  });
  addRun(typed, {
    python: ' Python 3.12',
    setup: '\uFEFFmake\r\nmake install',
    whenDone: 'release ',
    linger: '0',
    stopGrace: '1m 30s',
    env: { B: 2, A: '1' },
    command: ['sleep', 5],
  });
  expect(json(typed)).toEqual(json(clean));
});

test.each([
  [{}, undefined],
  [{ capacityOptions: [{ zones: ['us-east5-a', 'us-east5-b'] }] }, undefined],
  [{ capacityOptions: [{ zones: ['us-east5-a', 'us-east5-b'], race: true }] }, true],
  [{ lifecycle: { createBeforeDestroy: true } }, true],
])('on %j, mayHaveRival is %s', (tpu, expected) => {
  const stack = newStack();
  on(tpu)(stack);
  expect(local(stack, 'Spec').mayHaveRival).toBe(expected);
});

test.each<[object, RegExp]>([
  [{ command: undefined }, /^MISSING_PROP command/],
  [{ command: 'python train.py' }, /^WRONG_TYPE command .*\['bash', '-c', LINE\]/],
  [{ command: ['python', '--out=$TPU_RUN_CHECKPOINTS'] }, /^INVALID_VALUE command\[1\] .*No shell expands/],
  [{ command: ['a\0b'] }, /^INVALID_VALUE command\[0\]/],
  [{ image: 'python', python: '3.12' }, /^CONFLICTING_PROPS python .*excludes image/],
  [{ python: 3.1 }, /^WRONG_TYPE python/],
  [{ requirements: ['jax'] }, /^WRONG_TYPE requirements .*path of a file/],
  [{ exclude: ['data'] }, /^CONFLICTING_PROPS exclude/],
  [{ env: { TPU_RUN_HOST: '1' } }, /^INVALID_NAME env.TPU_RUN_HOST/],
  [{ env: { A: '1' }, secrets: { A: 'a' } }, /^CONFLICTING_PROPS env.A is "\(hidden\)"/],
  [{ secrets: { A: `hf_${'x'.repeat(34)}` } }, /^INVALID_VALUE secrets.A is "\(hidden\)"/],
  [{ secrets: { A: 'pass word!' } }, /^INVALID_VALUE secrets.A is "\(hidden\)"/],
  [{ whenDone: 'KEEP', linger: '1h' }, /^CONFLICTING_PROPS linger/],
  [{ silenceLimit: '30' }, /^INVALID_DURATION silenceLimit .*no unit/],
  [{ acceleratorType: 'v6e-4' }, /^UNKNOWN_PROP acceleratorType .*on the TPU/],
])('%j is refused', (props, pattern) => expectFindings((stack) => addRun(stack, props), pattern));

test('a shell line may use the variables', () =>
  expectFindings((stack) => addRun(stack, { command: ['bash', '-ec', 'ls "${TPU_RUN_CHECKPOINTS}"'] })));

test.each<[string, (stack) => unknown, RegExp]>([
  [
    'a fleet',
    (stack) => addRun(stack, { runOn: new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-1', size: 2 }) }),
    /^ROUTE_UNSUPPORTED runOn/,
  ],
  [
    'a slice',
    (stack) => addRun(stack, { runOn: new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4' }) }),
    /^ROUTE_UNSUPPORTED runOn/,
  ],
  ['copies', on({ count: 2 }), /^CONFLICTING_PROPS runOn .*count or forEach/],
  [
    'more than 256 hosts',
    on({ acceleratorType: 'v6e-256', sliceCount: 5 }),
    /^LIMIT_EXCEEDED runOn .*320 hosts/,
  ],
  ['protection', on({ deletionProtection: true }), /^CONFLICTING_PROPS whenDone .*could not be released/],
  [
    'narrow scopes',
    on({ serviceAccount: { scope: ['https://www.googleapis.com/auth/devstorage.read_only'] } }),
    /^CONFLICTING_PROPS runOn .*scopes/,
  ],
  [
    'metadata that is a token',
    (stack) => on({ metadata: variable(stack, 'all').value })(stack),
    /^TOKEN_NOT_ALLOWED runOn/,
  ],
  [
    'separate nodes',
    on({
      acceleratorType: undefined,
      nodeSpecs: ['a', 'b'].map((nodeId) => ({ nodeId, node: { acceleratorType: 'v6e-4' } })),
    }),
    /^CONFLICTING_PROPS runOn .*separate TPUs/,
  ],
  [
    'a second run',
    (stack) => [addRun(stack), addRun(stack, { runOn: stack.node.findChild('train-vm') }, 'second')],
    /^CONFLICTING_PROPS runOn .*has a run already/,
  ],
  [
    'a name twice',
    (stack) => ['a', 'b'].map((id) => addRun(stack, { name: 'train' }, id)),
    /^DUPLICATE_NAME name .*app\/a has it too/,
  ],
])('it is refused for %s', (_, build, pattern) => expectFindings(build, pattern));

test('a job that refers to its own TPU is refused, since Terraform would find a cycle', () => {
  const build = (stack) => {
    const [runOn, other] = [addVm(stack), addVm(stack, {}, 'vm2')];
    addRun(stack, {
      runOn,
      command: ['echo', other.zone, Fn.join(',', runOn.workerIps)],
      env: { NAME: `at ${runOn.name}` },
    });
  };
  expectFindings(
    build,
    /^CONFLICTING_PROPS command\[2\] .*refers to the run's own TPU/,
    /^CONFLICTING_PROPS env.NAME /,
  );
});

test('a TPU of another stack is refused, and so is one name in one bucket from two stacks', () => {
  const app = newApp();
  const [first, second] = ['first', 'second'].map((id) => newStack({}, bareStack(id, app)));
  expectRefusal(() => addRun(second, { runOn: addVm(first) }, 'far'), /^OTHER_STACK runOn/);
  addRun(first, { name: 'train' });
  expectRefusal(() => addRun(second, { name: 'train' }), /^DUPLICATE_NAME .*in the bucket runs/);
});

test('it warns of a secret in env, and of a hunt that may take its checkpoints to another region', () => {
  expectFindings(
    (stack) => addRun(stack, { env: { HF_TOKEN: 'x' } }),
    /^warning SECRET_IN_ENV .*secrets: \{ HF_TOKEN: 'A-SECRET' \}/,
  );
  const build = (stack) =>
    on(
      { capacityOptions: [{ zones: ['us-east5-a', 'us-east1-d'] }] },
      { bucket: new TpuBucket(stack, 'near', { location: 'us-east5' }) },
    )(stack);
  expectFindings(build, /^warning BUCKET_IN_OTHER_REGION .*may be in us-east1/);
});
