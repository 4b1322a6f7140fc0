import { DataGoogleContainerCluster } from '@cdktf/provider-google/lib/data-google-container-cluster';
import { TerraformVariable } from 'cdktf';
import { TpuNetwork, TpuNodePool } from 'cdktf-google-tpu';
import { plannedActions, useGoogle } from '../support/google-project';
import { USUAL_ENGINES } from '../support/project';

const CLUSTERS = 'projects/my-project/locations/us-east5/clusters';
const world = useGoogle({
  [`${CLUSTERS}/public`]: {},
  [`${CLUSTERS}/private`]: { networkConfig: { defaultEnablePrivateNodes: true } },
  'projects/my-project/global/networks/second': { autoCreateSubnetworks: true },
});

const pool =
  (props, id = 'pool') =>
  (stack) =>
    new TpuNodePool(stack, id, { cluster: `${CLUSTERS}/public`, acceleratorType: 'v6e-16', ...props });

test.each(USUAL_ENGINES)('%s replaces a pool that gets a new shape', async (engine) => {
  const { google, write } = world;
  const project = (world.project = world.another(engine));
  await write(pool({}));
  await project.run('apply');
  await write(pool({ acceleratorType: 'v6e-32', labels: { team: 'ml' } }));
  expect(await plannedActions(project)).toEqual(['container_node_pool.pool: delete then create']);
  await project.run('apply', 'plan');
  expect([...google.resources.values()]).toMatchObject([
    { nodeCount: 8, placementPolicy: { tpuTopology: '4x8' }, config: { resourceLabels: { team: 'ml' } } },
  ]);
});

test('renaming a TPU7x pool is refused before anything is destroyed, and works with a new id', async () => {
  const { project, google, write } = world;
  await write(pool({ acceleratorType: 'tpu7x-16', name: 'before' }));
  await project.run('apply');
  await write(pool({ acceleratorType: 'tpu7x-16', name: 'after' }));
  const refusal = await project.fail('apply');
  expect(google.changes).toEqual(['POST resourcePolicies', 'POST nodePools']);
  expect(refusal).toMatch(/app\/pool: name .*"after-2x2x2".*construct's id/);

  await write(pool({ acceleratorType: 'tpu7x-16', name: 'after' }, 'renamed'));
  await project.run('apply');
  expect([...google.resources.values()].map(({ name }) => name)).toEqual(['after-2x2x2', 'after']);
});

test('a pool with further networks is as private as its cluster, however the cluster is given', async () => {
  const { project, google, write } = world;
  await write((stack) => {
    const extraNetworks = [TpuNetwork.fromExisting(stack, 'second', { network: 'second' })];
    const network = TpuNetwork.fromExisting(stack, 'first', { extraNetworks });
    const found = new DataGoogleContainerCluster(stack, 'found', { name: 'private', location: 'us-east5' });
    for (const [name, props] of Object.entries({
      'by-path': { cluster: `${CLUSTERS}/private` },
      'by-name': { cluster: 'private', location: 'us-east5' },
      'by-construct': { cluster: found },
      'by-token': { cluster: found.id },
      public: {},
      chosen: { cluster: found, enablePrivateNodes: false },
    }))
      pool({ name, network, ...props }, name)(stack);
  });
  await project.run('apply');
  const privacy = google
    .all('nodePools')
    .map(([, each]) => [each.name, each.networkConfig.enablePrivateNodes]);
  expect(Object.fromEntries(privacy)).toEqual({
    'by-path': true,
    'by-name': true,
    'by-construct': true,
    'by-token': true,
    public: false,
    chosen: false,
  });
  await project.expectNoChange();
});

test.each(USUAL_ENGINES)(
  '%s refuses new labels that come from a variable, and still destroys the pool',
  async (engine) => {
    const { google, write } = world;
    const project = (world.project = world.another(engine));
    await write((stack) => {
      const variable = (name, value) => new TerraformVariable(stack, name, { default: value, type: 'any' });
      pool({
        labels: variable('labels', { run: 7 }).value,
        metadata: variable('metadata', { run: 7 }).value,
        bootDiskConfig: { diskSizeGb: variable('size', '200').numberValue },
      })(stack);
    });
    await project.run('apply');
    await project.expectNoChange();
    const edit = '-var=labels={run=8}';
    expect(await project.fail('apply', edit)).toMatch(
      /app\/pool: labels is {"run":8}.*allowNodeRecreation: true/,
    );
    await project.run('destroy', edit);
    expect([google.recreations, google.resources.size]).toEqual([[], 0]);
  },
);

test("an Aspect's labels reach a new pool, and leave the nodes of one that exists alone", async () => {
  const { project, google, write } = world;
  const add = (stack, name) =>
    new TpuNodePool(stack, name, { name, cluster: `${CLUSTERS}/public`, acceleratorType: 'v6e-4' });
  await write((stack) => add(stack, 'old'));
  await project.run('apply');
  await write((stack) => ['old', 'new'].forEach((name) => (add(stack, name).labels = { team: 'ml' })));
  await project.run('apply');
  await project.expectNoChange();
  expect(google.all('nodePools').map(([, { name, config }]) => [name, config.resourceLabels?.team])).toEqual([
    ['old', undefined],
    ['new', 'ml'],
  ]);
});
