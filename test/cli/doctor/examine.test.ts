import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { PubsubTopic } from '@cdktf/provider-google/lib/pubsub-topic';
import { GcsBackend, TerraformStack } from 'cdktf';
import {
  ProviderVersions,
  TpuApiProvider,
  TpuApis,
  TpuBucket,
  TpuCluster,
  TpuFleet,
  TpuIdentity,
  TpuKeeper,
  TpuNetwork,
  TpuNodePool,
  TpuSlice,
} from 'cdktf-google-tpu';
import { EXAMPLES } from '../../../examples';
import { examine } from '../../../src/cli/doctor/examine';
import { Stack } from '../../../src/cli/stack/stack';
import { byApi } from '../../support/command';
import { engine, pathWith, synthesize, useProject } from '../../support/doctor';
import { addRequest, addVm, newStack, variable } from '../../support/stack';
import { starterClass, TEMPLATES } from '../../support/starters';

// Google's auth library stays out of this process. command.test.ts has the real one.
const sent: { method: string; url: string; token?: string }[] = [];
let answerAsGoogle: ((url: string) => object) | undefined;
jest.mock('../../../src/tpu-api/lazy-transport', () => ({
  lazyTransport: ({ endpoint, accessToken }) => ({
    forgetToken: () => undefined,
    async send({ method, url, body }) {
      sent.push({ method, url: endpoint + url, token: accessToken });
      if (!endpoint.startsWith('http://127.0.0.1:'))
        return { status: 200, text: JSON.stringify(answerAsGoogle!(endpoint + url)), headers: new Headers() };
      const headers = { authorization: 'Bearer test' };
      const response = await fetch(endpoint + url, { method, headers, body: JSON.stringify(body) });
      return { status: response.status, text: await response.text(), headers: response.headers };
    },
  }),
}));

const world = useProject();
const { addNode: hasNode, addRequest: hasRequest } = byApi(world);
const PROJECT = 'projects/my-project';
const ME = '--member="user:$(gcloud config get-value account)"';
const environment = process.env;

afterEach(() => {
  process.env = environment;
  const calls = sent.splice(0);
  expect(calls.filter(({ method, url }) => method !== 'GET' && !url.endsWith(':testIamPermissions'))).toEqual(
    [],
  );
  if (!answerAsGoogle) expect(calls.filter(({ url }) => !url.startsWith('http://127.0.0.1:'))).toEqual([]);
  answerAsGoogle = undefined;
});

const stackWith = (build, provider = {}) =>
  synthesize((app) => build(newStack(provider, new TerraformStack(app, 'app'))));

/** Each finding as `verdict checks: message | remedy`. */
async function findingsIn(folder, env = {}, name = 'app') {
  process.env = { ...world.env, ...env };
  const { findings } = await examine(new Stack(join(folder, 'cdktf.out/stacks', name)));
  process.env = environment;
  return findings.map(
    ({ verdict, checks, message, remedy }) =>
      `${verdict} ${checks}: ${message}${remedy ? ` | ${remedy}` : ''}`,
  );
}
const amissIn = async (folder, env?, name?) =>
  (await findingsIn(folder, env, name)).filter((line) => !line.startsWith('ok '));
const amiss = (build, env?) => amissIn(stackWith(build), env);
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const has = (path, fields) => world.google.alreadyHas({ [path]: fields });
const quota = (metric, ...buckets) => has(`${PROJECT}/quotas/${metric}`, { buckets });
const lacks = (...permissions) => has(`${PROJECT}/iam/caller`, { lacks: permissions });
const disable = (...apis) =>
  apis.forEach((api) => world.google.existing.delete(`${PROJECT}/services/${api}.googleapis.com`));
const deployed = (folder, ...resources) =>
  writeFileSync(
    join(folder, 'app.tfstate'),
    JSON.stringify({
      resources: resources.map(([type, name, attributes]) => ({
        mode: 'managed',
        type,
        name,
        instances: [{ attributes }],
      })),
    }),
  );

const addSlice = (stack, props = {}) => {
  ProviderVersions.google(stack, '~> 7.28');
  return new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-16', name: 'slice', ...props });
};
const addPool = (stack, props = {}) =>
  new TpuNodePool(stack, 'pool', {
    cluster: 'main',
    location: 'us-east5',
    name: 'pool',
    acceleratorType: 'v6e-16',
    ...props,
  });

