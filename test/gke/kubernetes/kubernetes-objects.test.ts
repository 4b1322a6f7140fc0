import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'cdktf-google-tpu';
import fc from 'fast-check';
import { Patches } from '../../../src/gke/kubernetes/patches/patches';
import { unexpanded } from '../../../src/gke/kubernetes/text';
import { addClass, addJob, addService, newCluster, objectOf, podOf } from '../../support/gke';
import { asExpanded } from '../../support/kubernetes-text';
import { all, bareStack, expectRefusal, newApp, newStack, warningCodes } from '../../support/stack';

test('a patch merges objects and named items, replaces other lists, and removes with null', () => {
  const job = addJob(addClass(newCluster()), { env: { A: '1', B: '2' } });
  const tolerations = [{ operator: 'Exists' }];
  job.patchPod({
    spec: {
      hostNetwork: null,
      tolerations,
      containers: [
        { name: 'main', env: [{ name: 'B', value: '$(A)' }], resources: { limits: { cpu: 8 } } },
        { name: 'sidecar', image: 'busybox' },
      ],
    },
  });
  const { spec } = podOf(job);
  expect(['hostNetwork' in spec, spec.tolerations]).toEqual([false, tolerations]);
  expect(spec.containers).toMatchObject([
    {
      name: 'main',
      env: [
        { name: 'A', value: '1' },
        { name: 'B', value: '$(A)' },
      ],
      resources: { limits: { cpu: 8, 'google.com/tpu': 8 } },
    },
    { name: 'sidecar' },
  ]);
});

test('a patch reaches only the object of its kind, and is not changed by what happens to its argument or to `manifests`', () => {
  const service = addService(addClass(newCluster()));
  const fields = { spec: { type: 'LoadBalancer' } };
  service.patch('service', fields);
  fields.spec.type = 'NodePort';
  objectOf(service, 'Service').spec.type = 'NodePort';
  expect(service.manifests.map(({ spec }: any) => spec.type)).toEqual([undefined, 'LoadBalancer']);
});

test('an object cannot be pushed onto `manifests`, and any other edit of them is reported', () => {
  const stack = newStack();
  const service = addService(addClass(newCluster({}, stack)));
  expectRefusal(() => service.manifests.push({ kind: 'ConfigMap' }), /^INVALID_VALUE manifests .*Use patch/);
  expect(warningCodes(stack)).toEqual([]);
  objectOf(service, 'Service').spec.type = 'NodePort';
  expect(warningCodes(stack)).toEqual(['MANIFESTS_EDITED']);
});

test('one who applies the manifests may add to a copy of them', () => {
  const stack = newStack();
  const { manifests } = addService(addClass(newCluster({}, stack)), { deploy: false });
  expect([manifests.push({ kind: 'ConfigMap' }), warningCodes(stack)]).toEqual([4, []]);
});

test.each([
  'KubernetesObjects',
  'TpuWorkload',
  'TpuConstruct',
  'SingleTpuConstruct',
  'TpuClusterBase',
  'TpuBucketBase',
  'TpuIdentityBase',
  'TpuNetworkBase',
])('JavaScript cannot construct the abstract %s', (name) => {
  const stack = newStack();
  expectRefusal(
    () => new library[name](stack, 'bare', {}),
    new RegExp(`^ABSTRACT_CLASS ${name} is abstract.* Use a Tpu`),
  );
  expect([stack.node.tryFindChild('bare'), warningCodes(stack)]).toEqual([undefined, []]);
});

const cyclic: any = {};
cyclic.spec = cyclic;
test.each([
  ['a kind that it lacks', 'Job', {}, /^INVALID_VALUE kind .*JobSet/],
  ['a list', 'JobSet', [], /^WRONG_TYPE fields/],
  ['a function', 'JobSet', { spec: { suspend: () => true } }, /^WRONG_TYPE fields.spec.suspend/],
  ['NaN', 'JobSet', { spec: [NaN] }, /^WRONG_TYPE fields.spec\[0\]/],
  ['a construct', 'JobSet', { spec: newStack() }, /^WRONG_TYPE fields.spec/],
  ['a cycle', 'JobSet', cyclic, /refers to itself/],
])('a patch refuses %s', (_, kind, fields, pattern) =>
  expectRefusal(() => addJob(addClass(newCluster())).patch(kind, fields), pattern),
);

test("the chart is written where the release looks for it, below the stack's folder", () => {
  const app = newApp();
  const stack = newStack({}, bareStack('app', app));
  addClass(newCluster({}, stack));
  app.synth();
  const [{ chart, version }] = all(stack, 'helm_release');
  expect(chart).toMatch(/^\.\//);
  expect(readFileSync(join(app.outdir, 'stacks/app', chart, 'Chart.yaml'), 'utf8')).toContain(
    `version: ${version}\n`,
  );
});

test('Kubernetes expands any escaped text to that text', () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('$', '(', ')', '{', 'A', ' '), maxLength: 12 }), (text) => {
      expect(asExpanded(unexpanded(text))).toBe(text);
    }),
    { numRuns: 2000 },
  ));

test('patchObject patches the object of that kind and name as patch does, and refuses any other name', () => {
  const [byKind, byName] = [0, 1].map(() => addService(addClass(newCluster()), { name: 'llm' }));
  const fields = { spec: { type: 'NodePort' } };
  byKind.patch('Service', fields);
  byName.patchObject('service', ' llm ', fields);
  expect(byName.manifests).toEqual(byKind.manifests);
  expect(objectOf(byName, 'Service').spec.type).toBe('NodePort');
  expectRefusal(
    () => byName.patchObject('Service', 'lmm', fields),
    /^INVALID_VALUE name is "lmm".*one Service: `llm`/,
  );
  expectRefusal(() => byName.patchObject('Service', undefined as never, fields), /^\w+ name is not set/);
  expectRefusal(() => byName.patchObject('Service', 'llm', { spec: { tpye: 'x' } }), /^UNKNOWN_FIELD/);
});

test('of two objects of one kind, a patch reaches only the one that it names', () => {
  const patches = new Patches([]);
  const targets = ['a', 'b'].map((name) => ({ kind: 'Service', name }));
  const call = { kind: 'Service', fields: { spec: { type: 'NodePort' } }, options: undefined };
  expectRefusal(() => patches.add('patch', targets, call), /patchObject the name of one Service: `a`, `b`/);
  patches.add('patchObject', targets, { ...call, name: 'b' });
  const specs = targets.map(({ name }) => patches.applyTo({ metadata: { name } }, 'Service', String).spec);
  expect(specs).toEqual([undefined, { type: 'NodePort' }]);
});
