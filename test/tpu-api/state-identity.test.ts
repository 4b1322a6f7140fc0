import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ownerHash, stateHash } from '../../src/tpu-api/owner-label';
import { stateIdentities } from '../../src/tpu-api/state-identity';

function folderWith(backend, data = '.terraform') {
  const folder = mkdtempSync(join(tmpdir(), 'stack-'));
  mkdirSync(join(folder, data));
  writeFileSync(join(folder, data, 'terraform.tfstate'), JSON.stringify({ backend }));
  return folder;
}

const GCS = { type: 'gcs', config: { bucket: 'b' } };

test("a relative TF_DATA_DIR starts at the stack's folder, wherever the process runs", () => {
  expect(stateIdentities(folderWith(GCS, 'data'), { TF_DATA_DIR: 'data' })[0]).toMatch(
    /^\["gcs","default",\[null,"b",/,
  );
});

test('a state has the hashes that the first two releases wrote into its labels', () => {
  const [identity, ...others] = stateIdentities(folderWith(GCS), {});
  expect([ownerHash(identity, 'tpuapi_node.vm'), stateHash(identity), others]).toEqual([
    'f5b510ca84fc34fd',
    '9ef280c65179',
    [],
  ]);
  const local = folderWith(undefined);
  expect(stateIdentities(local, {})).toEqual([
    JSON.stringify(['local', 'default', Array(15).fill(null), [hostname(), local]]),
  ]);
});

test('what those releases overlooked tells states apart, and their guess stays as a second', () => {
  const [http, local] = [folderWith({ type: 'http', config: {} }), folderWith(undefined)];
  writeFileSync(join(local, '.terraform/environment'), 'prod');
  const pairs = [
    ['a', 'b'].map((name) => stateIdentities(http, { TF_HTTP_ADDRESS: name })),
    ['a', 'b'].map((name) => stateIdentities(local, {}, name)),
    [local, local].map((folder, index) => {
      writeFileSync(join(folder, '.terraform/environment'), `workspace-${index}`);
      return stateIdentities(folder, { TF_WORKSPACE: '' });
    }),
  ];
  for (const [one, other] of pairs)
    expect([one[0] === other[0], one[1] === other[1], one.length]).toEqual([false, true, 2]);
  expect(stateIdentities(local, {}, './terraform.tfstate')).toEqual(stateIdentities(local, {}));
});
