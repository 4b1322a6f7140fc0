import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { TpuEmulator } from 'cdktf-google-tpu/testing';

let emulator: TpuEmulator;
const outside = { ...process.env };
beforeEach(async () => (emulator = await TpuEmulator.start({ allApis: true })));
afterEach(() => emulator.stop());

async function call(method, path, body?, headers = {}) {
  const sent = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(new URL(path, emulator.endpoint), { method, headers, body: sent });
  const content = await response.text();
  const json = response.headers.get('content-type')?.includes('json') && JSON.parse(content);
  return { ...json, status: response.status, content, headers: Object.fromEntries(response.headers) };
}

describe('objects', () => {
  const OBJECTS = '/storage/v1/b/data/o';
  const put = (name, content = '', more = '') =>
    call('POST', `/upload${OBJECTS}?uploadType=media&name=${encodeURIComponent(name)}${more}`, content);

  test('one reads back through both APIs, with its checksums', async () => {
    const body = `--b\r\ncontent-type: application/json\r\n\r\n{"name":"a b/ü"}\r\n--b\r\nContent-Type: text/x\r\n\r\n123456789\r\n--b--\r\n`;
    const stored = await call('POST', `/upload${OBJECTS}?uploadType=multipart`, body, {
      'content-type': 'multipart/related; boundary=b',
    });
    // E3069283 is the check value of CRC-32C.
    expect(Buffer.from(stored.crc32c, 'base64').toString('hex')).toBe('e3069283');
    expect(stored).toMatchObject({ size: '9', contentType: 'text/x', md5Hash: 'JfnnlDI7RTiF9RgfG2JNCw==' });
    for (const path of [`${OBJECTS}/${encodeURIComponent('a b/ü')}?alt=media`, '/data/a b/ü'])
      expect(await call('GET', path)).toMatchObject({
        content: '123456789',
        headers: { 'x-goog-generation': stored.generation },
      });
  });

  test('a lock can be taken once, and removed only by its generation', async () => {
    const take = () => put('lock', '', '&ifGenerationMatch=0');
    const remove = (generation) => call('DELETE', `${OBJECTS}/lock?ifGenerationMatch=${generation}`);
    const { generation } = await take();
    const answers = [await take(), await remove(1), await remove(generation), await remove(generation)];
    expect(answers.map(({ status }) => status)).toEqual([412, 412, 204, 404]);
    expect(Number((await take()).generation)).toBeGreaterThan(Number(generation));
  });

  test('a large one comes in chunks, and one that is sent again counts once', async () => {
    const { headers } = await call('POST', `/upload${OBJECTS}?uploadType=resumable`, { name: 'big' });
    const send = (range, chunk) =>
      call('POST', headers.location, chunk, { 'content-range': range, 'x-guploader-no-308': 'yes' });
    await send('bytes 0-2/*', 'abc');
    expect((await send('bytes 0-2/*', 'abc')).headers['x-http-status-code-override']).toBe('308');
    expect((await call('GET', '/data/big')).status).toBe(404);
    await send('bytes 3-4/5', 'de');
    expect((await call('GET', '/data/big')).content).toBe('abcde');
  });

  test('a list has folders, a start and pages', async () => {
    for (const name of ['s/c', 's/a', 's/b/1', 's/b/2', 't']) await put(name);
    const list = async (query) => {
      const { items = [], prefixes = [], nextPageToken } = await call('GET', `${OBJECTS}?prefix=s/&${query}`);
      return [[...items.map(({ name }) => name), ...prefixes], nextPageToken];
    };
    const [first, token] = await list('delimiter=/&maxResults=2');
    expect(first).toEqual(['s/a', 's/b/']);
    expect(await list(`delimiter=/&pageToken=${token}`)).toEqual([['s/c'], undefined]);
    expect(await list('startOffset=s/b/2')).toEqual([['s/b/2', 's/c'], undefined]);
  });

  test('a bucket goes only when it is empty, and then stays gone', async () => {
    await call('POST', '/storage/v1/b?project=any-project', { name: 'data' });
    await put('a');
    expect(Object.keys((await call('POST', '/emulator/state')).otherResources)).toEqual(['b/data']);
    expect((await call('DELETE', '/storage/v1/b/data')).status).toBe(409);
    await call('DELETE', `${OBJECTS}/a`);
    await call('DELETE', '/storage/v1/b/data');
    expect([(await put('a')).status, emulator.otherResources]).toEqual([404, {}]);
  });
});

