import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { prepareLockFile } from '../../../src/cloud-tpu/providers/lock-file';
import { writePluginFiles } from '../../../src/cloud-tpu/providers/plugin-files';

const OWN = `# Ours.\r\nprovider "registry.terraform.io/hashicorp/google" {\n  version     = "7.33.0"\n  constraints = "~> 7.28"\n  hashes = [\n    "h1:abc=",\n  ]\n}\n`;
const BUNDLED = { tpuapi: { source: 'bundled.invalid/cdktf-google-tpu/tpuapi', version: '1.0.0' } };

function prepared(before, ...requirements) {
  const folder = mkdtempSync(join(tmpdir(), 'lock-'));
  writeFileSync(join(folder, '.terraform.lock.hcl'), before);
  requirements.forEach((required) => prepareLockFile(folder, required));
  return readFileSync(join(folder, '.terraform.lock.hcl'), 'utf8');
}
const google = (version) => ({ google: { source: 'google', version } });

test.each(['~> 7.28', '8.1.0'])(
  "the user's entries stay byte for byte under %s, and only the bundled provider's and a comment are added",
  (version) => {
    const after = prepared(OWN, { ...google(version), ...BUNDLED });
    expect(after.replace(/\/\*[^]*\*\/\n/, '')).toBe(OWN + prepared('', BUNDLED));
  },
);

test('a second synth changes nothing, and a file that lacks nothing has no comment', () => {
  expect(prepared(OWN, BUNDLED, BUNDLED)).toBe(prepared(OWN, BUNDLED));
  expect(prepared(OWN, google('8.1.0'), google('~> 7.28'))).toBe(OWN + prepared('', BUNDLED));
});

test("a release's entry for the bundled provider is left as it is", () => {
  const released = readFileSync(join(__dirname, '../../fixtures/terraform.lock.hcl'), 'utf8');
  expect(prepared(released, BUNDLED)).toBe(released);
});

test("the entry has the checksum of each platform's folder, as Go's dirhash gives it", () => {
  const folder = mkdtempSync(join(tmpdir(), 'lock-'));
  writePluginFiles(folder);
  const platforms = join(folder, 'terraform.d/plugins', BUNDLED.tpuapi.source, '1.0.0');
  const sha256 = (content) => createHash('sha256').update(content);
  const checksums = readdirSync(platforms).map((platform) => {
    const [name] = readdirSync(join(platforms, platform));
    const line = `${sha256(readFileSync(join(platforms, platform, name))).digest('hex')}  ${name}\n`;
    return `h1:${sha256(line).digest('base64')}`;
  });
  expect(new Set(prepared('', BUNDLED).match(/h1:[^"]+/g))).toEqual(new Set(checksums));
});
