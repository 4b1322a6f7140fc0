import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { Annotations, TerraformOutput, Testing } from 'cdktf';
import { ProviderVersions, TpuApiProvider, TpuChecks, TpuValidationError } from 'cdktf-google-tpu';
import { Construct } from 'constructs';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addVm,
  bareStack,
  expectRefusal,
  json,
  newApp,
  newStack,
  only,
  problems,
  warningCodes,
} from '../support/stack';

test('a constructor throws once, with every problem, and leaves the stack usable', () => {
  const stack = newStack();
  let error;
  try {
    addVm(stack, { name: 'a b', lables: {}, tags: 'web', networkConfig: { enableExternalIps: 'yes' } });
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(TpuValidationError);
  expect(error.problems.map(({ code, path, prop }) => [code, path, prop])).toEqual([
    ['INVALID_NAME', 'app/vm', 'name'],
    ['UNKNOWN_PROP', 'app/vm', 'lables'],
    ['WRONG_TYPE', 'app/vm', 'tags'],
    ['WRONG_TYPE', 'app/vm', 'networkConfig.enableExternalIps'],
  ]);
  expect(error.message).toContain(
    '[UNKNOWN_PROP] app/vm: lables is {}. There is no such prop. Did you mean labels?',
  );
  addVm(stack);
  expect(only(stack, 'tpuapi_node').accelerator_type).toBe('v6e-4');
});

test('a warning can be acknowledged below a scope, and the rest made errors', () => {
  const stack = newStack({ zone: 'mars-north1-a' });
  const team = new Construct(stack, 'team');
  addVm(team);
  addVm(stack);
  expect(warningCodes(stack)).toEqual(['UNLISTED_ZONE', 'UNLISTED_ZONE']);
  TpuChecks.acknowledge(team, 'unlisted-zone', 'We have early access.');
  expect(warningCodes(stack)).toEqual(['UNLISTED_ZONE']);
  TpuChecks.strict(stack.node.root);
  expect(() => json(stack)).toThrow(/^1 problem:\n {2}\[UNLISTED_ZONE\] app\/vm:/);
  expectRefusal(() => TpuChecks.acknowledge(stack, 'UNLISTED_ZONES', 'why'), /Did you mean UNLISTED_ZONE\?/);
  expectRefusal(() => TpuChecks.acknowledge(stack, 'INVALID_CIDR', 'why'), /cannot be acknowledged/);
  expectRefusal(() => TpuChecks.acknowledge(stack, 'UNLISTED_ZONE', ' '), /^INVALID_VALUE reason/);
});

test('TpuTesting.synth fails on what Testing.synth lets through', () => {
  const stack = newStack();
  addVm(stack, {}, 'a.b');
  Annotations.of(stack).addError('Not like this.');
  expect(() => json(stack)).toThrow('app: Not like this.');
  addVm(stack, {}, 'ab');
  expect(Testing.synth(stack)).toContain('tpuapi_node');
  expectRefusal(() => json(stack), /^INVALID_ADDRESS .*also that of app\/a.b/);
});

test('copies with one fixed name get a warning', () => {
  const stack = newStack();
  addVm(stack, { count: 2, name: 'same' });
  expect(warningCodes(stack)).toEqual(['NAME_SHARED_BY_COPIES']);
});

test('ProviderVersions replaces the pin, and refuses what is no constraint', () => {
  const stack = newStack();
  ProviderVersions.google(stack, ' ~> 7.28 ');
  expect(json(stack).terraform.required_providers.google.version).toBe('~> 7.28');
  expectRefusal(() => ProviderVersions.google(stack, '^7.28'), /^INVALID_VALUE constraint/);
});

test('HCL output is refused with the reason', () => {
  const stack = newStack();
  addVm(stack);
  expectRefusal(() => Testing.synthHcl(stack), /^HCL_UNSUPPORTED .*drop --hcl/);
});

describe('TpuApiProvider', () => {
  test('is asked for by name when it is missing', () => {
    expectRefusal(() => addVm(bareStack()), /^MISSING_PROVIDER .*new TpuApiProvider\(this, 'tpu'\)/);
  });

  test('takes its settings from the Google provider of the same alias, whenever that is declared', () => {
    const stack = bareStack();
    new TpuApiProvider(stack, 'tpu', { accessToken: 'own' });
    const provider = new TpuApiProvider(stack, 'tpu-eu', { alias: 'eu' });
    new GoogleProvider(stack, 'google', {
      project: 'p',
      zone: 'us-east5-a',
      credentials: 'key.json',
      impersonateServiceAccount: 'a@b',
    });
    new GoogleProvider(stack, 'google-eu', {
      alias: 'eu',
      project: 'q',
      zone: 'europe-west4-a',
      credentials: 'eu.json',
    });
    addVm(stack, { provider });
    expect(json(stack).provider.tpuapi).toEqual([
      { project: 'p', zone: 'us-east5-a', access_token: 'own', impersonate_service_account: 'a@b' },
      { alias: 'eu', project: 'q', zone: 'europe-west4-a', credentials: 'eu.json' },
    ]);
    expect(only(stack, 'tpuapi_node').provider).toBe('tpuapi.eu');
  });

  test('refuses an endpoint with a version, and never shows a secret', () => {
    const found = problems(
      () =>
        new TpuApiProvider(bareStack(), 'tpu', {
          endpoint: 'https://tpu.googleapis.com/v2',
          credentials: 'hush',
          accessToken: 'hush',
          acessToken: 'hush',
        } as never),
    );
    expect(found.map((line) => line.split(' ')[0])).toEqual([
      'INVALID_VALUE',
      'UNKNOWN_PROP',
      'CONFLICTING_PROPS',
    ]);
    expect(found.join()).not.toContain('hush');
  });

  test('writes the provider beside the stack, and asks for --skip-provider-lock until it is locked', () => {
    const { outdir } = newApp();
    const synth = () => {
      const app = newApp({ outdir });
      const stack = newStack({}, bareStack('app', app));
      new TerraformOutput(stack, 'ips', { value: addVm(stack).workerIps });
      app.synth();
      return readFileSync(join(outdir, 'manifest.json'), 'utf8');
    };
    expect(synth()).toContain('--skip-provider-lock');
    expect(existsSync(join(outdir, 'stacks/app/terraform.d/cdktf-google-tpu/provider.cjs'))).toBe(true);
    writeFileSync(
      join(outdir, 'stacks/app/.terraform.lock.hcl'),
      'provider "bundled.invalid/cdktf-google-tpu/tpuapi" {}',
    );
    expect(synth()).not.toContain('--skip-provider-lock');
  });
});
