import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StackView } from '../../../src/cli/prune/stack-view';
import { verdictOn } from '../../../src/cli/prune/verdict';
import { Stack } from '../../../src/cli/stack/stack';
import { entriesIn } from '../../../src/cli/stack/state';
import { ownerHash, stateHash } from '../../../src/tpu-api/owner-label';
import { stateIdentities } from '../../../src/tpu-api/state-identity';
import { requestStatus } from '../../../src/tpu-api/status';

const TYPE = 'tpuapi_queued_resource';
const TIME = '2030-01-01T00:00:00.123456Z';
const HUNT = '0123456789';
const GCS = { type: 'gcs', config: { bucket: 'states' } };

/** A request `tpu-3` that this stack's `key` made, beside a stack with the given code and state. */
function verdict({ state = 'ACTIVE', key = `${TYPE}.tpu`, isOld = false, backend = GCS, ...given }: any) {
  const folder = mkdtempSync(join(tmpdir(), 'stack-'));
  mkdirSync(join(folder, '.terraform'));
  writeFileSync(join(folder, '.terraform/terraform.tfstate'), JSON.stringify({ backend }));
  const blocks = given.code && { [TYPE]: { tpu: { owner_key: `${TYPE}.tpu`, ...given.code } } };
  writeFileSync(join(folder, 'cdk.tf.json'), JSON.stringify({ resource: blocks, import: given.imports }));
  const [identity] = stateIdentities(folder, {});
  const label =
    given.label ??
    `${ownerHash(identity, key)}-request${isOld ? '' : `-${stateHash(identity)}-${HUNT}000001`}`;
  const place = { name: 'tpu-3', zone: 'us-east5-a' };
  const instance = given.entry && {
    attributes: {
      ...place,
      create_time: TIME,
      ...JSON.parse(JSON.stringify(given.entry).replace('LABEL', label)),
    },
    private: given.private && btoa(JSON.stringify(given.private)),
    deposed: given.deposed,
  };
  const resources = [
    {
      mode: 'managed',
      type: given.type ?? TYPE,
      name: 'tpu',
      provider: '',
      instances: instance ? [instance] : [],
    },
  ];
  const notes = given.note ? [{ state: stateHash(identity), attempts: [{ label }], ...given.note }] : [];
  const view = new StackView(new Stack(folder), entriesIn(JSON.stringify({ resources })), notes, given.lock);
  const tpu = { nodeSpec: [{ node: { labels: given.labels } }] };
  const remote = { name: 'tpu-3', createTime: TIME, state: { state }, tpu };
  const listed = { ...place, project: 'p', createTime: TIME, label, nodes: given.nodes ?? [], remote };
  const found = verdictOn(
    { ...listed, collection: 'queuedResources', status: requestStatus(remote) },
    [view],
    given.vouchedFor,
  );
  return found?.isUnproven ? 'unproven' : (found?.is ?? 'not listed');
}

const PROTECTED = { 'cdktf-tpu-protected': 'true' };
const grantedAgo = (hours, labels = {}) => ({
  nodes: [
    {
      name: 'tpu-3',
      createTime: new Date(Date.now() - hours * 3_600_000).toISOString(),
      labels: { 'cdktf-tpu-expires-after': '7200s', ...labels },
    },
  ],
});
const attempt = (label) => ({ create_time: null, pending: true, attempts: [{ zone: 'us-east5-a', label }] });
const ENDED = { state: 'SUSPENDED', entry: {} };