describe('a healthy project', () => {
  test.each(TEMPLATES)('has nothing amiss for the %s starter, which names no project', async (template) => {
    const folder = synthesize((app) => new (starterClass(template, {}))(app, 'app'));
    const findings = await findingsIn(folder, { GOOGLE_PROJECT: 'my-project' });
    expect(findings.filter((line) => !line.startsWith('ok '))).toEqual([]);
    expect(findings).toEqual(expect.arrayContaining(like(/^ok apis/, /^ok permissions/, /^ok quota/)));
  });

  test.each(Object.entries(EXAMPLES))('has nothing amiss for the %s example', async (name, Example) => {
    world.google.alreadyHas({ 'b/my-platform-state': {}, 'b/my-speech-state': {} });
    const findings = await findingsIn(
      synthesize((app) => new Example(app, name)),
      {},
      name,
    );
    expect(findings.filter((line) => !line.startsWith('ok '))).toEqual([]);
    expect(findings).toEqual(
      expect.arrayContaining(
        like(/^ok apis/, /^ok permissions/, name === 'speech-team' ? /^ok state/ : /^ok quota/),
      ),
    );
  });

  test('has nothing amiss for a keeper', async () => {
    has('b/states', {});
    const build = (stack) => {
      new GcsBackend(stack, { bucket: 'states', prefix: 'app' });
      addRequest(stack, { spot: true });
      new TpuKeeper(stack, 'keeper', {});
    };
    expect(await amiss(build)).toEqual([]);
  });

  test("is asked at Google's own addresses, as the account that Google names, when nothing says otherwise", async () => {
    answerAsGoogle = (url) =>
      url.includes('/userinfo')
        ? { email: 'ada@example.com' }
        : {
            services: [],
            kind: 'compute#list',
            projectNumber: '1',
            name: url.split('/').pop(),
            metric: decodeURIComponent(url.split('/').pop()!),
          };
    const folder = stackWith(
      (stack) => [addVm(stack), addSlice(stack), new GcsBackend(stack, { bucket: 'states' })],
      { accessToken: 'of-provider' },
    );
    const unset = Object.fromEntries(Object.keys(world.env).map((name) => [name, undefined]));
    const findings = await findingsIn(folder, {
      ...unset,
      PATH: world.env.PATH,
      GOOGLE_OAUTH_ACCESS_TOKEN: 'of-environment',
    });
    expect(findings).toContainEqual(
      expect.stringContaining('--member=user:ada@example.com --role=roles/tpu.admin'),
    );
    expect([...new Set(sent.map(({ url, token }) => `${/^.*?\/v\d\w*/.exec(url)} ${token}`))].sort()).toEqual(
      [
        'https://cloudresourcemanager.googleapis.com/v1 of-provider',
        'https://compute.googleapis.com/compute/v1 of-provider',
        'https://iam.googleapis.com/v1 of-provider',
        'https://openidconnect.googleapis.com/v1 of-environment',
        'https://openidconnect.googleapis.com/v1 of-provider',
        'https://serviceusage.googleapis.com/v1 of-provider',
        'https://serviceusage.googleapis.com/v1beta1 of-provider',
        'https://storage.googleapis.com/storage/v1 of-environment',
        'https://tpu.googleapis.com/v2alpha1 of-provider',
      ],
    );
  });
});

