import { Accelerator } from 'cdktf-google-tpu';
import { TpuEmulator } from 'cdktf-google-tpu/testing';

let emulator: TpuEmulator;
beforeEach(async () => (emulator = await TpuEmulator.start({ stepMs: 0, pageSize: 2 })));
afterEach(() => emulator.stop());

const PARENT = 'projects/p/locations/us-east5-a';
const node = { acceleratorType: 'v6e-16', runtimeVersion: 'r' };
const request = (spec = {}) => ({ tpu: { nodeSpec: [{ parent: PARENT, node, ...spec }] } });

async function call(method, path, body?, version = 'v2') {
  const url = emulator.endpoint + (path.startsWith('/') ? path : `/${version}/${PARENT}/${path}`);
  const response = await fetch(url, {
    method,
    headers: { authorization: 'Bearer x' },
    body: JSON.stringify(body),
  });
  return { status: response.status, ...((await response.json()) as any) };
}

test.each([
  ['an unknown field', { ...request(), tier: 1 }, 'Unknown name "tier"'],
  [
    "another version's field",
    request({ multiNodeParams: { nodeCount: 2 } }),
    'Unknown name "multiNodeParams"',
  ],
  ['two tiers', { ...request(), spot: {}, guaranteed: {} }, 'only one of spot, guaranteed'],
  [
    'two ways to name nodes',
    request({ nodeId: 'a', multisliceParams: { nodeCount: 2 } }),
    'only one of nodeId',
  ],
  [
    "a duration that is not the API's",
    { ...request(), queueingPolicy: { validUntilDuration: '6h' } },
    'Invalid value',
  ],
  ['a node without a runtime', request({ node: { acceleratorType: 'v6e-4' } }), 'runtime version'],
])('the emulator refuses %s', async (_, body, message) => {
  expect(await call('POST', 'queuedResources?queuedResourceId=r', body)).toMatchObject({
    status: 400,
    error: { message: expect.stringContaining(message) },
  });
});

test('a request passes through its states, keeps its name to itself, and needs force once ACTIVE', async () => {
  emulator.hold('waiting_for_resources');
  const create = () =>
    call(
      'POST',
      'queuedResources?queuedResourceId=r',
      request({ multiNodeParams: { nodeCount: 3 } }),
      'v2alpha1',
    );
  const operation = await create();
  expect([operation.done, (await call('GET', `/v2/${operation.name}`)).done]).toEqual([false, true]);
  expect(await call('GET', 'queuedResources/r')).toMatchObject({
    state: { state: 'WAITING_FOR_RESOURCES' },
    tpu: {
      nodeSpec: [0, 1, 2].map((slice) => ({
        nodeId: `r-${slice}`,
        parent: PARENT.replace('/p/', '/123456789012/'),
      })),
    },
  });
  expect((await create()).status).toBe(409);
  emulator.release();

  const first = await call('GET', 'nodes');
  const second = await call('GET', `nodes?pageToken=${first.nextPageToken}`);
  expect([first.nodes.length, second.nodes.length, second.nextPageToken]).toEqual([2, 1, undefined]);
  expect(second.nodes[0]).toMatchObject({
    state: 'READY',
    networkConfig: { network: 'projects/p/global/networks/default' },
    networkEndpoints: [{}, {}, {}, {}],
  });
  const refused = await call('DELETE', 'queuedResources/r');
  expect([refused.status, (await call('GET', `/v2/${refused.name}`)).error.code]).toEqual([200, 9]);
  await call('DELETE', 'queuedResources/r?force=true');
  expect([emulator.queuedResources, emulator.nodes]).toEqual([[], []]);
});

test('faults can be caused over HTTP, and a misspelt one is refused', async () => {
  await call('POST', 'nodes?nodeId=vm', node);
  await call('POST', '/emulator/inject', { kind: 'error', on: 'get', status: 500 });
  await call('POST', '/emulator/preempt', { name: 'vm' });
  expect([(await call('GET', 'nodes/vm')).status, (await call('GET', 'nodes/vm')).state]).toEqual([
    500,
    'PREEMPTED',
  ]);
  expect((await call('POST', '/emulator/inject', { kind: 'DORP' })).error.message).toContain(
    'Use one of: ERROR, DROP',
  );
  expect(() => emulator.preempt('other')).toThrow('nothing is named "other"');
  expect((await fetch(`${emulator.endpoint}/v2/${PARENT}/nodes`)).status).toBe(401);
});

