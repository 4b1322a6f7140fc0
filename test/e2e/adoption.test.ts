import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { QueuedResource, TpuVm } from 'cdktf-google-tpu';
import { googleProviderBinary, PLATFORM } from '../../scripts/support/tools';
import { gcloudOn } from './support/gcloud';
import { PARENT, useProjects } from './support/project';

const world = useProjects();
const gcloud = gcloudOn(world);

const FLAGS = '--accelerator-type=v6e-8 --description=manual --labels=team=ml --async';
const described = {
  acceleratorType: 'v6e-8',
  networkConfig: { enableExternalIps: true },
  description: 'manual',
};

// google-beta's binary cannot be had. Terraform wants one under the old address, but asks it only for a schema.
beforeAll(() => {
  const { version, path } = googleProviderBinary('google6');
  const folder = join(
    world.sandbox.home,
    '.terraform.d/plugins/registry.terraform.io/hashicorp/google-beta',
    version,
    PLATFORM,
  );
  mkdirSync(folder, { recursive: true });
  symlinkSync(path, join(folder, 'terraform-provider-google-beta'));
});

const ADOPTED = [
  {
    type: 'tpuapi_node',
    betaType: 'google_tpu_v2_vm',
    path: `${PARENT}/nodes/old`,
    create: `tpu-vm create old --version=v2-alpha-tpuv6e --spot ${FLAGS}`,
    add: (stack, own = {}) =>
      new TpuVm(stack, 'tpu', {
        name: 'old',
        ...described,
        labels: { team: 'ml' },
        schedulingConfig: { spot: true },
        ...own,
      }),
  },
  {
    type: 'tpuapi_queued_resource',
    betaType: 'google_tpu_v2_queued_resource',
    path: `${PARENT}/queuedResources/old`,
    create: `queued-resources create old --runtime-version=v2-alpha-tpuv6e --spot --node-count=2 --valid-until-duration=6h ${FLAGS}`,
    add: (stack, own = {}) =>
      new QueuedResource(stack, 'tpu', {
        name: 'old',
        spot: true,
        queueingPolicy: { validUntilDuration: '360m' },
        nodeSpecs: [
          {
            multisliceParams: { nodeCount: 2, nodeIdPrefix: 'old' },
            node: { ...described, labels: { team: 'ml' }, ...own },
          },
        ],
      }),
  },
];

describe.each(ADOPTED)('a $type', ({ type, betaType, path, create, add }) => {
  async function expectKept() {
    const { project } = world;
    expect(Object.values((await project.plan()).actions).filter((action) => action !== 'update')).toEqual([]);
    await project.run('apply');
    await project.expectNoChange();
    expect(['POST', 'PATCH', 'DELETE'].map((method) => project.calls(method).length)).toEqual([1, 0, 0]);
    expect(project.instances).toMatchObject([{ address: `${type}.tpu`, attributes: { id: path } }]);
    await project.expectDestroyToNothing();
  }

  test('that gcloud made is imported without being replaced, unless the code asks for something else', async () => {
    const { project } = world;
    await gcloud.run(create);
    await project.write((stack) => add(stack, { networkConfig: undefined }).importFrom('old'));
    const { actions, text } = await project.plan();
    expect(actions).toEqual({ [`${type}.tpu`]: 'delete then create' });
    expect(text).toContain('enableExternalIps: the code says nothing, Google has true');

    await project.write((stack) => add(stack).importFrom('nothing'));
    expect(await project.fail('plan')).toContain('Cannot import non-existent remote object');
    await project.write((stack) => add(stack).importFrom(path));
    await expectKept();
  });

  test("takes over google-beta's state without being recreated", async () => {
    const { project } = world;
    await gcloud.run(create);
    const recorded = JSON.parse(readFileSync(join(__dirname, '../fixtures/google-beta-state.json'), 'utf8'));
    writeFileSync(
      project.statePath,
      JSON.stringify({ ...recorded, resources: recorded.resources.filter((each) => each.type === betaType) }),
    );

    await project.write((stack) => add(stack).moveFromId(`${betaType}.tpu`));
    await expectKept();
  });
});

test('a construct that moves within the stack keeps its TPU', async () => {
  const { project } = world;
  await project.write((stack) => new TpuVm(stack, 'before', { name: 'vm', ...described }));
  await project.run('apply');
  await project.write((stack) =>
    new TpuVm(stack, 'after', { name: 'vm', ...described }).moveFromId('tpuapi_node.before'),
  );
  expect((await project.plan()).actions).toEqual({});
});
