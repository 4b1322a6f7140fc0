import { Aspects, Testing } from 'cdktf';
import {
  ProviderVersions,
  QueuedResource,
  TpuApiProvider,
  TpuBucket,
  TpuCluster,
  TpuFleet,
  TpuIdentity,
  TpuNetwork,
  TpuNode,
  TpuNodePool,
  TpuSlice,
  TpuVm,
} from 'cdktf-google-tpu';
import { betaStack } from '../support/beta-stack';
import { leastProps } from '../support/public-props';
import { addVm, expectRefusal, json, newStack, only } from '../support/stack';

const HOSTS = { acceleratorType: 'v6e-16' };
const TPUS: [string, any, object, () => any][] = [
  ['a TpuNode', TpuNode, {}, newStack],
  ['a TpuVm', TpuVm, {}, newStack],
  ['a TpuVm on google-beta', TpuVm, {}, betaStack],
  ['a TpuFleet', TpuFleet, {}, newStack],
  ['a QueuedResource', QueuedResource, {}, newStack],
  ['a TpuSlice of one host', TpuSlice, {}, newStack],
  ['a TpuSlice of several', TpuSlice, HOSTS, newStack],
  ['a TpuNodePool', TpuNodePool, {}, newStack],
];

function stackWith(Class, props, makeStack) {
  const stack = makeStack();
  if (Class === TpuSlice) ProviderVersions.google(stack, '7.33.0');
  return { stack, made: new Class(stack, 'it', { ...leastProps(Class.name, stack), ...props }) };
}

test.each([
  ...TPUS,
  ...[TpuNetwork, TpuIdentity, TpuBucket, TpuCluster].map((Class): (typeof TPUS)[0] => [
    `a ${Class.name}`,
    Class,
    {},
    newStack,
  ]),
])("cdktf's matchers find %s", (_, Class, props, makeStack) => {
  const { stack } = stackWith(Class, props, makeStack);
  const has = (each) => Testing.toHaveResource(Testing.synth(each), Class.tfResourceType);
  expect([has(stack), has(makeStack())]).toEqual([true, false]);
});

test("cdktf's matchers find properties, and the provider", () => {
  const stack = newStack();
  addVm(stack, { name: 'dev' });
  const synthesized = Testing.synth(stack);
  const hasName = (name) => Testing.toHaveResourceWithProperties(synthesized, TpuVm.tfResourceType, { name });
  expect([hasName('dev'), hasName('other')]).toEqual([true, false]);
  expect(Testing.toHaveProvider(synthesized, TpuApiProvider.tfResourceType)).toBe(true);
});

test.each(TPUS)(
  'the usual labelling Aspect reaches %s, which keeps its own labels',
  (_, Class, props, makeStack) => {
    const { stack } = stackWith(Class, { ...props, labels: { own: 'kept' } }, makeStack);
    Aspects.of(stack).add({
      visit(node: any) {
        if ('labels' in node && !('terraformResourceType' in node))
          node.labels = { team: 'speech', ...node.labelsInput };
      },
    });
    const text = JSON.stringify(json(stack).resource);
    expect([text.includes('"team":"speech"'), text.includes('"own":"kept"')]).toEqual([true, true]);
  },
);

test('labels that are set later are checked too', () => {
  expectRefusal(() => (addVm(newStack()).labels = { Team: 'x' }), /^INVALID_LABEL/);
});

test('an abandoned Cloud TPU is told so, and any other is removed from state with all its parts', () => {
  const stack = newStack();
  ProviderVersions.google(stack, '7.33.0');
  addVm(stack).abandon();
  new TpuSlice(stack, 'slice', HOSTS).abandon();
  expect(only(stack, 'tpuapi_node').deletion_policy).toBe('ABANDON');
  const { resource, removed } = json(stack);
  expect(Object.keys(resource)).toEqual(['tpuapi_node']);
  expect(removed.map(({ from, lifecycle }) => [from.split('.')[0], lifecycle.destroy]).sort()).toEqual([
    ['google_compute_instance_group_manager', false],
    ['google_compute_instance_template', false],
    ['google_compute_resource_policy', false],
  ]);
});

test("overrides of a resource or of its stack still count, and a resource's own output can be read", () => {
  const stack = newStack();
  const { resource } = addVm(stack, { name: 'dev' });
  resource.addOverride('description', 'own');
  expect(resource.toTerraform().resource.tpuapi_node.vm).toMatchObject({ name: 'dev', description: 'own' });
  stack.addOverride('resource.tpuapi_node.vm.labels.team', 'ml');
  expect(only(stack, 'tpuapi_node')).toMatchObject({
    name: 'dev',
    description: 'own',
    labels: { team: 'ml' },
  });
});