test('a request echoes its node as sent, and the node gains its topology and six scopes', async () => {
  await call('POST', 'queuedResources?queuedResourceId=r', request());
  expect((await call('GET', 'queuedResources/r')).tpu.nodeSpec[0].node).toEqual(node);
  const { acceleratorConfig, serviceAccount } = await call('GET', 'nodes/r');
  expect([acceleratorConfig, serviceAccount.scope.length]).toEqual([{ type: 'V6E', topology: '4x4' }, 6]);
});

test('a list of every zone names those that it could not reach', async () => {
  for (const zone of ['us-east5-a', 'us-east5-b'])
    await call('POST', `/v2/projects/p/locations/${zone}/nodes?nodeId=n`, node);
  await call('POST', '/emulator/setUnreachable', { zones: ['us-east5-b'] });
  expect(await call('GET', '/v2/projects/p/locations/-/nodes')).toMatchObject({
    nodes: [{ name: `${PARENT}/nodes/n` }],
    unreachable: ['us-east5-b'],
  });
});

test('capacity runs out by zone and type: a node leaves nothing, and a request waits until it is back', async () => {
  emulator.runOutOfCapacity({ zone: 'us-east5-a', capacityType: 'spot' });
  const failed = await call('POST', 'nodes?nodeId=spot', { ...node, schedulingConfig: { spot: true } });
  await call('POST', 'nodes?nodeId=steady', node);
  await call('POST', 'queuedResources?queuedResourceId=r', { ...request(), spot: {} });
  expect((await call('GET', `/v2/${failed.name}`)).error).toMatchObject({ code: 8 });
  expect(emulator.nodes).toMatchObject([{ name: `${PARENT}/nodes/steady` }]);
  expect(emulator.queuedResources[0].state.state).toBe('WAITING_FOR_RESOURCES');
  emulator.restoreCapacity();
  expect(emulator.queuedResources[0].state.state).toBe('ACTIVE');
});

test("quota runs out by zone or region, in Google's words for each", async () => {
  emulator.runOutOfQuota({ zone: 'us-east5', after: 1 });
  expect((await call('POST', 'nodes?nodeId=first', node)).status).toBe(200);
  expect((await call('POST', 'nodes?nodeId=second', node)).error.message).toContain('PerRegionForTPUAPI');
  emulator.restoreQuota();
  emulator.runOutOfQuota({ zone: 'us-east5-a' });
  expect((await call('POST', 'nodes?nodeId=second', node)).error.message).toContain('PerZoneForTPUAPI');
});

test.each([
  { acceleratorType: 'v6e-33' },
  { acceleratorType: 'v5p-200' },
  { acceleratorType: undefined, acceleratorConfig: { type: 'V6E', topology: '3x3' } },
])('a size that its generation cannot have is refused in a node and in a request: %j', async (shape) => {
  const refusal = {
    status: 400,
    error: { message: expect.stringContaining('was not found in zone us-east5-a') },
  };
  expect(await call('POST', 'nodes?nodeId=n', { ...node, ...shape })).toMatchObject(refusal);
  const body = request({ node: { ...node, ...shape } });
  expect(await call('POST', 'queuedResources?queuedResourceId=r', body)).toMatchObject(refusal);
});

test("it offers every shape and default runtime of the library's catalogue, which it does not share", async () => {
  const paths = Accelerator.all().flatMap(({ acceleratorType, defaultRuntimeVersion }) => [
    ...(acceleratorType ? [`acceleratorTypes/${acceleratorType}`] : []),
    `runtimeVersions/${defaultRuntimeVersion}`,
  ]);
  const answers = await Promise.all([...new Set(paths)].map((path) => call('GET', path)));
  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
});

test('a test can change what a zone offers', async () => {
  const statuses = () =>
    Promise.all(
      ['acceleratorTypes/v6e-512', 'runtimeVersions/v2-alpha'].map(
        async (path) => (await call('GET', path)).status,
      ),
    );
  emulator.offer({ zone: 'us-east1-d', acceleratorType: 'v6e-512' });
  expect(await statuses()).toEqual([404, 200]);
  await call('POST', '/emulator/offer', { acceleratorType: ' V6E-512' });
  emulator.stopOffering({ zone: 'us-east5-a', runtimeVersion: 'v2-alpha' });
  expect(await statuses()).toEqual([200, 404]);
  expect((await call('POST', 'nodes?nodeId=n', { ...node, runtimeVersion: 'v2-alpha' })).status).toBe(400);
});