describe('tools', () => {
  const terraform = engine('Terraform v1.15.5');
  test.each<[string, Record<string, string>, RegExp]>([
    ['no engine', {}, /terraform is not on the PATH. \| Install Terraform from https/],
    [
      'only the other engine',
      { tofu: 'true' },
      /terraform is not on the PATH. \| export TERRAFORM_BINARY_NAME=tofu$/,
    ],
    [
      'a broken engine',
      { terraform: 'echo no version is set >&2; exit 1' },
      /terraform does not run: [^]*no version is set/,
    ],
    [
      'an old engine',
      { terraform: engine('Terraform v1.1.9') },
      /Terraform is 1.1.9, and the library needs >= 1.2/,
    ],
    [
      'an old Node',
      { terraform, node: 'echo v18.20.4' },
      /The node on the PATH is 18.20.4. \| Install Node 20.9 or later/,
    ],
  ])('%s stops the deploy', async (_, programs, pattern) => {
    expect(await amiss(addVm, { PATH: pathWith(programs) })).toEqual(
      like(new RegExp(`^stops tools: ${pattern.source}`)),
    );
  });

  test('the version that is needed follows from the stack and the engine', async () => {
    const folder = stackWith((stack) => [addVm(stack), stack.addOverride('removed', [{ from: 'a_b.c' }])]);
    const PATH = pathWith({ terraform: engine('Terraform v1.9.0'), tofu: engine('OpenTofu v1.9.0') });
    expect(await amissIn(folder, { PATH })).toEqual([]);
    expect(await amissIn(folder, { PATH, TERRAFORM_BINARY_NAME: 'tofu' })).toEqual(
      like(/OpenTofu is 1.9.0, .* removed block needs >= 1.10/),
    );
  });

  test("a cluster with useAuthPlugin needs gcloud's plugin", async () => {
    const folder = stackWith((stack) => new TpuCluster(stack, 'cluster', { useAuthPlugin: true }));
    expect(await amissIn(folder)).toEqual(
      like(/^stops tools: .* \| gcloud components install gke-gcloud-auth-plugin$/),
    );
    expect(
      await amissIn(folder, { PATH: pathWith({ terraform, 'gke-gcloud-auth-plugin': 'true' }) }),
    ).toEqual([]);
  });
});

describe('the project', () => {
  test('that does not exist is said once', async () => {
    expect(
      await amissIn(stackWith((stack) => [addVm(stack), addSlice(stack)], { project: 'no-such-project' })),
    ).toEqual([
      'could-not-tell apis,permissions,types,quota: Not until the project can be used.',
      'stops project: Project no-such-project does not exist, or the login cannot see it. | `gcloud projects list` shows the ids.',
    ]);
  });

  test('must have billing', async () => {
    world.emulator.inject({
      kind: 'ERROR',
      status: 403,
      message: 'This API method requires billing to be enabled.',
      times: 9,
    });
    expect(await amiss(addVm)).toEqual(
      like(/^could-not-tell/, /^stops project: Project my-project has no billing/),
    );
  });

  test('comes from the environment if no provider has one', async () => {
    const folder = stackWith(addVm, { project: undefined });
    expect(await amissIn(folder)).toEqual(
      like(/^could-not-tell/, /^stops project: No project is set .* GOOGLE_PROJECT/),
    );
    expect(await amissIn(folder, { GOOGLE_PROJECT: 'my-project' })).toEqual([]);
  });

  test("is each resource's own provider's, at that provider's endpoints", async () => {
    has('projects/other', { services: [] });
    const folder = stackWith((stack) => {
      const serviceUsageCustomEndpoint = world.env.GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT;
      const provider = new GoogleProvider(stack, 'other', {
        alias: 'other',
        project: 'other',
        zone: 'us-east5-a',
        serviceUsageCustomEndpoint,
      });
      addSlice(stack, { provider });
    });
    expect(await amissIn(folder, { GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT: '' })).toEqual(
      like(/^stops apis: compute.googleapis.com is disabled in project other/),
    );
  });
});

describe("the state's bucket", () => {
  const build = (stack) => [addVm(stack), new GcsBackend(stack, { bucket: 'states', prefix: 'app' })];
  test('must exist', async () => {
    expect(await amiss(build)).toEqual([
      "stops state: The state's bucket gs://states does not exist. | gcloud storage buckets create gs://states --project=my-project --uniform-bucket-level-access",
    ]);
  });

  test('holds the state of the workspace, which tells what is deployed', async () => {
    lacks('iam.serviceAccounts.create');
    const resources = [{ mode: 'managed', type: 'google_service_account', name: 'identity', instances: [] }];
    answerAsGoogle = (url) =>
      url.endsWith('/b/states/o/app%2Fprod.tfstate?alt=media')
        ? { resources }
        : { permissions: new URL(url).searchParams.getAll('permissions') };
    const folder = stackWith((stack) => [build(stack), new TpuIdentity(stack, 'identity')]);
    const env = { GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT: 'https://storage.invalid/storage/v1/' };
    expect(await amissIn(folder, env)).toEqual(like(/^stops permissions/));
    expect(await amissIn(folder, { ...env, TF_WORKSPACE: 'prod' })).toEqual(like(/^note permissions/));
  });

  test('must be writable', async () => {
    world.google.alreadyHas({ 'b/states': {}, 'b/states/iam/caller': { lacks: ['storage.objects.create'] } });
    expect(await amiss(build)).toEqual(
      like(/^stops state: .* storage.objects.create on .* gs:\/\/states .*--role=roles\/storage.objectUser$/),
    );
  });
});

