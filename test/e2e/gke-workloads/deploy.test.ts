/** Real cdktf, Terraform and providers, a real control plane, and the stand-in for Google. */
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { TerraformVariable } from 'cdktf';
import {
  ControlPlaneEndpoint,
  TpuBucket,
  TpuCluster,
  TpuComputeClass,
  TpuIdentity,
  TpuJob,
  TpuNetwork,
  TpuService,
} from 'cdktf-google-tpu';
import { transformSync } from 'esbuild';
import { ROOT } from '../../../scripts/support/root';
import { addJob, addPool, newCluster } from '../../support/gke';
import { asExpanded } from '../../support/kubernetes-text';
import { plannedActions, useGoogle } from '../support/google-project';
import { PLUGIN_TOKEN, useControlPlane } from '../support/kubernetes/control-plane';
import { writeJobSetChart } from '../support/kubernetes/jobset';

const ACCOUNT = 'trainer@my-project.iam.gserviceaccount.com';
const plane = useControlPlane();
const world = useGoogle(
  {
    'projects/empty': { services: [] },
    'projects/my-project/locations/us-east5/clusters/ours': {},
    [`projects/my-project/serviceAccounts/${ACCOUNT}`]: {},
    'b/datasets': {},
  },
  'google7',
  'helm',
);
beforeEach(() => (world.google.controlPlane = plane));

const JOBSETS = '/apis/jobset.x-k8s.io/v1alpha2/jobsets';
const DEPLOYMENTS = '/apis/apps/v1/deployments';
const CLASSES = '/apis/cloud.google.com/v1/computeclasses';
const containerOf = (jobSet) => jobSet.spec.replicatedJobs[0].template.spec.template.spec.containers[0];

/** The example as a user's project, which differs from the file only in where Google and JobSet's chart are. */
function exampleProject() {
  const cwd = world.sandbox.folder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/cdktf-google-tpu'));
  for (const name of ['cdktf', '@cdktf'])
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  writeFileSync(
    join(cwd, 'cdktf.json'),
    JSON.stringify({
      language: 'typescript',
      app: 'node main.js',
      projectId: 'test',
      sendCrashReports: false,
    }),
  );
  let source = `${readFileSync(join(ROOT, 'examples/gke-workloads.ts'), 'utf8')}
    const app = new (require('cdktf').App)();
    require('cdktf-google-tpu').ProviderVersions.google(new GkeWorkloads(app, 'app'), '7.33.0');
    app.synth();`;
  const edit = (before: string, after: string) => {
    expect(source).toContain(before);
    source = source.replace(before, after);
    writeFileSync(join(cwd, 'main.js'), transformSync(source, { loader: 'ts', format: 'cjs' }).code);
  };
  edit("project: 'my-project'", `project: 'empty', ...${JSON.stringify(world.endpoints)}`);
  edit(
    "(this, 'cluster')",
    `(this, 'cluster', { jobSet: { chart: '${writeJobSetChart(world.sandbox.folder())}' } })`,
  );
  const cdktf = async (command: string) => {
    const options = { cwd, env: { CDKTF_SKIP_PROVIDER_LOCK: 'true' } };
    return (
      await world.sandbox.run(
        join(ROOT, 'node_modules/.bin/cdktf'),
        [command, '--auto-approve', '--no-color'],
        options,
      )
    ).output;
  };
  return { edit, cdktf };
}

