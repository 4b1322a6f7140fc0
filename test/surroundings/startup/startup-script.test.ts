import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StartupScript, TpuBucket } from 'cdktf-google-tpu';
import { expectRefusal, newStack } from '../../support/stack';

const SCRIPT = '#!/bin/bash\necho "é ${HOME}"\n';

function read(content) {
  const path = join(mkdtempSync(join(tmpdir(), 'script-')), 'start up.sh');
  writeFileSync(path, content);
  return StartupScript.fromFile(path).text;
}

test.each([
  ['plain', SCRIPT],
  ['with CRLF', SCRIPT.replaceAll('\n', '\r\n')],
  ['with CR', SCRIPT.replaceAll('\n', '\r')],
  ['with a byte order mark', `\uFEFF${SCRIPT}`],
])('a file saved %s gives the same script', (_, content) => expect(read(content)).toBe(SCRIPT));

test.each([
  ['UTF-16', Buffer.from(`\uFEFF${SCRIPT}`, 'utf16le')],
  ['UTF-16 without a mark', Buffer.from('echo hi\n', 'utf16le')],
  ['Latin-1', Buffer.from(SCRIPT, 'latin1')],
])('a file saved as %s is refused with the cause', (_, content) =>
  expectRefusal(() => read(content), /^UNREADABLE_FILE .*saved as UTF-8/),
);

test.each([
  [
    'a missing file',
    () => StartupScript.fromFile('missing.sh'),
    /^UNREADABLE_FILE path is "missing.sh".*relative to/,
  ],
  ['an empty file', () => read('\uFEFF\r\n'), /^UNREADABLE_FILE .*is empty/],
  [
    'a disk mounted at the root',
    () => StartupScript.mountDisk({ mountPath: '/' }),
    /^INVALID_VALUE mountPath/,
  ],
  [
    'a bucket given as text',
    () => StartupScript.mountBucket('data' as never, { mountPath: '/data' }),
    /^WRONG_TYPE bucket/,
  ],
  ['a secret with nowhere to go', () => StartupScript.fetchSecret({ secret: 'key' }), /^MISSING_PROP path/],
  [
    'an illegal variable name',
    () => StartupScript.fetchSecret({ secret: 'key', environmentVariable: 'A=b' }),
    /^INVALID_NAME environmentVariable/,
  ],
])('a step with %s is refused', (_, step, pattern) => expectRefusal(step, pattern));

test('mount gives a bucket the step that mountBucket does, and refuses what is no storage', () => {
  const bucket = TpuBucket.fromName(newStack(), 'data', 'datasets');
  const options = { mountPath: '/data', folder: '/c4/', readOnly: true };
  expect(StartupScript.mount(bucket, options).text).toBe(StartupScript.mountBucket(bucket, options).text);
  expect(StartupScript.mount(bucket, options).text).toContain("-o ro,allow_other '--only-dir=c4'");
  expectRefusal(
    () => StartupScript.mount('gs://datasets' as never, options),
    /^WRONG_TYPE storage .*TpuBucket.fromName/,
  );
});

test("a plan shows the user's script before the library's helpers", () => {
  const { text } = StartupScript.compose([StartupScript.pipInstall(['jax']), 'python train.py']);
  expect(text.match(/python train\.py|^retry\(\)/gm)).toEqual(['python train.py', 'retry()']);
});
