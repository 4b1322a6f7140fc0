import { ProviderVersions } from 'cdktf-google-tpu';
import { addClass, newCluster } from '../support/gke';
import { expectRefusal, json, newStack } from '../support/stack';

test('ProviderVersions replaces the pin, and refuses what is no constraint', () => {
  const stack = newStack();
  ProviderVersions.google(stack, ' ~> 7.28 ');
  expect(json(stack).terraform.required_providers.google.version).toBe('~> 7.28');
  expectRefusal(() => ProviderVersions.google(stack, '^7.28'), /^INVALID_VALUE constraint/);
});

test("helm's pin is replaced too, by any constraint that admits version 3", () => {
  const stack = newStack();
  addClass(newCluster({}, stack));
  ProviderVersions.helm(stack, '~> 3.0');
  expect(json(stack).terraform.required_providers.helm).toEqual({ source: 'helm', version: '~> 3.0' });
  expectRefusal(() => ProviderVersions.helm(stack, '2.17.0'), /^PROVIDER_VERSION constraint .*'~> 3.1'/);
  expectRefusal(() => ProviderVersions.helm(stack, 'newest'), /^INVALID_VALUE constraint/);
});