describe('APIs', () => {
  test('those that are disabled are enabled by one command', async () => {
    disable('tpu', 'compute');
    world.emulator.inject({ kind: 'API_DISABLED', times: 9 });
    expect(await amiss(addVm)).toEqual([
      'could-not-tell types,quota: Google does not say until tpu.googleapis.com is enabled.',
      'stops apis: compute.googleapis.com, tpu.googleapis.com are disabled in project my-project. | gcloud services enable compute.googleapis.com tpu.googleapis.com --project=my-project',
    ]);
  });

  test('one that the stack enables is no fault, unless the login may not enable it', async () => {
    const folder = stackWith((stack) => [addVm(stack), TpuApis.enable(stack)]);
    lacks('serviceusage.services.enable');
    expect(await amissIn(folder)).toEqual([]);
    disable('tpu');
    expect(await amissIn(folder)).toEqual(like(/^stops permissions: .*services.enable .*serviceUsageAdmin$/));
    lacks();
    expect(await findingsIn(folder)).toContain('ok apis: compute; the deploy enables tpu');
  });

  test("the Cloud TPU API's own refusal counts, as when it is disabled in the login's quota project", async () => {
    world.emulator.inject({ kind: 'API_DISABLED', times: 9 });
    expect(await amiss(addVm)).toEqual(
      like(/^could-not-tell types,quota/, /^stops apis: tpu.googleapis.com is disabled/),
    );
  });

  test("IAM's stops only a login that is charged to the project", async () => {
    disable('iam');
    const build = (stack) => new TpuIdentity(stack, 'identity');
    expect(await amiss(build)).toEqual(like(/^note apis: iam.googleapis.com is disabled/));
    const GOOGLE_CREDENTIALS = JSON.stringify({ client_email: 'ci@my-project.iam.gserviceaccount.com' });
    expect(await amiss(build, { GOOGLE_CREDENTIALS })).toEqual(
      like(/^stops apis: iam.googleapis.com is disabled/),
    );
  });
});

