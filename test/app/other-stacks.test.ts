import { DataResource } from 'cdktf';
import { TpuApiProvider, TpuBucket, TpuNetwork, TpuSlice } from 'cdktf-google-tpu';
import { addClass, addJob, addPool, newCluster } from '../support/gke';
import { addVm, bareStack, expectRefusal, json, newApp, newStack } from '../support/stack';

function twoStacks() {
  const app = newApp();
  const [first, second] = ['first', 'second'].map((id) => newStack({}, bareStack(id, app)));
  return { first, second, vm: addVm(first, {}, 'earlier') };
}

test.each([
  ['TpuVm', (stack, props) => addVm(stack, props)],
  ['TpuSlice', (stack, props) => new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4', ...props })],
  ['TpuBucket', (stack, props) => new TpuBucket(stack, 'bucket', props)],
  ['TpuNetwork', (stack, props) => new TpuNetwork(stack, 'network', props)],
  ['TpuCluster', (stack, props) => newCluster(props, stack)],
  ['TpuNodePool', (stack, props) => addPool(newCluster({}, stack), props)],
  ['TpuJob', (stack, props) => addJob(addClass(newCluster({}, stack)), props)],
])(
  "a %s that depends on another stack's TPU orders the stacks, and keeps its other dependencies",
  (_, add) => {
    const { first, second, vm } = twoStacks();
    add(second, { dependsOn: [vm, { fqn: vm.fqn }, new DataResource(second, 'own', {})] });
    const text = JSON.stringify(json(second));
    expect([second.dependencies, /earlier/.test(text), text.includes('"terraform_data.own"')]).toEqual([
      [first],
      false,
      true,
    ]);
  },
);

test('what cannot cross stacks is refused', () => {
  const { first, second, vm } = twoStacks();
  expectRefusal(
    () => addVm(second, { lifecycle: { replaceTriggeredBy: [vm] } }),
    /^OTHER_STACK lifecycle.replaceTriggeredBy\[0\]/,
  );
  expectRefusal(
    () => addVm(second, { provider: new TpuApiProvider(first, 'other', { alias: 'other' }) }),
    /^OTHER_STACK provider .*Declare one in second/,
  );
  const later = addVm(second, { dependsOn: [vm] });
  expectRefusal(
    () => addVm(first, { dependsOn: [later] }),
    /^OTHER_STACK dependsOn\[0\] .*already waits for first/,
  );
});
