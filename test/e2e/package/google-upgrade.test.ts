import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from 'cdktf-google-tpu';
import { plannedActions, useGoogle } from '../support/google-project';
import { USUAL_ENGINES, until } from '../support/project';
import { EXISTING, RELEASED } from '../support/released-programs';

const world = useGoogle(EXISTING);

/** Puts back what a release deployed, and synthesizes its program with today's code. `edits` are props, by id. */
async function upgrade(name, edits = {}) {
  const { project, google, emulator, write } = world;
  const fixture = JSON.parse(readFileSync(join(__dirname, `../../fixtures/released/${name}.json`), 'utf8'));
  writeFileSync(project.statePath, JSON.stringify(fixture.state));
  google.restore(fixture.resources);
  for (const { url, body } of fixture.tpuApiCreates)
    await fetch(emulator.endpoint + url, {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { authorization: 'Bearer test' },
    });
  await until(() => emulator.nodes.every(({ state }) => state === 'READY'));

  const edited = (Tpu) =>
    class extends Tpu {
      constructor(scope, id, props) {
        super(scope, id, { ...props, ...edits[id] });
      }
    };
  const today: any = {
    ...library,
    TpuSlice: edited(library.TpuSlice),
    TpuNodePool: edited(library.TpuNodePool),
  };
  const { googleVersion: version, build } = RELEASED[name];
  const tpuCustomEndpoint = fixture.tpuApiCreates.length > 0 ? `${emulator.endpoint}/v1/` : undefined;
  await write((stack) => build(today, stack), { version, tpuCustomEndpoint });
}

// The release did not give the account of GKE's nodes its two roles, nor enable the API that streams images, nor let
// an account read a bucket's settings.
const NODE_ROLES = Array(2).fill('project_iam_member.trainer_ProjectRole: create');
const BUCKET_ROLE = 'storage_bucket_iam_member.trainer_BucketGet: create';
const STREAMING_API = 'project_service.TpuApis_containerfilesystem: create';

test.each([
  ['many-props', 'terraform', [...NODE_ROLES, STREAMING_API, BUCKET_ROLE, BUCKET_ROLE]],
  ['many-props', 'tofu', [...NODE_ROLES, STREAMING_API, BUCKET_ROLE, BUCKET_ROLE]],
  ['provider-6', 'terraform', []],
])('what the release deployed for %s plans under %s only what was missing', async (name, engine, missing) => {
  world.project = world.another(engine);
  await upgrade(name);
  expect(await plannedActions(world.project)).toEqual(missing);
});

test("today's startup steps replace nothing that the release deployed, and a single host gets them for its next boot", async () => {
  await upgrade('startup-steps');
  expect(await plannedActions(world.project)).toEqual([
    'compute_instance.v6e-4: update',
    ...NODE_ROLES,
    BUCKET_ROLE,
    'terraform_data.v6e-16-replaced_Script: create',
  ]);
  await world.project.run('apply', 'plan');
  expect(await world.project.run('plan', '-detailed-exitcode')).not.toContain('Warning');
});

test('a new shape or image family for what the release deployed is refused, with a remedy that works', async () => {
  const edits = (name?) => ({
    'pool-host': { acceleratorType: 'v6e-4', name: name?.('a') },
    'pool-hosts': { acceleratorType: 'v6e-32', name: name?.('b') },
    'image-family': { bootDiskConfig: { sourceImage: 'family/server' }, name: name?.('c') },
  });
  await upgrade('many-props', edits());
  expect((await world.project.fail('plan')).match(/app\/[\w-]+: \S+ is "\S+"/g)!.sort()).toEqual([
    'app/image-family: bootDiskConfig.sourceImage is "family/server"',
    'app/pool-host: machineType is "ct6e-standard-4t"',
    'app/pool-hosts: topology is "4x8"',
  ]);
  await upgrade(
    'many-props',
    edits((suffix) => `renamed-${suffix}`),
  );
  expect(await plannedActions(world.project)).toEqual([
    'compute_instance.image-family: delete then create',
    'container_node_pool.pool-host: delete then create',
    'container_node_pool.pool-hosts: delete then create',
    ...NODE_ROLES,
    STREAMING_API,
    BUCKET_ROLE,
    BUCKET_ROLE,
  ]);
});

test("on a Shared VPC an upgrade adds the grants that were missing, and not even a destroy revokes anyone else's", async () => {
  const { project, google } = world;
  await upgrade('shared-vpc');
  const before = structuredClone(google.get('projects/host/iam/policy'));
  expect(await plannedActions(project)).toEqual([
    'compute_subnetwork_iam_member.shared_GkeUsesSubnet: create',
    'compute_subnetwork_iam_member.shared_GroupsUseSubnet: create',
    'project_iam_member.shared_GkeUsesHost: create',
    'project_iam_member.shared_ServiceAgent: forget',
  ]);
  await project.run('apply', 'plan');
  await project.expectNoChange();
  await project.run('destroy');
  expect([...google.resources].filter(([path]) => !path.includes('/services/'))).toEqual([
    ['projects/host/iam/policy', before],
  ]);
});

test.each(USUAL_ENGINES)(
  'under %s, the refusal of such a new shape does not stop a destroy',
  async (engine) => {
    const project = (world.project = world.another(engine));
    await upgrade('provider-6', { pool: { acceleratorType: 'v6e-32' } });
    expect(await project.fail('plan')).toContain('topology is "4x8"');
    await project.run('destroy');
    expect(project.instances).toEqual([]);
  },
);