describe('a control that ends something works in any part of it, and around it', () => {
  const PLACES = ['us-east5-a', 'us-east5-b', 'europe-west4-a'].flatMap((zone) => [zone, `${zone} spot`]);
  let serial = 0;

  /** The places in which a node does not get READY. */
  async function stuck() {
    const id = `vm-${++serial}`;
    const pathOf = (place) => `projects/p/locations/${place.split(' ')[0]}/nodes`;
    const idOf = (place) => `${id}-${PLACES.indexOf(place)}`;
    for (const place of PLACES) {
      const body = { ...node, schedulingConfig: { spot: place.endsWith('spot') } };
      await call('POST', `/v2/${pathOf(place)}?nodeId=${idOf(place)}`, body);
    }
    const ready = emulator.nodes.filter(({ state }) => state === 'READY').map(({ name }) => name);
    return PLACES.filter((place) => !ready.includes(`${pathOf(place)}/${idOf(place)}`));
  }
  const allBut = (pattern) => PLACES.filter((place) => !pattern.test(place));

  describe.each(['Capacity', 'Quota'])('%s', (what) => {
    test.each([
      [{}, { zone: ' US-East5-A ' }, allBut(/east5-a/)],
      [{}, { zone: 'us-east5' }, allBut(/east5/)],
      [{}, { capacityType: 'spot' }, allBut(/spot/)],
      [{}, { acceleratorType: 'v6e-16' }, []],
      [{}, { acceleratorType: 'v6e-4' }, PLACES],
      [{ zone: 'us-east5' }, { zone: 'us-east5-a' }, ['us-east5-b', 'us-east5-b spot']],
      [{ zone: 'us-east5-a' }, { zone: 'us-east5' }, []],
      [{ zone: 'us-east5-a' }, { capacityType: 'SPOT' }, ['us-east5-a']],
      [{ capacityType: 'SPOT' }, { zone: 'us-east5' }, ['europe-west4-a spot']],
    ])('out in %j and restored in %j', async (out, back, expected) => {
      emulator[`runOutOf${what}`](out);
      emulator[`restore${what}`](back);
      expect(await stuck()).toEqual(expected);
    });
  });

  test('what was restored can run out again', async () => {
    emulator.runOutOfCapacity();
    emulator.restoreCapacity({ zone: 'us-east5' });
    emulator.runOutOfCapacity({ zone: 'us-east5-b' });
    expect(await stuck()).toEqual(allBut(/east5-a/));
  });

  test.each([
    [undefined, 'US-EAST5-A', allBut(/east5-a/)],
    ['us-east5', 'us-east5-a', ['us-east5-b', 'us-east5-b spot']],
    ['us-east5-a', 'us-east5', []],
  ])('held in %s and released in %s', async (held, released, expected) => {
    emulator.hold('CREATING', held);
    emulator.release(released);
    expect(await stuck()).toEqual(expected);
  });

  test('an offer and a fault take a region too', async () => {
    emulator.stopOffering({ zone: 'us-east5', acceleratorType: 'v6e-16' });
    emulator.offer({ zone: 'us-east5-b', acceleratorType: 'v6e-16' });
    emulator.inject({ kind: 'ERROR', zone: 'Europe-West4', times: 9 });
    expect(await stuck()).toEqual(allBut(/east5-b/));
  });
});

test.each([
  ['release', { state: 'CREATING' }, 'a key of release is "state". Use one of: zone.'],
  ['setUnreachable', { zone: 'us-east5-a' }, 'Use one of: zones.'],
  ['setUnreachable', { zones: ['us-east5'] }, '"us-east5" is a region'],
  ['clearFaults', { zone: 'us-east5-a' }, 'clearFaults takes no arguments'],
  ['restoreCapacity', { zone: 'us-east5-a,us-east5-b' }, 'Use a zone or a region'],
])('%s refuses %j, which it would ignore', async (command, given, message) => {
  expect((await call('POST', `/emulator/${command}`, given)).error.message).toContain(message);
});
