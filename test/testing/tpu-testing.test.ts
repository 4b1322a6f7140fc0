import { Annotations, Testing } from 'cdktf';
import { TpuTesting } from 'cdktf-google-tpu/testing';
import { betaStack } from '../support/beta-stack';
import { addVm, expectRefusal, json, newStack } from '../support/stack';

test('TpuTesting.synth fails on what Testing.synth lets through', () => {
  const stack = newStack();
  addVm(stack, {}, 'a.b');
  Annotations.of(stack).addError('Not like this.');
  expect(() => json(stack)).toThrow('app: Not like this.');
  addVm(stack, {}, 'ab');
  expect(Testing.synth(stack)).toContain('tpuapi_node');
  expectRefusal(() => json(stack), /^INVALID_ADDRESS .*also that of app\/a.b/);
});

test("typeOf gives a matcher the construct's own type, whichever construct was made last", () => {
  const stacks = [newStack(), betaStack()];
  const types = stacks.map((stack) => addVm(stack)).map(TpuTesting.typeOf);
  const has = (stack, { tfResourceType }) => Testing.toHaveResource(Testing.synth(stack), tfResourceType);
  expect(stacks.map((stack) => types.map((type) => has(stack, type)))).toEqual([
    [true, false],
    [false, true],
  ]);
});
