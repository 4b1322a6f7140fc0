import { ApiClient } from '../../src/plugin/api/client';
import { Listings } from '../../src/plugin/api/listings';
import { Patience } from '../../src/plugin/api/patience';
import { differences } from '../../src/plugin/resources/differences';
import { parseImportId } from '../../src/plugin/resources/place';

function clientOn(answer) {
  const pauses: number[] = [];
  const clock = {
    now: () => 0,
    sleep: async (milliseconds) => void pauses.push(milliseconds),
    isInterrupted: () => false,
  };
  const transport = { send: jest.fn(async () => answer), forgetToken: jest.fn() };
  return {
    pauses,
    transport,
    client: new ApiClient({
      transport,
      maxRetries: 8,
      version: 'v2',
      project: 'p',
      patience: new Patience(clock, 3600),
    }),
  };
}

test('retries back off, doubling from a quarter of a second', async () => {
  const { client, pauses } = clientOn({ status: 503, text: '' });
  await expect(client.get('x')).rejects.toThrow('HTTP 503');
  expect(pauses.map((pause) => Math.round(Math.log2(pause / 250)) + 0)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test("only Google's own NOT_FOUND means gone", async () => {
  expect(
    await clientOn({ status: 404, text: '{"error":{"message":"no","status":"NOT_FOUND"}}' }).client.get('x'),
  ).toBeUndefined();
  await expect(clientOn({ status: 404, text: '<html>No such page</html>' }).client.get('x')).rejects.toThrow(
    "not the API's",
  );
  await expect(clientOn({ status: 200, text: '<html>Please log in</html>' }).client.get('x')).rejects.toThrow(
    "not the API's",
  );
});

test('a large refresh lists its zone once, and asks again for what the list lacks', async () => {
  const nodes = Array.from({ length: 50 }, (_, index) => ({ name: `zone/nodes/${index}` }));
  const { client, transport } = clientOn({ status: 200, text: JSON.stringify({ nodes }) });
  const listings = new Listings();
  for (const name of [...nodes.keys(), 'unlisted']) await listings.get(client, 'zone', 'nodes', String(name));
  const urls = transport.send.mock.calls.map((call: any[]) => call[1]);
  expect(urls.slice(9)).toEqual([
    '/v2/zone/nodes/9',
    '/v2/zone/nodes?pageSize=1000',
    '/v2/zone/nodes/unlisted',
  ]);
});

test('a token that is refused is renewed once', async () => {
  const { client, transport } = clientOn({
    status: 401,
    text: '{"error":{"code":401,"message":"Bad token."}}',
  });
  await expect(client.get('x')).rejects.toThrow('gcloud auth application-default login');
  expect([transport.send.mock.calls.length, transport.forgetToken.mock.calls.length]).toEqual([2, 1]);
});

test.each([
  'n',
  'z/n',
  ' p/z/n ',
  'projects/p/locations/z/nodes/n',
  'https://tpu.googleapis.com/v2/projects/p/locations/z/nodes/n',
])('"%s" is an import id', (id) => {
  expect(parseImportId(id, 'nodes', { project: 'p', zone: 'z' })).toEqual({
    project: 'p',
    zone: 'z',
    name: 'n',
  });
});

test.each(['projects/p/locations/z/queuedResources/n', 'z/..', 'n?force=true'])(
  '"%s" is no import id of a node',
  (id) => {
    expect(() => parseImportId(id, 'nodes', { project: 'p', zone: 'z' })).toThrow(/Write projects|Use only/);
  },
);

test.each([
  [
    { networkConfig: { network: 'net' } },
    { networkConfig: { network: 'projects/p/global/networks/net', subnetwork: 'auto' } },
    0,
  ],
  [
    { networkConfig: { network: 'projects/p/global/networks/net' } },
    { networkConfig: { network: 'projects/42/global/networks/net' } },
    0,
  ],
  [
    { networkConfig: { network: 'projects/p/global/networks/net' } },
    { networkConfig: { network: 'projects/q/global/networks/net' } },
    1,
  ],
  [
    { serviceAccount: { scope: ['cloud-platform'] } },
    { serviceAccount: { scope: ['https://x/cloud-platform', 'https://x/pubsub'] } },
    0,
  ],
  [{}, { serviceAccount: { email: 'own@p.iam.gserviceaccount.com' } }, 1],
  [{ schedulingConfig: { spot: false } }, {}, 0],
  [{ spot: {} }, {}, 1],
  [{}, { spot: {} }, 1],
  [{ tpu: { nodeSpec: [{ nodeId: 'a' }] } }, { tpu: { nodeSpec: [{ nodeId: 'a' }, { nodeId: 'b' }] } }, 1],
])('the request %j and the resource %j differ in %i fields', (wanted, found, count) => {
  expect(differences(wanted, found)).toHaveLength(count);
});