describe('permissions', () => {
  test('each missing role is named once, for the account of the provider', async () => {
    lacks(
      'tpu.nodes.create',
      'compute.networks.create',
      'compute.routers.create',
      'container.clusters.create',
    );
    const build = (stack) => addVm(stack, { network: new TpuNetwork(stack, 'network') });
    const grant =
      'gcloud projects add-iam-policy-binding my-project --condition=None --member=serviceAccount:ci@my-project.iam.gserviceaccount.com';
    expect(
      await amissIn(stackWith(build, { impersonateServiceAccount: 'ci@my-project.iam.gserviceaccount.com' })),
    ).toEqual([
      `stops permissions: The login lacks compute.networks.create, compute.routers.create on project my-project. | ${grant} --role=roles/compute.networkAdmin`,
      `stops permissions: The login lacks tpu.nodes.create on project my-project. | ${grant} --role=roles/tpu.admin`,
    ]);
  });

  const EMAIL = 'trainer@my-project.iam.gserviceaccount.com';
  const existing = (stack) => ({ identity: TpuIdentity.fromEmail(stack, 'identity', EMAIL) });
  test.each<[string, any, RegExp]>([
    ['the default account', addVm, /^\d+-compute@developer.gserviceaccount.com$/],
    ["a request's account", (stack) => addRequest(stack, {}, existing(stack)), /^trainer@/],
    ["a slice's account", (stack) => addSlice(stack, existing(stack)), /^trainer@/],
    ["a pool's account", (stack) => addPool(stack, existing(stack)), /^trainer@/],
  ])('the login must act as %s, and a grant on that alone is enough', async (_, build, account) => {
    has(`${PROJECT}/serviceAccounts/${EMAIL}`, {});
    lacks('iam.serviceAccounts.actAs');
    const folder = stackWith(build);
    const findings = await amissIn(folder);
    const email = /actAs on (\S+)\. /.exec(findings[0])![1];
    expect(email).toMatch(account);
    expect(findings).toEqual([
      `stops permissions: The login lacks iam.serviceAccounts.actAs on ${email}. | gcloud iam service-accounts add-iam-policy-binding ${email} --project=my-project ${ME} --role=roles/iam.serviceAccountUser`,
    ]);
    world.google.existing.set(`${PROJECT}/serviceAccounts/${email}/iam/caller`, {
      holds: ['iam.serviceAccounts.actAs'],
    });
    expect(await amissIn(folder)).toEqual([]);
  });

  test('an account that the stack creates needs the grant on the project', async () => {
    lacks('iam.serviceAccounts.actAs');
    expect(await amiss((stack) => addVm(stack, { identity: new TpuIdentity(stack, 'identity') }))).toEqual(
      like(/^stops permissions: .*actAs on project my-project. .*serviceAccountUser$/),
    );
  });

  test('a grant on a bucket that exists is asked of that bucket, and one on a secret may be on the secret', async () => {
    const folder = stackWith((stack) => {
      const identity = new TpuIdentity(stack, 'identity');
      TpuBucket.fromName(stack, 'data', 'their-data').grantRead(identity);
      identity.grantSecretAccess('token');
    });
    expect(await amissIn(folder)).toEqual(
      like(/^stops permissions: The stack uses gs:\/\/their-data, which does not exist/),
    );
    world.google.alreadyHas({
      'b/their-data': {},
      'b/their-data/iam/caller': { lacks: ['storage.buckets.setIamPolicy'] },
    });
    lacks('secretmanager.secrets.setIamPolicy');
    expect(await amissIn(folder)).toEqual(
      like(
        /^could-not-tell permissions: .* roles\/secretmanager.admin there, or on token/,
        /^stops .* on gs:\/\/their-data. .*roles\/storage.admin$/,
      ),
    );
  });

  test('one that only a deployed resource needs is a note', async () => {
    lacks('iam.serviceAccounts.create');
    const folder = stackWith((stack) => new TpuIdentity(stack, 'identity'));
    deployed(folder, ['google_service_account', 'identity', {}]);
    expect(await amissIn(folder)).toEqual(like(/^note permissions: .* stops only a change of it/));
  });
});

describe('types', () => {
  test.each<[string, any, RegExp]>([
    [
      'a request',
      (stack) => addRequest(stack),
      /v6e-16. \| Use another zone, such as asia-northeast1-b, .*accelerator-types list/,
    ],
    ['a slice', addSlice, /ct6e-standard-4t. \| .*machine-types list .*--filter=name=ct6e-standard-4t/],
    ['a pool', addPool, /ct6e-standard-4t/],
  ])('the zone must offer that of %s', async (_, build, pattern) => {
    world.emulator.stopOffering({ zone: 'us-east5-a', acceleratorType: 'v6e-16' });
    has(`${PROJECT}/zones/us-east5-a/machineTypes/ct6e-standard-4t`, { isOffered: false });
    expect(await amiss(build)).toEqual(
      like(new RegExp(`^stops types: us-east5-a does not offer ${pattern.source}`)),
    );
  });
});

