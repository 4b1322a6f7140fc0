import { TpuApi } from '../../src/tpu-api/client';
import { Connection } from '../../src/tpu-api/connection';
import { Deadline } from '../../src/tpu-api/deadline';
import { Listings } from '../../src/tpu-api/listings';

const target = { project: 'p', zone: 'z', name: 'n' };

function clientOn(answer) {
  const pauses: number[] = [];
  let now = 0;
  const clock = {
    now: () => now,
    // A sleep that can be cancelled is a call's own time limit.
    sleep: (milliseconds, cancel?) =>
      cancel
        ? new Promise<void>(() => undefined)
        : Promise.resolve(void (now += pauses[pauses.push(milliseconds) - 1])),
    isInterrupted: () => false,
  };
  const send = jest.fn(async (call) => (typeof answer === 'function' ? answer(call) : answer));
  const transport = { send, forgetToken: jest.fn() };
  return { pauses, transport, api: new TpuApi(new Connection(transport, new Deadline(clock, 600)), 'v2') };
}
const refusal = (status, error) => ({ status, text: JSON.stringify({ error }) });

test('retries back off, doubling from a quarter of a second', async () => {
  const { api, pauses } = clientOn({ status: 503, text: '' });
  await expect(api.get('nodes', target)).rejects.toThrow('HTTP 503');
  expect(pauses.map((pause) => Math.round(Math.log2(pause / 250)) + 0)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test('a rate limit is waited out until the deadline, and exhausted quota is not retried', async () => {
  const limited = clientOn(refusal(429, { message: "Quota exceeded for 'Create requests per minute'." }));
  await expect(limited.api.get('nodes', target)).rejects.toThrow(
    /timeout of 600s ran out.*requests per minute/,
  );
  const exhausted = clientOn(
    refusal(429, { message: "Quota limit 'TPUV6EPerProjectPerZoneForTPUAPI' exceeded." }),
  );
  await expect(exhausted.api.get('nodes', { ...target, project: 'requests-per-minute' })).rejects.toThrow(
    'quotas',
  );
  expect(exhausted.transport.send).toHaveBeenCalledTimes(1);
});

test("Google's own NOT_FOUND means gone", async () => {
  const { api } = clientOn(refusal(404, { message: "Resource 'n' was not found", status: 'NOT_FOUND' }));
  expect(await api.get('nodes', target)).toBeUndefined();
});

test.each([
  ["a proxy's 404 page", { status: 404, text: '<html>No such page</html>' }],
  ['a login page', { status: 200, text: '<html>Please log in</html>' }],
  ['an empty object', { status: 200, text: '{}' }],
  ['null', { status: 200, text: 'null' }],
  ['an error with status 200', refusal(200, { code: 404, message: 'No.', status: 'NOT_FOUND' })],
  ['another TPU', { status: 200, text: '{"name":"z/nodes/other","createTime":"2026"}' }],
  ['a method that is not found', refusal(404, { message: 'Method not found.', status: 'NOT_FOUND' })],
])('%s does not mean gone', async (_, answer) => {
  await expect(clientOn(answer).api.get('nodes', target)).rejects.toThrow(/not the API's|Method not found/);
});

test('a list follows every page', async () => {
  const pages = {
    first: { nodes: [{ name: 'a' }], nextPageToken: 'second' },
    second: { nodes: [{ name: 'b' }] },
  };
  const { api } = clientOn(({ url }) => ({
    status: 200,
    text: JSON.stringify(pages[/pageToken=(\w+)/.exec(url)?.[1] ?? 'first']),
  }));
  expect((await api.list('nodes', target)).items).toEqual([{ name: 'a' }, { name: 'b' }]);
});

test('a large refresh lists its zone once, and asks again for what the list lacks', async () => {
  const nodes = Array.from({ length: 50 }, (_, index) => ({ name: `zone/nodes/${index}` }));
  const { api, transport } = clientOn(({ url }) => ({
    status: 200,
    text: JSON.stringify(url.includes('?') ? { nodes } : { name: url, createTime: '2026' }),
  }));
  const listings = new Listings();
  for (const name of [...nodes.keys(), 'unlisted'])
    await listings.get(api, 'nodes', { ...target, name: String(name) });
  expect(transport.send.mock.calls.slice(8).map(([{ url }]) => url.split('/z/')[1])).toEqual([
    'nodes/8',
    'nodes?pageSize=1000',
    'nodes/unlisted',
  ]);
});

test('a token that is refused is renewed once', async () => {
  const { api, transport } = clientOn(refusal(401, { code: 401, message: 'Bad token.' }));
  await expect(api.get('nodes', target)).rejects.toThrow('gcloud auth application-default login');
  expect([transport.send.mock.calls.length, transport.forgetToken.mock.calls.length]).toEqual([2, 1]);
});

test.each([
  ['the same', () => 'again'],
  ['a new', (calls) => `page-${calls}`],
])('a list whose every page names %s next page is an error', async (_, tokenAfter) => {
  let calls = 0;
  const { api } = clientOn(() => {
    if (++calls > 20_000) throw new Error('It would go on for ever.');
    return { status: 200, text: JSON.stringify({ nextPageToken: tokenAfter(calls) }) };
  });
  await expect(api.list('nodes', target)).rejects.toThrow(/list does not end/);
});
