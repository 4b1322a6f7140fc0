import { TerraformIterator, Token, Tokenization } from 'cdktf';
import * as synthesizer from 'cdktf/lib/synthesize/synthesizer';
import { TpuApiProvider } from 'cdktf-google-tpu';
import { Construct } from 'constructs';
import { addVm, bareStack, json, newStack } from '../support/stack';

afterEach(() => jest.restoreAllMocks());

const expectLoud = (action, part) =>
  expect(action).toThrow(new RegExp(`^cdktf-google-tpu relies on .*${part}.*Install cdktf 0.21`));

test('a resource that no longer says whether it has moved stops the synth', () => {
  const stack = newStack();
  delete (addVm(stack).resource as any)._hasMoved;
  expectLoud(() => json(stack), '_hasMoved');
});

test('a stack that keeps its overrides elsewhere stops the synth', () => {
  const stack = newStack();
  addVm(stack);
  const { requiredProviders } = jest.requireActual('../../src/app/provider-versions');
  delete (stack as any).rawOverrides;
  expectLoud(() => requiredProviders(stack), 'rawOverrides');
});

test('a construct that cannot be watched for children is not indexed in silence', () => {
  const stack = newStack();
  (new Construct(stack, 'other').node as any).addChild = undefined;
  expectLoud(() => addVm(stack), 'addChild');
});

test('without the hook that writes the provider and the chart, no provider is made', () => {
  const { addCustomSynthesis } = synthesizer;
  const module = jest.requireActual('cdktf/lib/synthesize/synthesizer');
  module.addCustomSynthesis = undefined;
  try {
    expectLoud(() => new TpuApiProvider(bareStack(), 'tpu'), 'addCustomSynthesis');
  } finally {
    module.addCustomSynthesis = addCustomSynthesis;
  }
});

test.each([
  ['string token', Token, 'asString', '${Token[1]}'],
  ['number token', Token, 'asNumber', -1e20],
  ['originStack', Tokenization, 'reverse', [{}]],
  ['null token', Token, 'nullValue', { resolve: () => null }],
  ['_getForEachExpression', TerraformIterator, 'fromList', {}],
])('another shape of the %s stops the first construct of a stack', (part, owner: any, method, changed) => {
  const stack = bareStack();
  jest.spyOn(owner, method).mockReturnValue(changed);
  expectLoud(() => new TpuApiProvider(stack, 'tpu'), part);
});