describe('quota', () => {
  const zone = 'us-east5-a';
  const region = 'us-east5';
  const multislice = { multisliceParams: { nodeCount: 3 } };
  test.each<[string, any, string, object, number]>([
    ['a multislice', (stack) => addRequest(stack, {}, {}, multislice), 'tpu-v6e', { zone }, 48],
    [
      'a large Spot fleet',
      (stack) =>
        new TpuFleet(stack, 'fleet', {
          size: 1001,
          acceleratorType: 'v6e-4',
          schedulingConfig: { spot: true },
        }),
      'tpu-v6e-preemptible',
      {},
      4004,
    ],
    [
      'flex-start',
      (stack) => addRequest(stack, { flexStart: { maxRunDuration: '1d' } }),
      'tpu-v6e-preemptible',
      { zone },
      16,
    ],
    ['v5p, in cores', (stack) => addVm(stack, { acceleratorType: 'v5p-8' }), 'tpu-v5p', { zone }, 8],
    [
      'a single host of v5e',
      (stack) => addVm(stack, { acceleratorType: 'v5litepod-8', zone: 'us-west4-a' }),
      'tpu-v5s-litepod-serving',
      {},
      8,
    ],
    ['copies', (stack) => addVm(stack, { count: 3, name: 'vm-${count.index}' }), 'tpu-v6e', { zone }, 12],
    [
      'two zones of a region',
      (stack) => [addRequest(stack), addVm(stack, { zone: 'us-east5-b' })],
      'tpu-v6e',
      { region },
      20,
    ],
    [
      'a slice of v5p, in chips',
      (stack) => addSlice(stack, { acceleratorType: 'v5p-16' }),
      'tpu_v5p',
      { region },
      8,
    ],
    [
      'a single Spot host',
      (stack) => addSlice(stack, { acceleratorType: 'v6e-8', spot: true }),
      'preemptible_tpu_v6e',
      { region },
      8,
    ],
    [
      'a slice and two pools',
      (stack) => [addSlice(stack), addPool(stack, { sliceCount: 2 })],
      'tpus_per_tpu_family',
      { region, tpu_family: 'CT6E' },
      48,
    ],
  ])('of %s must reach what the stack needs', async (_, build, metric, where, needed) => {
    const folder = stackWith(build);
    quota(
      metric,
      { ...where, limit: needed },
      { zone: 'asia-east1-c', limit: 0 },
      { region, tpu_family: 'CT3', limit: 0 },
    );
    expect(await amissIn(folder)).toEqual([]);
    quota(metric, { ...where, limit: needed - 1 });
    const [all, less] = [needed, needed - 1].map((each) => each.toLocaleString('en-US'));
    expect(await amissIn(folder)).toEqual(
      like(
        `^stops quota: The stack needs ${all} .* quota is ${less}\\. \\| Ask for ${all} of \\w+.googleapis.com/${metric} .*quotas\\?project=my-project$`,
      ),
    );
  });

  test("a zone's limit of 0, which Google leaves out, overrules the default", async () => {
    quota('tpu-v6e', { limit: 512 }, { zone, limit: 0 });
    expect(await amiss(addVm)).toEqual(
      like(/needs 4 on-demand v6e cores in us-east5-a, where the quota is 0\./),
    );
  });

  test('a reservation needs none, and flex-start on Compute Engine falls back on the standard one', async () => {
    quota('tpus_per_tpu_family', { limit: 16 });
    quota('preemptible_tpu_v6e', { limit: 0 });
    quota('tpu-v6e', { limit: 0 });
    const build = (stack) => [
      addPool(stack, { reservationName: 'ours' }),
      addRequest(stack, { reservationName: 'ours' }),
      addSlice(stack, { flexStart: { maxRunDuration: '1d' } }),
    ];
    expect(await amiss(build)).toEqual([]);
  });

  test("others' TPUs take from it, ended requests too", async () => {
    quota('tpu-v6e', { zone, limit: 20 });
    await Promise.all([
      hasNode('theirs'),
      hasRequest('failed'),
      hasNode('spot', { schedulingConfig: { spot: true } }),
      hasNode('far', { zone: 'us-east5-b' }),
    ]);
    world.emulator.fail('failed');
    expect(await amiss(addRequest)).toEqual(
      like(/needs 16 .* quota is 20, with 8 held by failed, theirs. \| Ended .*prune.* Ask for 24 /),
    );
  });

  test("a deployed stack's own TPUs are not counted twice, nor held to a quota that has shrunk", async () => {
    const fleet = (size) => (stack) =>
      new TpuFleet(stack, 'fleet', { name: 'own', size, acceleratorType: 'v6e-4' });
    await Promise.all([hasNode('own-0'), hasNode('own-1')]);
    quota('tpu-v6e', { zone, limit: 4 });
    expect(await amiss(fleet(2))).toEqual([]);
    quota('tpu-v6e', { zone, limit: 12 });
    expect(await amiss(fleet(3))).toEqual([]);
    expect(await amiss(fleet(4))).toEqual(like(/needs 8 .* quota is 12, with 8 held by own-0, own-1/));
  });

  test('what the deploy replaces or deletes frees its quota', async () => {
    await Promise.all([hasNode('grown'), hasNode('removed')]);
    quota('tpu-v6e', { zone, limit: 8 });
    const folder = stackWith((stack) => addVm(stack, { name: 'grown', acceleratorType: 'v6e-8' }));
    expect(await amissIn(folder)).toEqual(like(/needs 8 .* with 4 held by removed\./));
    deployed(folder, ['tpuapi_node', 'old', { name: 'removed' }]);
    expect(await amissIn(folder)).toEqual([]);
  });

  test("a deployed slice and a deployed pool are the stack's own, and a pool of that name in another cluster is not", async () => {
    const disks = [
      { boot: true, initializeParams: { sourceImage: 'global/images/boot', diskType: 'hyperdisk-balanced' } },
    ];
    const properties = {
      machineType: 'ct6e-standard-4t',
      disks,
      networkInterfaces: [{ network: 'global/networks/default' }],
      scheduling: { onHostMaintenance: 'TERMINATE', automaticRestart: true },
    };
    const cluster = `${PROJECT}/locations/us-east5/clusters/main`;
    world.google.alreadyHas({
      [`${PROJECT}/global/images/boot`]: {},
      [`${PROJECT}/global/instanceTemplates/slice`]: { properties },
      [`${PROJECT}/regions/us-east5/resourcePolicies/slice`]: {
        workloadPolicy: { acceleratorTopology: '4x4' },
      },
      [`${PROJECT}/zones/${zone}/instanceGroupManagers/slice`]: {
        targetSize: 4,
        versions: [{ instanceTemplate: 'global/instanceTemplates/slice' }],
        resourcePolicies: { workloadPolicy: 'regions/us-east5/resourcePolicies/slice' },
        targetSizePolicy: { mode: 'BULK' },
        instanceLifecyclePolicy: { defaultActionOnFailure: 'DO_NOTHING' },
      },
      [cluster]: {},
      [`${cluster}/nodePools/pool`]: {
        name: 'pool',
        initialNodeCount: 4,
        locations: [zone],
        config: { machineType: 'ct6e-standard-4t', diskType: 'hyperdisk-balanced' },
        placementPolicy: { type: 'COMPACT', tpuTopology: '4x4' },
      },
    });
    quota('tpus_per_tpu_family', { limit: 32 });
    expect(await amiss((stack) => [addSlice(stack), addPool(stack)])).toEqual([]);
    expect(await amiss((stack) => addPool(stack, { cluster: 'other' }))).toEqual(
      like(/needs 16 .* with 32 held by main\/pool, slice/),
    );
  });

  test('what only autoscaling would ask for is a note', async () => {
    quota('tpus_per_tpu_family', { limit: 16 });
    expect(await amiss((stack) => addPool(stack, { autoscaling: { minSlices: 1, maxSlices: 3 } }))).toEqual(
      like(
        /^note quota: Autoscaling cannot reach its maximum of 48 on-demand v6e chips in us-east5, where the quota is 16/,
      ),
    );
  });
});

