import { TpuOutputs, TpuSlice, ProviderVersions } from 'cdktf-google-tpu';
import { addRequest, expectRefusal, json, newStack } from '../support/stack';

test('a command is on lines that the summary of a deploy does not wrap', () => {
  const stack = newStack();
  ProviderVersions.google(stack, '~> 7.28');
  TpuOutputs.command(stack, 'ssh', addRequest(stack, { name: 'training' }).sshCommand);
  TpuOutputs.command(stack, 'slice', new TpuSlice(stack, 'pod', { acceleratorType: 'v6e-16' }).sshCommand);
  const widest = ({ value }) =>
    Math.max(
      ...value
        .replace(/\$\{.*?\}/g, 'x'.repeat(28))
        .split('\n')
        .map(({ length }) => length),
    );
  const { ssh, slice } = json(stack).output;
  expect(ssh.value).toMatch(/^gcloud compute tpus queued-resources ssh \\\n[^]*--tunnel-through-iap$/);
  expect(Math.max(widest(ssh), widest(slice))).toBeLessThan(78);
});

test('a missing command is refused', () =>
  expectRefusal(() => TpuOutputs.command(newStack(), 'ssh', undefined!), /^MISSING_PROP command/));
