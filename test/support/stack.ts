import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformStack, TerraformVariable } from 'cdktf';
import { QueuedResource, TpuApiProvider, TpuNode, TpuValidationError, TpuVm } from 'cdktf-google-tpu';
import { TpuTesting } from 'cdktf-google-tpu/testing';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const newApp = (config = {}) => new App({ outdir: mkdtempSync(join(tmpdir(), 'synth-')), ...config });
export const bareStack = (id = 'app', app = newApp()) => new TerraformStack(app, id);

/** A stack with the google provider and the bundled one. */
export function newStack(location = {}, stack = bareStack()) {
  new GoogleProvider(stack, 'google', { project: 'my-project', zone: 'us-east5-a', ...location });
  new TpuApiProvider(stack, 'tpu');
  return stack;
}

export const variable = (stack, name) => new TerraformVariable(stack, name, {});
export const json = (stack) => JSON.parse(TpuTesting.synth(stack).json);
export const all = (stack, type): any[] => Object.values(json(stack).resource[type] ?? {});
export const warnings = (stack) => TpuTesting.synth(stack).warnings;
export const warningCodes = (stack) => warnings(stack).map(({ code }) => code);

export function only(stack, type) {
  const found = all(stack, type);
  expect(found).toHaveLength(1);
  return found[0];
}

/** The problems that an action throws, as `CODE message`. */
export function problems(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof TpuValidationError)) throw error;
    return error.problems.map(({ code, message }) => `${code} ${message}`);
  }
  return [];
}

export function expectRefusal(action, pattern) {
  expect(problems(action)).toEqual([expect.stringMatching(pattern)]);
}

export const addNode = (stack, props = {}, id = 'node') =>
  new TpuNode(stack, id, { acceleratorType: 'v3-8', tensorflowVersion: '2.12.0', ...props });

export const addVm = (scope, props = {}, id = 'vm') =>
  new TpuVm(scope, id, { acceleratorType: 'v6e-4', ...props });

export const addRequest = (stack, props = {}, node = {}, spec = {}, id = 'request') =>
  new QueuedResource(stack, id, {
    nodeSpecs: [{ node: { acceleratorType: 'v6e-16', ...node }, ...spec }],
    ...props,
  });

/** The errors of building and synthesizing a stack, or else its warnings, as `CODE message`. */
export function findings(build, stack = newStack()) {
  let found;
  const errors = problems(() => {
    build(stack);
    found = warnings(stack).map(({ code, message }) => `warning ${code} ${message}`);
  });
  return found ?? errors;
}

export const expectFindings = (build, ...patterns) =>
  expect(findings(build)).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