describe('capacityOptions', () => {
  const capacityOptions = [{ spot: true, zones: ['us-east5-a', 'us-east1-d'] }, { zones: ['us-east5-b'] }];
  beforeEach(() => {
    world.emulator.stopOffering({ zone: 'us-east5-a', acceleratorType: 'v6e-4' });
    quota('tpu-v6e-preemptible', { limit: 0 });
  });

  test('a place that lacks the type or the quota is a note while another is fine, and else a fault', async () => {
    const folder = stackWith((stack) => addVm(stack, { capacityOptions }));
    expect(await amissIn(folder)).toEqual(
      like(
        /^note types: .*us-east5-a does not offer v6e-4/,
        /^note quota: .* 4 preemptible v6e cores in us-east1,.* So tpuapi_node.vm has fewer options/,
      ),
    );
    quota('tpu-v6e', { limit: 0 });
    expect(await amissIn(folder)).toEqual(
      like(
        /^stops types,quota: None of the capacityOptions of tpuapi_node.vm .*us-east5-a.*preemptible .* us-east1,.*on-demand .* us-east5,/,
      ),
    );
  });

  test("a fleet's members spread over what the TPUs without a choice leave", async () => {
    quota('tpu-v6e-preemptible', { limit: 8 });
    quota('tpu-v6e', { limit: 8 });
    const build = (size) => (stack) => [
      new TpuFleet(stack, 'fleet', { size, acceleratorType: 'v6e-4', capacityOptions }),
      addVm(stack, { zone: 'us-east5-b' }),
    ];
    expect(await amiss(build(3))).toEqual(like(/^note types/));
    expect(await amiss(build(4))).toEqual(like(/^stops types,quota: Only 3 of the 4 /));
  });

  test("an option's own hardware is what its place is asked for", async () => {
    expect(await amiss((stack) => addVm(stack, { capacityOptions: [{ acceleratorType: 'v5p-8' }] }))).toEqual(
      [],
    );
  });
});

