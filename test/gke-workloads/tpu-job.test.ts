import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TpuBucket, TpuCluster, TpuIdentity, TpuJob, TpuNodePool } from 'cdktf-google-tpu';
import {
  addClass,
  addJob,
  addPool,
  addService,
  IMAGE,
  jobSpecOf,
  newCluster,
  objectOf,
  podOf,
} from '../support/gke';
import {
  all,
  bareStack,
  expectRefusal,
  json,
  newApp,
  newStack,
  problems,
  warningCodes,
  warnings,
} from '../support/stack';

const onPool = (pool = {}, cluster = {}) => addPool(newCluster(cluster), pool);
const slicesOf = (job) => objectOf(job, 'JobSet').spec.replicatedJobs[0].replicas;
const stackOf = (construct) => construct.node.scopes[1];
const releaseOf = (job) => json(stackOf(job)).resource.helm_release[job.resource.friendlyUniqueId];

describe('TpuJob', () => {
  test.each([
    [{ acceleratorType: 'tpu7x-128', sliceCount: 2 }, [2, 16, 4, 4]],
    [{ autoscaling: { maxSlices: 3 }, spot: true }, [3, 4, 4, 20]],
    [{ acceleratorType: 'v6e-8', autoscaling: { maxSlices: 9 }, flexStart: {} }, [1, 1, 8, 20]],
    [{ acceleratorType: 'v3-32', autoscaling: { maxSlices: 2 } }, [1, 4, 4, 4]],
  ])('on the pool %j has slices, hosts, chips and restarts of %j', (pool, figures) => {
    const job = addJob(onPool(pool));
    const { parallelism, completions, template } = jobSpecOf(job);
    const chips = template.spec.containers[0].resources.limits['google.com/tpu'];
    expect([
      slicesOf(job),
      parallelism,
      chips,
      objectOf(job, 'JobSet').spec.failurePolicy.maxRestarts,
    ]).toEqual(figures);
    expect(completions).toBe(parallelism);
  });

  test('restarts after any failure only if asked to', () => {
    const job = addJob(onPool(), { restartOnAnyFailure: true, maxRestarts: 0 });
    expect([objectOf(job, 'JobSet').spec.failurePolicy, jobSpecOf(job).podFailurePolicy]).toEqual([
      { maxRestarts: 0 },
      undefined,
    ]);
  });

  test('is the same however its options are edited, or its variables and mounts ordered', () => {
    const manifests = (capacityOptions, order) => {
      const cluster = newCluster();
      const bucket = TpuBucket.fromName(cluster, 'data', 'datasets');
      const job = addJob(addClass(cluster, { capacityOptions }), {
        env: Object.fromEntries(
          order([
            ['A', '1'],
            ['B', 2],
          ]),
        ),
        mounts: order([
          { bucket, mountPath: '/a/' },
          { bucket, mountPath: '//b' },
        ]),
      });
      return json(stackOf(job)).locals[
        Object.keys(json(stackOf(job)).locals).find((key) => key.startsWith('job'))!
      ];
    };
    expect(manifests([{ spot: true }], (list) => list)).toEqual(
      manifests([{}, { flexStart: {} }], (list) => list.reverse()),
    );
  });

  test('waits for its pools, its controller and even a later grant', () => {
    const pool = onPool({ sliceCount: 2 });
    const job = addJob(pool, { identity: new TpuIdentity(stackOf(pool), 'trainer') });
    job.identity!.grantSecretAccess('hf-token');
    expect(releaseOf(job).depends_on.map((each) => each.replace(/(-\w{8})?_\w{8}$/, ''))).toEqual(
      expect.arrayContaining([
        'helm_release.cluster_JobSet',
        'google_container_node_pool.cluster_pool',
        'google_service_account_iam_member.job_WorkloadIdentity',
        'google_secret_manager_secret_iam_member.trainer_SecretAccess',
      ]),
    );
  });

  test.each([
    [{}, {}, ['oci://registry.k8s.io/jobset/charts/jobset 0.10.1']],
    [{ version: 'v0.12.0' }, {}, ['oci://registry.k8s.io/jobset/charts/jobset 0.12.0']],
    [{ chart: 'oci://mirror/jobset' }, {}, ['oci://mirror/jobset undefined']],
    [{ install: false }, {}, []],
    [{}, { deploy: false }, []],
    [{ install: true }, { deploy: false }, ['oci://registry.k8s.io/jobset/charts/jobset 0.10.1']],
  ])('with the controller %j and the props %j installs %j, once', (jobSet, props, charts) => {
    const computeClass = addClass(newCluster({ jobSet }));
    ['one', 'two'].forEach((id) => addJob(computeClass, props, id));
    const controllers = all(stackOf(computeClass), 'helm_release').filter(({ name }) => name === 'jobset');
    expect(controllers.map(({ chart, version }) => `${chart} ${version}`)).toEqual(charts);
  });

  test("leaves the host's network when it has an account, where Workload Identity would be bypassed", () => {
    const computeClass = addClass(newCluster());
    const identity = new TpuIdentity(stackOf(computeClass), 'trainer');
    const jobs = [{}, { identity }, { identity, hostNetwork: true }].map((props, index) =>
      addJob(computeClass, props, `job${index}`),
    );
    expect(jobs.map((job) => podOf(job).spec.hostNetwork)).toEqual([true, undefined, true]);
    expect(warnings(stackOf(computeClass)).map(({ code, path }) => `${code} ${path}`)).toEqual([
      'IDENTITY_BYPASSED app/job2',
    ]);
  });

  test("on the host's network mounts a bucket as its Kubernetes account, which is granted it", () => {
    const pool = onPool();
    const bucket = TpuBucket.fromName(stackOf(pool), 'data', 'datasets');
    const job = addJob(pool, {
      name: 'train',
      hostNetwork: true,
      mounts: [{ bucket, mountPath: '/data', readOnly: true }],
    });
    expect(podOf(job).spec.volumes[1].csi).toMatchObject({
      readOnly: true,
      volumeAttributes: { hostNetworkPodKSA: 'true' },
    });
    expect(podOf(job).metadata.annotations['gke-gcsfuse/volumes']).toBe('true');
    expect(
      all(stackOf(pool), 'google_storage_bucket_iam_member').map(({ role, member }) => `${role} ${member}`),
    ).toEqual([
      'roles/storage.objectViewer serviceAccount:my-project.svc.id.goog[default/train]',
      expect.stringMatching(
        /^roles\/storage.legacyBucketReader serviceAccount:\$\{google_service_account.job_Pods/,
      ),
      expect.stringMatching(
        /^roles\/storage.objectViewer serviceAccount:\$\{google_service_account.job_Pods/,
      ),
    ]);
  });

  test('warns of a bucket in another region', () => {
    const pool = onPool();
    addJob(pool, {
      mounts: [
        { bucket: new TpuBucket(stackOf(pool), 'far', { location: 'europe-west4' }), mountPath: '/far' },
      ],
    });
    expect(warningCodes(stackOf(pool))).toEqual(['BUCKET_IN_OTHER_REGION']);
  });

  test('warns when the workloads of a pool outgrow it, unless a queue orders them', () => {
    const pool = onPool({ sliceCount: 2 });
    addJob(pool, {}, 'first');
    addJob(pool, { queueName: 'team' }, 'queued');
    addJob(pool, { sliceCount: 1 }, 'second');
    expect(warnings(stackOf(pool)).map(({ code, message }) => `${code} ${message}`)).toEqual([
      expect.stringMatching(/^POOL_OVERDRAWN sliceCount is 1. .* has 2 slices, and app\/first takes 2/),
    ]);
  });

  test('repeats no secret that is put in the wrong place', () => {
    const secret = 'hf_abcdefgh';
    for (const props of [
      { secrets: { HF_TOKEN: secret } },
      { secrets: { HF_TOKEN: { name: secret } } },
      { secrets: [secret] },
      { env: `A=${secret}` },
    ])
      expect(problems(() => addJob(onPool(), props))).toEqual([expect.stringContaining('(hidden)')]);
    const job = addJob(onPool(), { env: { HF_TOKEN: secret, MAX_TOKENS: '7' } });
    expect(warnings(stackOf(job))).toMatchObject([
      { code: 'SECRET_IN_ENV', message: expect.not.stringContaining(secret) },
    ]);
  });

  test("in another stack than its cluster connects from there, and comes after the cluster's stack", () => {
    const app = newApp();
    const [first, second, third] = ['first', 'second', 'third'].map((id) => newStack({}, bareStack(id, app)));
    const provider = new GoogleProvider(first, 'aliased', {
      alias: 'aliased',
      project: 'my-project',
      zone: 'us-east5-a',
    });
    const cluster = newCluster({ provider }, first);
    new TpuJob(second, 'job', {
      runOn: addPool(cluster),
      image: IMAGE,
      identity: new TpuIdentity(second, 'trainer'),
    });
    cluster.connectFrom(third);
    app.synth();
    const [helm] = json(second).provider.helm;
    expect([helm.kubernetes.host, all(second, 'helm_release').map((each) => each.provider)]).toEqual([
      expect.stringContaining('terraform_remote_state'),
      [`helm.${helm.alias}`],
    ]);
    expect(JSON.stringify(json(second))).not.toContain('aliased');
    expect([second.dependencies.map(String), json(third).provider.helm[0].alias]).toEqual([
      ['first'],
      helm.alias,
    ]);
  });

  test('with deploy: false needs only a pool, and adds no resource', () => {
    const stack = newStack();
    const job = addJob(new TpuNodePool(stack, 'pool', { cluster: 'ours', acceleratorType: 'v6e-16' }), {
      deploy: false,
    });
    expect([
      job.resource,
      slicesOf(job),
      Object.keys(json(stack).resource),
      json(stack).provider.helm,
    ]).toEqual([undefined, 1, ['google_container_node_pool'], undefined]);
  });

  test('no longer waits for a pool that was abandoned', () => {
    const pool = onPool();
    const job = addJob(pool);
    pool.abandon();
    expect(releaseOf(job).depends_on).toEqual([expect.stringContaining('JobSet')]);
  });

  test("gives the command that follows the first host's output", () =>
    expect(addJob(onPool(), { name: 'train', namespace: 'ml' }).logsCommand).toBe(
      "kubectl logs --namespace=ml --selector='jobset.sigs.k8s.io/jobset-name=train,jobset.sigs.k8s.io/job-index=0,batch.kubernetes.io/job-completion-index=0' --container=main --tail=-1 --follow",
    ));

  test.each([
    ['v6e-16', 1, 47],
    ['v6e-256', 11, 45],
  ])(
    'on %s with %i slices takes a name of %i characters, and no more',
    (acceleratorType, sliceCount, length) => {
      const named = (characters) => () =>
        addJob(onPool({ acceleratorType, sliceCount }), { name: 'a'.repeat(characters) });
      expect(problems(named(length))).toEqual([]);
      expectRefusal(named(length + 1), new RegExp(`^INVALID_NAME name .*at most ${length} `));
    },
  );

  const mounts =
    (...paths) =>
    (stack) => ({
      mounts: paths.map((mountPath, index) => ({
        bucket: TpuBucket.fromName(stack, `b${index}`, 'datasets'),
        mountPath,
      })),
    });
  test.each([
    [
      'more slices than the pool has',
      { sliceCount: 2 },
      { sliceCount: 3 },
      /^INVALID_SLICE_COUNT sliceCount is 3. app\/cluster\/pool has 2 slices/,
    ],
    [
      'a multislice of v3',
      { acceleratorType: 'v3-32', autoscaling: { maxSlices: 2 } },
      { sliceCount: 2 },
      /^MULTISLICE_UNSUPPORTED/,
    ],
    ['a queued pool with no queue', { queuedProvisioning: true }, {}, /^MISSING_PROP queueName .*Kueue/],
    [
      'a mount without Workload Identity',
      { workloadMetadataMode: 'GCE_METADATA' },
      mounts('/a'),
      /^CONFLICTING_PROPS mounts .*GCE_METADATA/,
    ],
    ['two mounts in one place', {}, mounts('/a', '/a/'), /^CONFLICTING_PROPS mounts\[1\].mountPath/],
    ['a relative mount', {}, mounts('data'), /^INVALID_VALUE mounts\[0\].mountPath/],
    ['a mount over the shared memory', {}, mounts('/dev/shm'), /^INVALID_VALUE mounts\[0\].mountPath/],
    ['a command in one string', {}, { command: 'python3 train.py' }, /^WRONG_TYPE command .*'bash', '-c'/],
    [
      'the identity of a person',
      {},
      (stack) => ({ identity: TpuIdentity.fromEmail(stack, 'me', 'me@example.com') }),
      /^INVALID_VALUE identity .*service account/,
    ],
    ['an empty command', {}, { command: [] }, /^INVALID_VALUE command/],
    [
      'a character that YAML rewrites',
      {},
      { command: ['echo', 'a\u0085b'] },
      /^INVALID_VALUE command\[1\] .*U\+0085/,
    ],
    ['an image with a scheme', {}, { image: 'https://gcr.io/a/b' }, /^INVALID_VALUE image/],
    ['a variable with no legal name', {}, { env: { 'A=B': 'c' } }, /^INVALID_NAME env.A=B/],
    [
      'a variable that is also a secret',
      {},
      { env: { A: 'b' }, secrets: { A: { name: 's' } } },
      /^CONFLICTING_PROPS secrets.A/,
    ],
    ['a namespace in capitals', {}, { namespace: 'ML' }, /^INVALID_NAME namespace .*"ml"/],
    ['a shape of its own', {}, { acceleratorType: 'v6e-4' }, /^UNKNOWN_PROP acceleratorType .*runOn/],
  ])('refuses %s', (_, pool, props, pattern) => {
    const runOn = onPool(pool);
    expectRefusal(() => addJob(runOn, typeof props === 'function' ? props(stackOf(runOn)) : props), pattern);
  });

  test('refuses a pool whose cluster it cannot reach, and a version too old for its mounts', () => {
    const stack = newStack();
    expectRefusal(
      () => addJob(new TpuNodePool(stack, 'pool', { cluster: 'ours', acceleratorType: 'v6e-4' })),
      /^INVALID_VALUE runOn .*fromExisting/,
    );
    const pool = addPool(TpuCluster.fromExisting(stack, 'cluster', { name: 'ours', version: '1.32' }));
    expectRefusal(
      () => addJob(pool, { hostNetwork: true, ...mounts('/a')(stack) }),
      /^GKE_VERSION .*"1.32".*1.33.3-gke.1226000/,
    );
  });

  test('refuses the name of another workload in its namespace, but not that of one which was refused', () => {
    const computeClass = addClass(newCluster());
    expectRefusal(() => addJob(computeClass, { name: 'llm', image: 'A' }, 'refused'), /^INVALID_VALUE image/);
    addService(computeClass, { name: 'llm' });
    addJob(computeClass, { name: 'llm', namespace: 'other' }, 'elsewhere');
    expectRefusal(() => addJob(computeClass, { name: 'llm' }), /^DUPLICATE_NAME name .*app\/service/);
  });
});
