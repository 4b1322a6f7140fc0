import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../scripts/support/root';

/** The built loader before bundles of the test's own. Each start is a process, since V8 remembers what one has compiled. */
function project({ isInitialized = true } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'code-cache-'));
  if (isInitialized) mkdirSync(join(cwd, '.terraform'));
  copyFileSync(join(ROOT, 'dist/provider/provider.cjs'), join(cwd, 'provider.cjs'));
  writeFileSync(join(cwd, 'main.cjs'), "console.log(require('./service.cjs').word)");
  const release = (word) => writeFileSync(join(cwd, 'service.cjs'), `exports.word = '${word}'`);
  release('early');
  const start = (...flags) =>
    execFileSync(process.execPath, [...flags, 'provider.cjs'], { cwd, env: {}, encoding: 'utf8' }).trim();
  return { cwd, release, start, cache: join(cwd, '.terraform/tpuapi-service.cache') };
}

test('a start uses the code that the last one left, unless V8 cannot', () => {
  const { start, cache } = project();
  start();
  const written = statSync(cache).ino;
  expect(start()).toBe('early');
  expect(statSync(cache).ino).toBe(written);
  expect(start('--no-lazy')).toBe('early');
  expect(statSync(cache).ino).not.toBe(written);
});

test('a release of the same length does not run the code of the last', () => {
  const { start, release } = project();
  start();
  release('later');
  expect(start()).toBe('later');
});

test('damaged code is not run', () => {
  const { start, cache } = project();
  start();
  const code = readFileSync(cache, 'latin1');
  expect(code).toContain('early');
  writeFileSync(cache, code.replace('early', 'wrong'), 'latin1');
  expect(start()).toBe('early');
});

test('with nowhere to write, it runs and leaves nothing', () => {
  const { start, cwd } = project({ isInitialized: false });
  expect(start()).toBe('early');
  expect(readdirSync(cwd).sort()).toEqual(['main.cjs', 'provider.cjs', 'service.cjs']);
});
