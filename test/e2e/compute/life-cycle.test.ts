import { TerraformOutput } from 'cdktf';
import { StartupScript, TpuNetwork, TpuSlice } from 'cdktf-google-tpu';
import { plannedActions, useGoogle } from '../support/google-project';

const IMAGES = 'projects/my-project/global/images';
const world = useGoogle({
  [`${IMAGES}/build-41`]: { family: 'trainer' },
  [`${IMAGES}/build-42`]: { family: 'server' },
});

const slice = (props) => (stack) => new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-16', ...props });

test('a single host stays when its image family gets a newer image, however the family is given', async () => {
  const { project, google, write } = world;
  await write((stack) => {
    const images = [undefined, `${IMAGES}/family/trainer`, 'trainer', '${lower("my-project/TRAINER")}'];
    images.forEach((sourceImage, index) => {
      new TpuSlice(stack, `host${index}`, { acceleratorType: 'v6e-4', bootDiskConfig: { sourceImage } });
    });
  });
  await project.run('apply');
  google.alreadyHas({ [`${IMAGES}/build-43`]: { family: 'trainer' } });
  await project.expectNoChange();
});

test('a new image family is refused on a single host, until the host is replaced', async () => {
  const { project, google, write } = world;
  const host = (family, name?) =>
    slice({ name, acceleratorType: 'v6e-4', bootDiskConfig: { sourceImage: `\${lower("${family}")}` } });
  await write(host('family/trainer'));
  await project.run('apply');
  await write(host('family/server'));
  expect(await project.fail('plan')).toMatch(
    /app\/slice: bootDiskConfig.sourceImage is "family\/server".*build-41.*name/,
  );
  await write(host('family/server', 'renamed'));
  await project.run('apply');
  expect(google.all('disks').map(([, { sourceImage }]) => sourceImage)).toEqual([
    expect.stringMatching(/build-42$/),
  ]);
});

test('a renamed slice of several hosts is replaced together with its policy', async () => {
  const { project, google, write } = world;
  await write(slice({ name: 'before' }));
  await project.run('apply');
  await write(slice({ name: 'after' }));
  await project.run('apply');
  expect([...google.resources.values()].map(({ name }) => name).sort()).toEqual([
    'after',
    'after',
    'after-4x4',
  ]);
});

test('an update of what a slice watches does not replace it', async () => {
  const { project, write } = world;
  const slices = (isProtected) => (stack) => {
    const { template, policy } = slice({})(stack);
    const host = new TpuSlice(stack, 'host', { acceleratorType: 'v6e-4' });
    if (!isProtected) return;
    policy!.addOverride('deletion_policy', 'PREVENT');
    template!.addOverride('labels', { 'goog-terraform-provisioned': 'true' });
    (host.node.findChild('NeedsRestart') as any).addOverride('input', 'a note');
  };
  await write(slices(false));
  await project.run('apply');
  await write(slices(true));
  expect(await plannedActions(project)).toEqual([
    'compute_instance_template.slice_Template: update',
    'compute_resource_policy.slice_Policy: update',
    'terraform_data.host_NeedsRestart: update',
  ]);
});

test('a slice lists its hosts, and keeps them when its script is edited unless it is told otherwise', async () => {
  const { project, write } = world;
  const deploy = (command, replaceOnScriptChange?) =>
    write((stack) => {
      const startupScript = StartupScript.compose([StartupScript.pipInstall(['jax[tpu]']), command]);
      const { hostNames } = slice({ name: 'run', startupScript, replaceOnScriptChange })(stack);
      new TerraformOutput(stack, 'hosts', { value: hostNames });
    });
  await deploy('echo one');
  await project.run('apply');
  expect(project.output('hosts')).toEqual(Array(4).fill(expect.stringMatching(/^run-\w{4}$/)));
  expect(await project.run('plan')).not.toContain('Warning');

  await deploy('echo two');
  expect(await project.run('plan', '-detailed-exitcode')).toContain('the slice keeps the startup script');
  await deploy('echo one', true);
  await project.run('apply');
  await deploy('echo two', true);
  expect(await plannedActions(project)).toContain('compute_instance_group_manager.slice: delete then create');
  await project.run('apply', 'plan');
  await project.expectNoChange();
});

test('an abandoned slice leaves the state and keeps running', async () => {
  const { project, google, write } = world;
  await write(slice({}));
  await project.run('apply');
  const before = structuredClone([...google.resources]);
  await write((stack) => slice({})(stack).abandon());
  await project.run('apply');
  await write(() => undefined);
  await project.run('destroy');
  expect([[...google.resources], project.instances]).toEqual([before, []]);
});

test('importFrom adopts a host and a group that another state made, and replaces nothing', async () => {
  const { google, write } = world;
  const slices = (isImported) => (stack) => {
    const network = TpuNetwork.fromExisting(stack, 'network');
    const all = ['v6e-4', 'v6e-16'].map(
      (type) => new TpuSlice(stack, type, { name: type, acceleratorType: type, zone: 'us-east5-b', network }),
    );
    if (isImported) all.forEach((each) => each.importFrom());
    new TerraformOutput(stack, 'places', { value: [all[0].workerIps, all[1].zone] });
  };
  const ids = () => [...google.resources.values()].map(({ id }) => id);
  await write(slices(false));
  await world.project.run('apply');
  const before = ids();

  const project = (world.project = world.another());
  await write(slices(true));
  expect(await project.run('apply')).toMatch(/4 imported.* 0 destroyed/);
  expect(ids()).toEqual(before);
  expect(project.output('places')).toEqual([[expect.stringMatching(/^10\./)], 'us-east5-b']);
  await write(slices(false));
  await project.expectNoChange();
  await project.run('destroy');
  expect(ids()).toEqual([]);
});