test('the example goes from an empty project to a job and a service, replaces only the job for a new command, and is destroyed', async () => {
  const { google } = world;
  const { edit, cdktf } = exampleProject();
  await cdktf('deploy');
  const [[jobSet], [deployment], [computeClass]] = await Promise.all(
    [JOBSETS, DEPLOYMENTS, CLASSES].map((path) => plane.list(path)),
  );
  const [[bucket]] = google.all('b').filter(([path]) => path.includes('checkpoints'));
  expect(jobSet.spec.replicatedJobs).toMatchObject([
    { replicas: 2, template: { spec: { parallelism: 16 } } },
  ]);
  expect(JSON.stringify(jobSet)).toContain(`"bucketName":"${bucket.slice(2)}"`);
  expect(computeClass.spec.priorities.map(({ spot }) => spot)).toEqual([true, false]);
  expect(deployment.spec.template.spec.nodeSelector['cloud.google.com/compute-class']).toBe(
    computeClass.metadata.name,
  );
  expect(google.all('nodePools').map(([, { config, nodeCount }]) => [config.machineType, nodeCount])).toEqual(
    [
      ['e2-standard-4', 1],
      ['tpu7x-standard-4t', 16],
      ['tpu7x-standard-4t', 16],
    ],
  );

  expect(
    google.created('clusters')[0].cluster.autoscaling.autoprovisioningNodePoolDefaults.oauthScopes,
  ).toEqual(google.created('nodePools').at(-1).nodePool.config.oauthScopes);

  // The pod's account may act as Google's, and that may write to the bucket.
  const { body: account } = await plane.call(
    'GET',
    `/api/v1/namespaces/default/serviceaccounts/${jobSet.metadata.name}`,
  );
  const email = account.metadata.annotations['iam.gke.io/gcp-service-account'];
  expect(
    [`projects/empty/serviceAccounts/${email}`, bucket].map((path) =>
      google.get(`${path}/iam/policy`).bindings.toSorted((a, b) => (a.role < b.role ? -1 : 1)),
    ),
  ).toEqual([
    [
      {
        role: 'roles/iam.workloadIdentityUser',
        members: [`serviceAccount:empty.svc.id.goog[default/${jobSet.metadata.name}]`],
      },
    ],
    ['legacyBucketReader', 'objectUser'].map((role) => ({
      role: `roles/storage.${role}`,
      members: [`serviceAccount:${email}`],
    })),
  ]);
  for (const api of ['compute', 'container', 'iam', 'storage']) {
    const enabled = google.writes.findIndex((call) => JSON.stringify(call).includes(`${api}.googleapis.com`));
    expect(google.writes[enabled].path).toMatch(/^serviceusage/);
    expect(google.writes.findIndex(({ path }) => path.startsWith(`${api}/`))).toBeGreaterThan(enabled);
  }

  const writes = google.writes.length;
  expect(await cdktf('deploy')).toContain('No changes');

  edit("'base.yml'", "'other.yml'");
  const changed = await cdktf('deploy');
  expect(
    changed
      .match(/(?<=# )\w+\.\S+(?=.* (will|must) be (?!read))/g)!
      .map((each) => each.replace(/_[\dA-F]{8}$/, ''))
      .sort(),
  ).toEqual(['helm_release.pretrain', 'terraform_data.pretrain_Revision']);
  const [again] = await plane.list(JOBSETS);
  expect([again.metadata.uid === jobSet.metadata.uid, containerOf(again).command[3]]).toEqual([
    false,
    'other.yml',
  ]);
  expect([(await plane.list(DEPLOYMENTS))[0].metadata.generation, google.writes.length]).toEqual([1, writes]);

  const destroyed = await cdktf('destroy');
  const at = (pattern: RegExp) => pattern.exec(destroyed)!.index;
  expect(at(/helm_release.pretrain.*Destruction complete/)).toBeLessThan(
    at(/google_container_node_pool.*Destroying/),
  );
  expect(at(/helm_release.pretrain.*Destruction complete/)).toBeLessThan(
    at(/helm_release.cluster_JobSet.*Destroying/),
  );
  expect(await Promise.all([JOBSETS, DEPLOYMENTS, CLASSES].map((path) => plane.list(path)))).toEqual([
    [],
    [],
    [],
  ]);
  expect([...google.resources.keys()]).toEqual([]);
});

/** Puts a stand-in for gke-gcloud-auth-plugin on the path, and returns what sets its token. */
function authPlugin() {
  const bin = world.sandbox.folder();
  const logInWith = (token: string) => {
    const answer = {
      apiVersion: 'client.authentication.k8s.io/v1beta1',
      kind: 'ExecCredential',
      status: { token },
    };
    writeFileSync(join(bin, 'gke-gcloud-auth-plugin'), `#!/bin/sh\necho '${JSON.stringify(answer)}'\n`, {
      mode: 0o755,
    });
  };
  logInWith(PLUGIN_TOKEN);
  // The DNS endpoint's certificate is signed by an authority that the system trusts.
  world.project.env = { PATH: [bin, process.env.PATH].join(delimiter), SSL_CERT_FILE: plane.certificatePath };
  return logInWith;
}

test('a deploy that mends access to the control plane leaves the job running', async () => {
  const { project, write, sandbox } = world;
  const logInWith = authPlugin();
  const jobSet = { chart: writeJobSetChart(sandbox.folder()), version: '0.0.1' };
  const program = (block: string) => (stack) => {
    const surroundings = {
      network: TpuNetwork.fromExisting(stack, 'network'),
      identity: TpuIdentity.fromEmail(stack, 'nodes', ACCOUNT),
    };
    addJob(
      addPool(
        newCluster(
          { ...surroundings, enableApis: false, useAuthPlugin: true, jobSet, authorizedNetworks: [block] },
          stack,
        ),
      ),
    );
  };
  await write(program('203.0.113.0/24'));
  await project.run('apply');
  const [before] = await plane.list(JOBSETS);

  await write(program('198.51.100.0/24'));
  logInWith('locked-out');
  expect(await plannedActions(project)).toContain('helm_release.job: create');
  logInWith(PLUGIN_TOKEN);
  await project.run('apply', 'plan');
  expect((await plane.list(JOBSETS)).map(({ metadata }) => metadata.uid)).toEqual([before.metadata.uid]);
  await project.run('destroy');
  expect(await plane.list(JOBSETS)).toEqual([]);
});

const TEXTS = [
  'echo "${HOME}" $HOME $(date) $$ $$(x) $$$ $${y} $ %{if x} %%{z} ${file("/etc/passwd")}',
  '{{ .Release.Name }} {{- fail "no" -}} <no value> <a> & \'single\' "double" \\ \\n `tick`',
  '---\nkind: Secret\r\n\t# not a comment: [a, {b}]\n',
  'é 😀 \u2028 \u00a0 \ufeff \u001b[0m',
  ' 007 ',
  'null',
  '',
];

test('on an existing cluster, text arrives as written, each edit touches only its own, and the last workload can leave', async () => {
  const { project, google, write, sandbox } = world;
  const logInWith = authPlugin();
  const jobSet = { chart: writeJobSetChart(sandbox.folder()) };
  const program = (edits?: { replicas?: number; capacityOptions?: object[] }) => (stack) => {
    const cluster = TpuCluster.fromExisting(stack, 'cluster', {
      name: 'ours',
      controlPlaneEndpoint: ControlPlaneEndpoint.DNS,
      useAuthPlugin: true,
      jobSet,
    });
    if (!edits) return;
    const variable = (name, value) => new TerraformVariable(stack, name, { default: value });
    const [text, number] = [variable('text', '$(A) $$ "{{').stringValue, variable('number', 7).numberValue];
    const reservationName = variable(
      'reservation',
      'projects/owner/reservations/ours/reservationBlocks/b',
    ).stringValue;
    const {
      capacityOptions = [{ reservationName }, { reservationName: variable('short', 'mine').stringValue }],
      replicas,
    } = edits;
    const runOn = new TpuComputeClass(stack, 'class', { cluster, acceleratorType: 'v6e-4', capacityOptions });
    const shared = { runOn, image: 'python:${var.number}', namespace: 'research' };
    new TpuService(stack, 'service', { ...shared, replicas, port: number });
    const job = new TpuJob(stack, 'job', {
      ...shared,
      command: ['run', ...TEXTS, `$${text}(${number})`],
      env: { ...Object.fromEntries(TEXTS.map((each, index) => [`V${index}`, each])), W: `${number}` },
      secrets: { X: { name: 'hugging-face' } },
      identity: TpuIdentity.fromEmail(stack, 'trainer', ACCOUNT),
      mounts: [
        { bucket: TpuBucket.fromName(stack, 'datasets', 'datasets'), mountPath: '/data', readOnly: true },
      ],
      maxRestarts: 2_000_000,
    });
    job.patch('JobSet', { metadata: { annotations: { note: TEXTS[0] } } });
    job.patchPod({ spec: { volumes: [{ name: 'scratch', emptyDir: {} }] } });
  };
  await write(program({}));
  await project.run('apply');
  const [job] = await plane.list(JOBSETS);
  const { command, env, image } = containerOf(job);
  expect(command.map(asExpanded)).toEqual(['run', ...TEXTS, '$$(A) $$ "{{(7)']);
  expect(env.map(({ value, valueFrom }) => valueFrom ?? asExpanded(value))).toEqual([
    ...TEXTS,
    '7',
    { secretKeyRef: { name: 'hugging-face', key: 'X' } },
  ]);
  expect([image, job.metadata.annotations.note, job.spec.failurePolicy.maxRestarts]).toEqual([
    'python:7',
    TEXTS[0],
    2_000_000,
  ]);
  expect(job.spec.replicatedJobs[0].template.spec.template.spec.volumes).toContainEqual({
    name: 'scratch',
    emptyDir: {},
  });
  const zones = ['us-east5-a'];
  expect(
    (await plane.list(CLASSES))[0].spec.priorities.map(({ reservations }) => reservations.specific),
  ).toEqual([
    [{ name: 'ours', project: 'owner', reservationBlock: { name: 'b' }, zones }],
    [{ name: 'mine', zones }],
  ]);

  // A job that was deleted by hand is not run again.
  await plane.call(
    'DELETE',
    `${JOBSETS.replace('/jobsets', '/namespaces/research/jobsets')}/${job.metadata.name}`,
  );
  await write(program({ replicas: 3, capacityOptions: [{ flexStart: {} }, { spot: true }] }));
  expect(await plannedActions(project)).toEqual([
    'helm_release.class: update',
    'helm_release.service: update',
  ]);
  await project.run('apply', 'plan');
  const [[deployment], [computeClass]] = [await plane.list(DEPLOYMENTS), await plane.list(CLASSES)];
  expect([deployment.spec.replicas, computeClass.spec.priorities[1].spot, await plane.list(JOBSETS)]).toEqual(
    [3, true, []],
  );
  await project.expectNoChange();

  logInWith('expired');
  expect(await project.fail('destroy')).toMatch(/cluster unreachable/i);
  expect(project.instances.filter(({ address }) => address.startsWith('helm_release'))).toHaveLength(4);
  logInWith(PLUGIN_TOKEN);

  await write(program());
  await project.run('apply');
  expect([await plane.list(DEPLOYMENTS), await plane.list(CLASSES), [...google.resources.keys()]]).toEqual([
    [],
    [],
    [],
  ]);
  expect(await plane.list('/api/v1/secrets')).toEqual([]);
});
