import { Token } from 'cdktf';
import { TpuBucket } from 'cdktf-google-tpu';
import {
  addClass,
  addJob,
  addPool,
  addService,
  inMain,
  newCluster,
  objectOf,
  podOf,
} from '../../../support/gke';
import { expectFindings, expectRefusal, newStack, variable } from '../../../support/stack';

const newJob = (props = {}, stack = newStack()) => addJob(addPool(newCluster({}, stack)), props);

test.each([
  [
    { spec: { terminationGracePeriodSecond: 300 } },
    /^UNKNOWN_FIELD fields.spec.terminationGracePeriodSecond is 300.*Did you mean `terminationGracePeriodSeconds`/,
  ],
  [{ spec: { termination_grace_period_seconds: 300 } }, /Did you mean `terminationGracePeriodSeconds`/],
  [{ spec: { HostIpc: true } }, /Did you mean `hostIPC`/],
  [{ spec: { hostNetwrk: null } }, /Did you mean `hostNetwork`/],
  [{ priorityClassName: 'high' }, /belongs at `spec.priorityClassName`/],
  [{ spec: { imagePullPolicy: 'Always' } }, /belongs at `spec.containers\[\].imagePullPolicy`/],
  [inMain({ limits: { cpu: 8 } }), /belongs at `spec.containers\[\].resources.limits`/],
  [{ spec: { labels: { team: 'ml' } } }, /belongs at `metadata.labels`/],
  [{ 'spec.hostPID': true }, /objects inside each other/],
  [{ spec: { workloadRef: {} } }, /Kubernetes 1.34.*newerFields: \["workloadRef"\]/],
  [
    { spec: { volumes: [{ name: 'model', image: { reference: 'model:1' } }] } },
    /feature gate is off.*newerFields/,
  ],
  [{ metadata: { uid: 'x' } }, /^INVALID_VALUE fields.metadata.uid/],
  [inMain({ imagePullPolicy: 'always' }), /^INVALID_VALUE .*Did you mean `Always`/],
  [
    inMain({ env: [{ name: 'STEPS', value: 7 }] }),
    /^WRONG_TYPE fields.spec.containers\[0\].env\[0\].value is 7. Pass a string/,
  ],
  [inMain({ env: { STEPS: '7' } }), /^WRONG_TYPE .*env .*Pass a list/],
  [inMain({ resources: { limits: { memory: '500GB' } } }), /^WRONG_TYPE .*'64Gi'/],
  [inMain({ args: [null] }), /^WRONG_TYPE .*args\[0\]/],
  [{ spec: { terminationGracePeriodSeconds: '300' } }, /^WRONG_TYPE .*whole number/],
  [{ spec: { priorityClassName: Token.asNumber('${var.x}') } }, /^WRONG_TYPE .*Token.asString/],
  [
    { spec: { volumes: [{ name: 'x', emptyDir: {}, hostPath: { path: '/' } }] } },
    /^CONFLICTING_PROPS .*hostPath .*`emptyDir`/,
  ],
  [{ spec: { containers: [{ name: 'vllm', args: ['-v'] }] } }, /^INVALID_NAME .*"vllm".*no image.*`main`/],
])('patchPod refuses %j at once, and changes nothing', (fields, pattern) => {
  const job = newJob();
  const before = job.manifests;
  expectRefusal(() => job.patchPod(fields), pattern);
  expect(job.manifests).toEqual(before);
});

test.each([
  ['JobSet', { spec: { failurePolicy: { maxRestart: 1 } } }, /Did you mean `maxRestarts`/],
  [
    'JobSet',
    { spec: { activeDeadlineSeconds: 60 } },
    /belongs at `spec.replicatedJobs\[\].template.spec.activeDeadlineSeconds`/,
  ],
  ['JobSet', { status: { restarts: 0 } }, /^INVALID_VALUE fields.status/],
  ['JobSet', { kind: 'Job' }, /^INVALID_VALUE fields.kind/],
  ['Deployment', { replicas: 2 }, /belongs at `spec.replicas`/],
  ['Service', { spec: { type: 'loadbalancer' } }, /Did you mean `LoadBalancer`/],
  ['ComputeClass', { spec: { priorites: [] } }, /Did you mean `priorities`/],
])('a patch of a %s refuses %j', (kind, fields, pattern) => {
  const runOn = addClass(newCluster());
  const construct = { JobSet: addJob(runOn), ComputeClass: runOn }[kind] ?? addService(runOn);
  expectRefusal(() => construct.patch(kind, fields), pattern);
});

test('a newer field passes when it is named, and a typo beside it does not', () => {
  const job = newJob();
  const options = { newerFields: ['spec.workloadRef'] };
  job.patchPod({ spec: { workloadRef: { name: 'gang' } } }, options);
  expect(podOf(job).spec.workloadRef).toEqual({ name: 'gang' });
  expectRefusal(() => job.patchPod({ spec: { workloadRef: {}, hostPid: true } }, options), /`hostPID`/);
});

test('tokens of every kind pass, as does what kubectl prints for the fields that are not set', () =>
  expectFindings((stack) => {
    const any = variable(stack, 'any');
    const job = newJob({}, stack);
    job.patchPod({
      metadata: { creationTimestamp: null, annotations: Token.asStringMap(any.value) },
      spec: {
        priority: any.numberValue,
        hostPID: any.booleanValue,
        affinity: any.value,
        tolerations: any.listValue,
      },
    });
    job.patchPod(
      inMain({ image: any.stringValue, args: any.listValue, env: any.value, resources: any.value }),
    );
    job.patch('JobSet', { status: {} });
  }));

describe('an alternative replaces ours', () => {
  const patched = (fields, props = {}) => {
    const stack = newStack();
    const mounts = [{ bucket: TpuBucket.fromName(stack, 'data', 'data'), mountPath: '/data' }];
    const service = addService(addClass(newCluster({}, stack)), { mounts, ...props });
    service.patchPod(fields);
    return objectOf(service, 'Deployment').spec.template.spec;
  };

  test('in a probe, which keeps its timing', () =>
    expect(
      patched(inMain({ readinessProbe: { httpGet: { port: 'http' } } })).containers[0].readinessProbe,
    ).toEqual({
      httpGet: { port: 'http' },
      initialDelaySeconds: 15,
      periodSeconds: 10,
      timeoutSeconds: 10,
    }));

  test('in a volume', () => {
    const volumes = [
      { name: 'shared-memory', hostPath: { path: '/dev/shm' } },
      { name: 'bucket-0', persistentVolumeClaim: { claimName: 'data' } },
    ];
    expect(patched({ spec: { volumes } }).volumes).toEqual(volumes);
  });

  test('in a variable', () => {
    const env = [
      { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'B', value: 'plain' },
      { name: 'C', valueFrom: { configMapKeyRef: { name: 'map', key: 'c' } } },
    ];
    const props = { env: { A: '1' }, secrets: { B: { name: 'b' }, C: { name: 'c' } } };
    expect(patched(inMain({ env }), props).containers[0].env).toEqual(env);
  });

  test("in a Deployment's strategy", () => {
    const service = addService(addClass(newCluster()));
    service.patch('Deployment', { spec: { strategy: { type: 'Recreate' } } });
    expect(objectOf(service, 'Deployment').spec.strategy).toEqual({ type: 'Recreate' });
  });
});
