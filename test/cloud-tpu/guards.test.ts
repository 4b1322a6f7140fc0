import { GoogleBetaProvider } from '@cdktf/provider-google-beta/lib/provider';
import { TpuFleet } from 'cdktf-google-tpu';
import { addRequest, addVm, bareStack, expectRefusal, newStack, only, variable } from '../support/stack';

const labels = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 'v']));
const addFleet = (stack, props) =>
  new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-4', size: 2, ...props });

describe.each([
  ['TpuVm', 'tpuapi_node', addVm],
  ['TpuFleet', 'tpuapi_node', addFleet],
  [
    'QueuedResource',
    'tpuapi_queued_resource',
    (stack, { labels, ...props }: any) => addRequest(stack, props, { labels }),
  ],
])('a %s', (_, type, add: any) => {
  test.each([' 36H ', '1d12h', 'PT36H'])(
    'carries allowReplacement: false, and %j as seconds',
    (expiresAfter) => {
      const stack = newStack();
      add(stack, { allowReplacement: false, expiresAfter });
      expect(only(stack, type)).toMatchObject({ allow_replacement: false, expires_after: '129600s' });
    },
  );

  test('takes tokens for both', () => {
    const stack = newStack();
    add(stack, {
      allowReplacement: variable(stack, 'a').booleanValue,
      expiresAfter: variable(stack, 'b').stringValue,
    });
    expect(only(stack, type)).toMatchObject({ allow_replacement: '${var.a}', expires_after: '${var.b}' });
  });

  test.each([
    [{ expiresAfter: '6M' }, /^INVALID_DURATION .*months or minutes/],
    [{ expiresAfter: '1h', labels: labels(63) }, /^INVALID_LABEL .*Keep at most 62/],
    [{ labels: { 'cdktf-tpu-protected': 'true' } }, /^INVALID_LABEL .*sets this label itself/],
    [
      { allowReplacement: false, lifecycle: { replaceTriggeredBy: ['a.b'] } },
      /^CONFLICTING_PROPS .*replaceTriggeredBy/,
    ],
  ])('is refused a guard that could not hold (%#)', (props, refusal) => {
    expectRefusal(() => add(newStack(), props), refusal);
  });

  test.each([{ allowReplacement: false }, { expiresAfter: '1h' }])(
    'on google-beta is refused %j',
    (props) => {
      const stack = bareStack();
      new GoogleBetaProvider(stack, 'beta', { project: 'my-project', zone: 'us-east5-a' });
      expectRefusal(() => add(stack, props), /^PROVIDER_CANNOT_CARRY/);
    },
  );
});