test.each<[string, string, object]>([
  ['made under an address that the code no longer has', 'unproven', { key: `${TYPE}.renamed` }],
  [
    'whose name the state has for an earlier TPU',
    'unproven',
    { entry: { create_time: '2029-01-01T00:00:00Z' } },
  ],
  ['whose entry is GONE', 'unproven', { entry: { state: 'GONE' } }],
  ['that is not the attempt that the state waits for', 'unproven', { entry: attempt('another') }],
  ['in state', 'not listed', { entry: {} }],
  ['in state as deposed', 'not listed', { entry: {}, deposed: '0001' }],
  ['in state as an attempt', 'not listed', { entry: attempt('LABEL') }],
  [
    'in state as an interrupted create of the first release',
    'not listed',
    { isOld: true, code: {}, entry: { create_time: null } },
  ],
  [
    'in state under google-beta',
    'not listed',
    { type: 'google_tpu_v2_queued_resource', entry: { create_time: null } },
  ],
  ['made by another state', 'not listed', { label: 'a-b-c-d' }],
  ['made by hand', 'not listed', { label: '' }],
  ['that was abandoned', 'not listed', { nodes: [{}, { labels: { 'cdktf-tpu-owner': 'abandoned' } }] }],
  ['that is being deleted', 'not listed', { state: 'DELETING' }],
  ['of the first release, at an address in the code', 'unproven', { isOld: true, code: {} }],
  [
    'of the first release, a copy',
    'unproven',
    { isOld: true, key: `${TYPE}.tpu[3]`, code: { owner_key: `${TYPE}.tpu[\${each.key}]` } },
  ],
  [
    'of the first release, at an address in the state',
    'unproven',
    { isOld: true, key: 'a.b', entry: { name: 'x', owner_key: 'a.b' } },
  ],
  [
    'of the first release, at an address that is lost',
    'not listed',
    { isOld: true, key: `${TYPE}.renamed`, code: {} },
  ],
  ['not in state, while the state is locked', 'left', { lock: 'locked', note: {} }],
  [
    'not in state, with deletionProtection in the code',
    'left',
    { code: { deletion_protection: '${var.on}' } },
    [
      'ended, and imported by hand with no deploy since',
      'left',
      { ...ENDED, label: '', private: { observed: true } },
    ],
  ],
  ['not in state, and about to be imported', 'left', { imports: [{ id: 'us-east5-a/tpu-3' }] }],
  ['that a killed deploy noted', 'orphan', { note: {} }],
  ['that a killed deploy noted, and that is in state', 'not listed', { note: {}, entry: {} }],
  ["that another state's killed deploy noted", 'unproven', { note: { state: 'other' }, label: 'a-b-c-d' }],
  ['noted by the killed update of an entry that has left', 'unproven', { note: { hasEntry: true } }],
  [
    'with the hunt id of an entry',
    'left',
    { entry: { state: 'GONE' }, private: { huntId: HUNT }, vouchedFor: ['tpu-3'] },
  ],
  ['that the user names', 'orphan', { vouchedFor: ['us-east5-a/tpu-3'] }],
  ['whose name the user gives for another zone', 'unproven', { vouchedFor: ['us-east5-b/tpu-3'] }],
  ['that the user names, made by another state', 'not listed', { label: 'a-b-c-d', vouchedFor: ['tpu-3'] }],
  [
    'noted and named, with the protection label',
    'left',
    { note: {}, vouchedFor: ['tpu-3'], labels: PROTECTED },
  ],
  [
    'noted, whose node has had its protection lifted',
    'orphan',
    { note: {}, labels: PROTECTED, nodes: [{ name: 'a' }] },
  ],
  ['ended, and not in state', 'orphan', { state: 'SUSPENDED' }],
  [
    'ended, and not in state, with runOnce in the code',
    'left',
    { state: 'SUSPENDED', code: { run_once: true } },
  ],
  [
    'ended, made by hand, with the protection label',
    'left',
    { state: 'FAILED', label: '', labels: PROTECTED },
  ],
  ['of another state, past its lifetime', 'expired', { label: 'a-b-c-d', ...grantedAgo(3) }],
  ['of another state, within its lifetime', 'not listed', { label: 'a-b-c-d', ...grantedAgo(1) }],
  [
    'queued for longer than its lifetime',
    'not listed',
    { label: 'a-b-c-d', state: 'ACCEPTED', labels: grantedAgo(3).nodes[0].labels },
  ],
  ['past its lifetime, and protected', 'left', { label: 'a-b-c-d', ...grantedAgo(3, PROTECTED) }],
  [
    'with a lifetime that cannot be read',
    'not listed',
    { label: '', ...grantedAgo(3, { 'cdktf-tpu-expires-after': '0s' }) },
  ],
  ['in state, past its lifetime', 'expired', { entry: { expires_after: '7200s' }, ...grantedAgo(3) }],
  [
    'in state with a longer lifetime than its label has',
    'not listed',
    { entry: { expires_after: '1d' }, ...grantedAgo(3) },
  ],
  ['ended, that the next deploy would replace', 'ended', ENDED],
  ['ended, while the state is locked', 'left', { ...ENDED, lock: 'locked' }],
  [
    'ended, with replaceWhenEnded: false in state',
    'left',
    { ...ENDED, entry: { replace_when_ended: false } },
  ],
  [
    'ended, with replaceWhenEnded: false only in the code',
    'left',
    { ...ENDED, code: { replace_when_ended: false } },
  ],
  ['ended, with runOnce', 'left', { ...ENDED, entry: { run_once: true } }],
  ['ended, with deletionProtection', 'left', { ...ENDED, entry: { deletion_protection: true } }],
  ['ended before it was imported', 'left', { ...ENDED, label: '', private: { importedEnded: true } }],
])('a request %s: %s', (_, expected, given) => expect(verdict(given)).toBe(expected));