describe('it could not tell', () => {
  test.each<[string, any, string, string]>([
    ['zone', (stack, value) => addVm(stack, { zone: value.stringValue }), 'types,quota', 'us-east5-a'],
    [
      'accelerator type',
      (stack, value) =>
        addVm(stack, { acceleratorType: value.stringValue, runtimeVersion: 'v2-alpha-tpuv6e' }),
      'types,quota',
      'v6e-8',
    ],
    [
      'number of copies',
      (stack, value) => new TpuFleet(stack, 'vm', { acceleratorType: 'v6e-4', size: value.numberValue }),
      'quota',
      '2',
    ],
    [
      'project',
      (stack, value) => addVm(stack, { project: value.stringValue }),
      'apis,permissions,types,quota',
      'my-project',
    ],
  ])('when the %s is a variable that the environment does not set', async (what, build, checks, value) => {
    const folder = stackWith((stack) => build(stack, variable(stack, 'given')));
    expect(await amissIn(folder)).toEqual(
      like(
        `^could-not-tell (login,)?${checks}: The ${what} of tpuapi_node.vm is a Terraform reference. Set TF_VAR_given `,
      ),
    );
    expect(await amissIn(folder, { TF_VAR_given: value })).toEqual([]);
  });

  test("when the provider's credentials are a reference, for which no other login stands in", async () => {
    expect(await amissIn(stackWith(addVm, { credentials: '${file("key.json")}' }))).toEqual(
      like(
        /^could-not-tell login,apis,permissions,types,quota: The credentials argument of the tpuapi provider is a Terraform reference.$/,
      ),
    );
    expect(sent).toEqual([]);
  });

  test('when a quota has no name that is known, or Google does not show it', async () => {
    has(`${PROJECT}/quotas/tpu-v6e`, { isVisible: false });
    expect(
      await amiss((stack) => [
        addVm(stack),
        addPool(stack, { acceleratorType: 'v4-8', location: 'us-central2', zone: 'us-central2-b' }),
      ]),
    ).toEqual(
      like(
        /^could-not-tell quota: .* which quota ct4p-hightpu-4t spends/,
        /^could-not-tell quota: Google shows no quota tpu.googleapis.com\/tpu-v6e /,
      ),
    );
  });

  test('when the login may not read the TPUs, in one line', async () => {
    world.emulator.inject({ kind: 'PERMISSION_DENIED', times: 9 });
    expect(await amiss(addVm)).toEqual([
      'could-not-tell types,quota: Reading tpu.googleapis.com needs roles/tpu.viewer on project my-project.',
    ]);
  });

  test('when a zone of the listing is out of reach', async () => {
    world.emulator.setUnreachable(['us-east5-b']);
    expect(await amiss(addVm)).toEqual(
      like(/^could-not-tell quota: Google could not list the TPUs in us-east5-b/),
    );
  });

  test("of a resource of the user's own", async () => {
    expect(
      await amiss((stack) => [addVm(stack), new PubsubTopic(stack, 'topic', { name: 'topic' })]),
    ).toEqual(like(/^could-not-tell apis,permissions: .*google_pubsub_topic/));
  });

  test("when only the stack's TpuApiProvider points at an emulator, and so calls no API of Google's", async () => {
    const folder = synthesize((app) => {
      const stack = new TerraformStack(app, 'app');
      new GoogleProvider(stack, 'google', { project: 'my-project', zone: 'us-east5-a' });
      new TpuApiProvider(stack, 'tpu', { endpoint: world.emulator.endpoint });
      new GcsBackend(stack, { bucket: 'states' });
      addVm(stack);
      addSlice(stack);
    });
    world.env = { PATH: world.env.PATH };
    expect(
      (await amissIn(folder)).map((line) =>
        line.replace(/TPUAPI_ENDPOINT is not Google's, and GOOGLE_(\w+)_CUSTOM.*/, '$1'),
      ),
    ).toEqual([
      'could-not-tell state: STORAGE',
      'could-not-tell apis,quota: SERVICE_USAGE',
      'could-not-tell permissions: RESOURCE_MANAGER',
      'could-not-tell types,quota: COMPUTE',
    ]);
  });
});
