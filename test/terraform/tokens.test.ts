import { StartupScript, TpuBucket, TpuFleet, TpuNodePool, TpuSlice } from 'cdktf-google-tpu';
import { strayTemplate } from '../../src/terraform/tokens';
import { addRequest, addVm, expectRefusal, newStack, only, problems } from '../support/stack';

const scriptOf = (make) => {
  const stack = newStack();
  addVm(stack, { startupScript: make(stack), networkConfig: { enableExternalIps: true } });
  return only(stack, 'tpuapi_node').metadata['startup-script'];
};

test.each([
  ['a secret', () => StartupScript.fetchSecret({ secret: '${var.b}', path: '/etc/token' })],
  ['a path', () => StartupScript.mountDisk({ mountPath: '/mnt/${var.b}' })],
  [
    'a bucket',
    (stack) => StartupScript.mountBucket(TpuBucket.fromName(stack, 'b', '${var.b}'), { mountPath: '/mnt/b' }),
  ],
  ['a package', () => StartupScript.pipInstall(['jax==${var.b}'])],
])('a hand-written reference in %s resolves in the script, and is quoted for the shell', (_, make) => {
  const script = scriptOf(make);
  expect(script).toMatch(/\$\{replace\([^\n]*var\.b/);
  expect(script).not.toContain('${"$"}{var.b}');
});

test("a shell variable in a step's option is refused, since nothing would expand it", () => {
  expectRefusal(
    () => StartupScript.mountDisk({ mountPath: '${HOME}/data' }),
    /^INVALID_VALUE mountPath .*no shell expands/,
  );
});

describe.each(['a%{b', 'a${b', '${HOME}'])('%s, which Terraform could not read,', (stray) => {
  const pool = (props) => (stack) =>
    new TpuNodePool(stack, 'pool', { cluster: 'c', acceleratorType: 'v6e-4', ...props });
  test.each([
    ['runtimeVersion', (stack) => addVm(stack, { runtimeVersion: stray })],
    ['network', (stack) => addVm(stack, { networkConfig: { network: stray } })],
    ['email', (stack) => addVm(stack, { serviceAccount: { email: `${stray}@example.com` } })],
    ['reservationName', (stack) => addRequest(stack, { reservationName: stray })],
    [
      'sourceDisk',
      (stack) => new TpuSlice(stack, 's', { acceleratorType: 'v6e-4', dataDisks: [{ sourceDisk: stray }] }),
    ],
    ['taints', pool({ taints: [{ key: 'k', value: stray, effect: 'NO_SCHEDULE' }] })],
    ['sysctls', pool({ sysctls: { 'net.core.somaxconn': stray } })],
    ['spot', (stack) => addVm(stack, { spot: stray })],
    ['size', (stack) => new TpuFleet(stack, 'f', { acceleratorType: 'v6e-4', size: stray as any })],
    ['labels', (stack) => addVm(stack, { labels: stray })],
  ])('is refused in %s', (prop, add) => {
    expect(problems(() => add(newStack()))).toEqual([
      expect.stringMatching(`^(INVALID_VALUE|WRONG_TYPE) \\S*${prop}`),
    ]);
  });
});

test('a sign with no operand is no expression', () => {
  const texts = ['${-}', '${! }', '${-1}', '${! var.on}'];
  expect(texts.map((text) => strayTemplate(text) !== undefined)).toEqual([true, true, false, false]);
});
