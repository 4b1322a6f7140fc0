import { Cloud, stateOf } from '../../simulation/cloud';
import { Terraform } from '../../simulation/terraform';

const ADDRESS = 'tpuapi_queued_resource.tpu';
const ZONES = ['east1-a', 'east1-b', 'west1-a'];

function hunting(capacityOptions) {
  const cloud = new Cloud();
  const terraform = new Terraform(cloud);
  const nodeSpecs = [{ node: { acceleratorType: 'v6e-4', runtimeVersion: 'v2-alpha-tpuv6e' } }];
  terraform.code[ADDRESS] = { values: { name: 'tpu', nodeSpecs, waitUntilActive: true, capacityOptions } };
  const asked: string[] = [];
  cloud.onCall = ({ method, url }) => method === 'POST' && asked.push(url.split('/')[5]);
  const held = () => cloud.tpus.map((tpu) => `${tpu.name.split('/')[3]} ${stateOf(tpu)}`);
  return { cloud, terraform, asked, held };
}

test("an error that is the user's to fix stops the hunt at once", async () => {
  const { cloud, terraform, asked } = hunting([{ zones: ZONES }]);
  cloud.inject({ kind: 'PERMISSION_DENIED', on: 'create' });
  expect([await terraform.deploy(), asked, cloud.tpus]).toEqual(['failed', ['east1-a'], []]);
});

test("a region's quota skips its other zones", async () => {
  const { cloud, terraform, asked } = hunting([{ zones: ZONES }]);
  cloud.runOutOfQuota({ zone: 'east1' });
  expect([await terraform.deploy(), asked]).toEqual(['done', ['east1-a', 'west1-a']]);
});

test('an internal error is tried once more before the next zone', async () => {
  const { cloud, terraform, asked } = hunting([{ zones: ZONES }]);
  cloud.inject({
    kind: 'FAIL_PROVISIONING',
    zone: 'east1-a',
    code: 13,
    message: 'an internal error has occurred',
    times: 9,
  });
  expect([await terraform.deploy(), asked]).toEqual(['done', ['east1-a', 'east1-a', 'east1-b']]);
});

test('when the winner of a race then fails, the zones that were withdrawn for it are asked again', async () => {
  const { cloud, terraform, asked, held } = hunting([{ zones: ZONES, race: true }]);
  ZONES.slice(1).forEach((zone) => cloud.runOutOfCapacity({ zone }));
  cloud.inject({ kind: 'FAIL_PROVISIONING', zone: 'east1-a' });
  void cloud.sleep(300_000).then(() => cloud.restoreCapacity({ zone: 'west1-a' }));
  expect([await terraform.deploy(), held()]).toEqual(['done', ['west1-a ACTIVE']]);
  expect(asked.toSorted()).toEqual(['east1-a', 'east1-b', 'east1-b', 'west1-a', 'west1-a']);
});

test('a request that is granted just as it is withdrawn is kept', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES, waitFor: '2m' }]);
  cloud.runOutOfCapacity();
  cloud.onCall = ({ method }) => method === 'DELETE' && cloud.restoreCapacity();
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-a ACTIVE']]);
});

test('a request that has long been queued starts to hunt when it is given options', async () => {
  const { cloud, terraform, held } = hunting(undefined);
  cloud.runOutOfCapacity({ zone: 'east1-a' });
  const { values } = terraform.code[ADDRESS];
  values.waitUntilActive = false;
  await terraform.deploy();
  values.capacityOptions = [{ zones: ZONES }];
  expect([await terraform.deploy(), terraform.actions, held()]).toEqual([
    'done',
    { [ADDRESS]: 'update' },
    ['east1-b ACTIVE'],
  ]);
});

test('a race that two zones grant keeps its winner and deletes only the other', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ['east1-a', 'west1-a'], race: true }]);
  const deleted: string[] = [];
  cloud.onCall = ({ method, url }) => method === 'DELETE' && deleted.push(url.split('/')[5]);
  expect([await terraform.deploy(), held(), deleted]).toEqual(['done', ['east1-a ACTIVE'], ['west1-a']]);
});

test('a request is withdrawn without force, so one that is ACTIVE by then is kept', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES, waitFor: '2m' }]);
  cloud.runOutOfCapacity();
  cloud.onCall = ({ method }) => {
    if (method !== 'DELETE') return;
    cloud.restoreCapacity();
    cloud.time.now += 60_000;
  };
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-a ACTIVE']]);
});

test('under keep, a TPU that vanished and cannot be had stays in state until it can', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES }]);
  await terraform.deploy();
  const restores = new Set([terraform.state[0].values.id]);
  cloud.remove('tpu');
  cloud.runOutOfQuota();
  expect(await terraform.deploy({ restores })).toBe('failed');
  expect(terraform.state).toMatchObject([
    {
      isTainted: false,
      values: { state: 'GONE', pending: true, stateReason: expect.stringMatching(/Quota/) },
    },
  ]);

  cloud.restoreQuota();
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-a ACTIVE']]);
});

