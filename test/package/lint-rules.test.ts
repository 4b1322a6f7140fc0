import { ESLint } from 'eslint';
import { ROOT } from '../../scripts/support/root';

async function brokenRules(code, filePath) {
  // ESLint would load its config by import(), which Jest lacks.
  const eslint = new ESLint({
    cwd: ROOT,
    overrideConfigFile: true,
    overrideConfig: jest.requireActual('../../eslint.config.js'),
  });
  const [{ messages }] = await eslint.lintText(`${code}\n`, { filePath });
  return messages.map(({ ruleId }) => ruleId);
}

test.each([
  ['src/validation/x.ts', '../surroundings/network/tpu-network', 1],
  ['src/gke/x.ts', '../compute/tpu-slice', 1],
  ['src/catalog/x.ts', 'cdktf', 1],
  ['src/plugin/x.ts', '../validation/problems', 1],
  ['src/tpu-api/x.ts', '../plugin/provider', 1],
  ['src/testing/emulator/x.ts', '../../formats/cidr', 1],
  ['src/cli/ls/x.ts', 'cdktf', 1],
  ['src/cli/ls/x.ts', '../../testing/emulator/tpu-emulator', 1],
  ['src/cli/emulator/x.ts', '../../testing/tpu-testing', 1],
  ['src/cli/emulator/x.ts', '../../testing/emulator/tpu-emulator', 0],
  ['test/x.ts', '@cdktf/provider-google', 1],
  ['src/gke/x.ts', '../tpu/tpu-props', 0],
  ['src/contract/x.ts', 'cdktf', 1],
  ['src/contract/x.ts', '../tpu-api/status', 1],
  ['src/gke/common/x.ts', '../node-pool/pool-config', 1],
  ['src/gke/kubernetes/patches/x.ts', '../../cluster/cluster', 1],
  ['src/gke/node-pool/x.ts', '../cluster/cluster', 1],
  ['src/gke/node-pool/x.ts', '../../compute/tpu-slice', 1],
  ['src/gke/cluster/x.ts', '../node-pool/tpu-node-pool', 0],
])('in %s an import of %s breaks %i lint rules', async (filePath, source, count) => {
  expect(await brokenRules(`export * from '${source}';`, filePath)).toEqual(
    Array(count).fill('no-restricted-imports'),
  );
});

test.each([
  ['export let count: number;', ['no-restricted-syntax']],
  ['export const seen = new WeakMap();', ['no-restricted-syntax']],
  ["export * from 'cdktf/lib/tfExpression';", ['no-restricted-syntax']],
  ["export const moved = Reflect.get({}, '_hasMoved');", ['no-restricted-syntax']],
  ['export type Values = any;', ['@typescript-eslint/no-explicit-any']],
  ["export const ZONES = new Set(['a']);", []],
])('in src `%s` breaks the lint rules %j', async (code, rules) => {
  expect(await brokenRules(code, 'src/app/x.ts')).toEqual(rules);
});