describe('what a stack only refers to', () => {
  test.each([
    '/resourcemanager/v1/projects/acme',
    '/resourcemanager/v1/v1/projects/acme',
    '/storage/v1/b/datasets',
    '/iam/v1/projects/acme/serviceAccounts/trainer@acme.iam.gserviceaccount.com',
    '/secretmanager/v1/projects/acme/secrets/token:getIamPolicy',
    '/artifactregistry/v1/projects/acme/locations/us/repositories/images:getIamPolicy',
    '/compute/v1/projects/acme/global/networks/default',
    '/compute/v1/projects/host/regions/us-east5/subnetworks/tpu',
    '/compute/v1/projects/acme/zones/us-east5-a/disks/weights',
    '/compute/v1/projects/acme/global/images/family/own',
    '/container/v1/projects/acme/locations/us-east5/clusters/training',
    '/file/v1/projects/acme/locations/us-east5/instances/home',
    '/lustre/v1/projects/acme/locations/us-east5-a/instances/scratch',
    '/monitoring/v3/projects/acme/notificationChannels/123',
  ])('%s exists, and is not counted as created', async (path) => {
    expect([(await call('GET', path)).error, emulator.otherResources]).toEqual([undefined, {}]);
  });

  test('an account can be granted a role until it is deleted', async () => {
    const email = 'trainer@acme.iam.gserviceaccount.com';
    const grant = (...members) =>
      call('PUT', '/storage/v1/b/data/iam', {
        bindings: members.map((each) => ({ role: 'r', members: [each] })),
      });
    expect((await grant(`serviceAccount:${email}`)).status).toBe(200);
    await grant();
    await call('DELETE', `/iam/v1/projects/acme/serviceAccounts/${email}`);
    expect((await grant(`serviceAccount:${email}`)).error.message).toContain('does not exist');
  });

  test('a disk can be made from a snapshot', async () => {
    const disk = { name: 'weights', sizeGb: 500, sourceSnapshot: 'global/snapshots/llama' };
    expect(
      (await call('POST', '/compute/v1/projects/acme/zones/us-east5-a/disks', disk)).error,
    ).toBeUndefined();
  });

  test('it can still be created, once', async () => {
    const create = async () => (await call('POST', '/storage/v1/b?project=acme', { name: 'data' })).status;
    await call('GET', '/storage/v1/b/data');
    expect([await create(), await create()]).toEqual([200, 409]);
  });
});

test.each([
  [
    '/secretmanager/v1/projects/acme/secrets',
    {},
    501,
    'cannot serve POST /secretmanager/v1/projects/acme/secrets.',
  ],
  ['/compute/v1/projects/acme/global/routers', { name: 'r' }, 501, 'The emulator cannot serve POST'],
  ['/storage/v1/b', '{', 400, 'Invalid JSON payload'],
])('POST %s with %j is refused in one line', async (path, body, code, words) => {
  const { error } = await call('POST', path, body);
  expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
  expect(error.message).not.toContain('\n');
});

test('the environment is also a control, and its temporary folder goes with the emulator', async () => {
  const other = await TpuEmulator.start({ allApis: true });
  const { environment } = other;
  const answer = await (await fetch(`${other.endpoint}/emulator/environment`, { method: 'POST' })).json();
  const existed = existsSync(environment.CDKTF_OUTDIR);
  await other.stop();
  expect([answer, existed, existsSync(environment.CDKTF_OUTDIR)]).toEqual([environment, true, false]);
});

describe('the proxy', () => {
  async function restartWith(variables) {
    await emulator.stop();
    Object.assign(process.env, { HTTPS_PROXY: '', https_proxy: '', NO_PROXY: '', no_proxy: '' }, variables);
    emulator = await TpuEmulator.start({ allApis: true }).finally(() => (process.env = { ...outside }));
  }

  async function tunnelTo(host) {
    const asked = request(emulator.environment.HTTPS_PROXY, { method: 'CONNECT', path: `${host}:443` }).end();
    const [{ statusCode, statusMessage }, socket, head] = await once(asked, 'connect');
    return `${statusCode} ${statusMessage} ${head}${await text(socket)}`;
  }

  test("passes only providers' downloads on, to the user's own proxy", async () => {
    const own = createServer().on('connect', ({ url, headers }, socket) =>
      socket.end(`HTTP/1.1 200 OK\r\n\r\n${url} ${atob(headers['proxy-authorization']!.slice(6))}`),
    );
    await once(own.listen(0, '127.0.0.1'), 'listening');
    await restartWith({ HTTPS_PROXY: `me:p%40ss@127.0.0.1:${(own.address() as AddressInfo).port}` });
    const hosts = [
      'registry.terraform.io',
      'pubsub.googleapis.com',
      'oauth2.googleapis.com',
      'notgithub.com',
    ];
    const answers = await Promise.all([...hosts, 'control-plane.invalid'].map(tunnelTo));
    own.close();
    expect(answers).toEqual([
      '200 OK registry.terraform.io:443 me:p@ss',
      expect.stringMatching(/^403 The emulator has no stand-in at pubsub/),
      expect.stringMatching(/^403 A rehearsal does not log in/),
      expect.stringMatching(/^403 A rehearsal does not call notgithub.com/),
      expect.stringMatching(/^403 The emulator has no Kubernetes/),
    ]);
    expect(emulator.environment.NO_PROXY).toBe('127.0.0.1,localhost');
  });

  test("keeps the user's exceptions, but none that would let a call through to Google", async () => {
    await restartWith({ no_proxy: '*, .com,mirror.example, *.GoogleAPIs.com,storage.googleapis.com:443' });
    expect(emulator.environment.NO_PROXY).toMatch(
      /^127.0.0.1,localhost,mirror.example,registry.terraform.io,/,
    );
  });
});