test.each([
  ['never answers', { kind: 'HANG' }],
  ['answers 503 to all', { kind: 'ERROR' }],
  ['answers 503 to creates', { kind: 'ERROR', on: 'create' }],
])('a zone that %s does not delay the grant of another in a race', async (_, fault: any) => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES.slice(0, 2), race: true }]);
  terraform.maxRetries = undefined;
  cloud.inject({ ...fault, zone: ZONES[0], times: 9999 });
  let after90Seconds;
  void cloud.sleep(90_000).then(() => (after90Seconds = held()));
  const result = await terraform.deploy();
  expect([result, after90Seconds ?? held()]).toEqual(['done', ['east1-b ACTIVE']]);
});

test('a zone that is down when a race begins joins it once it is back', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES.slice(0, 2), race: true }]);
  cloud.runOutOfCapacity({ zone: ZONES[1] });
  cloud.setUnreachable([ZONES[0]]);
  void cloud.sleep(600_000).then(() => cloud.setUnreachable([]));
  expect([await terraform.deploy(), held(), terraform.said]).toEqual(['done', ['east1-a ACTIVE'], []]);
});

test('a withdrawal that keeps failing does not hold up the next zone, and the deploy fails and names it', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES, waitFor: '2m' }]);
  cloud.runOutOfCapacity({ zone: ZONES[0] });
  cloud.inject({ kind: 'ERROR', on: 'delete', times: 9999 });
  expect([await terraform.deploy(), held()]).toEqual([
    'failed',
    ['east1-a WAITING_FOR_RESOURCES', 'east1-b ACTIVE'],
  ]);
  expect(terraform.said.join()).toMatch(
    /east1-a.queuedResources.tpu, last seen WAITING.*\n.*east1-b.queuedResources/,
  );

  cloud.clearFaults();
  cloud.restoreCapacity();
  cloud.time.now += 600_000;
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-b ACTIVE']]);
});

test('the grant that ran first is kept, though another began to provision before it', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES.slice(0, 2), race: true }]);
  cloud.hold('PROVISIONING', ZONES[0]);
  void cloud.sleep(600_000).then(() => cloud.release());
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-b ACTIVE']]);
});

test('a request stays in its queue when the next option asks for the same again', async () => {
  const { cloud, terraform, asked } = hunting([
    { zones: ZONES, race: true, waitFor: '2m' },
    { zones: [ZONES[1]] },
  ]);
  cloud.runOutOfCapacity();
  void cloud.sleep(600_000).then(() => cloud.restoreCapacity());
  expect([await terraform.deploy(), asked, terraform.state[0].values.zone]).toEqual([
    'done',
    ZONES,
    ZONES[1],
  ]);
});

test('a grant that no option allows any more is put into state, and only the next plan gives it back', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES }]);
  await terraform.deploy({ killAfter: 5000 });
  cloud.time.now += 600_000;
  terraform.code[ADDRESS].values.capacityOptions = [{ zones: ['west1-a'] }];
  expect([await terraform.deploy(), held()]).toEqual(['failed', ['east1-a ACTIVE']]);
  expect([await terraform.deploy(), terraform.actions, held()]).toEqual([
    'done',
    { [ADDRESS]: 'replace' },
    ['west1-a ACTIVE'],
  ]);
});

test('what was killed on another machine, in a zone that has left the options, is named and not touched', async () => {
  const { cloud, terraform, held } = hunting([{ zones: ZONES }]);
  await terraform.deploy({ killAfter: 5000 });
  terraform.folder.notes.clear();
  terraform.code[ADDRESS].values.capacityOptions = [{ zones: ['west1-a'] }];
  cloud.time.now += 600_000;
  expect([await terraform.deploy(), held()]).toEqual(['done', ['east1-a ACTIVE', 'west1-a ACTIVE']]);
  expect(terraform.said).toEqual([expect.stringContaining('Another tpu is ACTIVE in east1-a')]);
});

test('under runOnce, a job that is over between two polls is not begun again in the next zone', async () => {
  for (const end of ['remove', 'preempt']) {
    const { cloud, terraform, asked } = hunting([{ zones: ZONES }]);
    terraform.code[ADDRESS].values.runOnce = true;
    cloud.hold('PROVISIONING');
    void cloud.sleep(300_000).then(() => [cloud.release(), cloud[end]('tpu')]);
    expect([await terraform.deploy(), await terraform.deploy(), asked]).toEqual(['done', 'done', [ZONES[0]]]);
  }
});

test('a hunt is not taken for over while the zone of its grant cannot be read', async () => {
  const { cloud, terraform } = hunting([{ zones: ZONES.slice(0, 2), race: true }]);
  cloud.hold('PROVISIONING', ZONES[1]);
  await terraform.deploy({ interruptAfter: 200_000 });
  cloud.tpus.forEach(({ name }) => cloud.remove(name));
  cloud.setUnreachable([ZONES[0]]);
  expect(await terraform.deploy()).toBe('failed');
});

test('the last lines of such a race say which one is given back, and who won', async () => {
  const { cloud, terraform } = hunting([{ zones: ['east1-a', 'west1-a'], race: true }]);
  cloud.hold('PROVISIONING');
  void cloud.sleep(60_000).then(() => cloud.release());
  await terraform.deploy();
  expect(terraform.progress.join('\n')).toMatch(
    /ACTIVE in west1-a.* east1-a came first, so this one is being given back/,
  );
  expect(terraform.progress.at(-1)).toMatch(/^tpu: Granted in east1-a.* Nothing is left anywhere else/);
});
