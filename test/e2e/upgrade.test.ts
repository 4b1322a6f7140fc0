import { appendFileSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useProjects } from './support/project';
import { storedProgram } from './support/stored-program';

const world = useProjects();
const fixture = (name) => join(__dirname, '../fixtures', name);

test('state of schema version 1 loads and plans no change, and that of a later version is refused', async () => {
  const { project, emulator } = world;
  await project.write(storedProgram);
  await project.run('apply');
  const stored = JSON.parse(readFileSync(fixture('state-v1.json'), 'utf8'));
  const instances = stored.resources.flatMap((resource) => resource.instances);
  for (const { attributes } of instances) {
    attributes.create_time = [...emulator.queuedResources, ...emulator.nodes].find(
      ({ name }) => name === attributes.id,
    )!.createTime;
  }
  expect(instances.map((each) => each.schema_version)).toEqual([1, 1, 1]);
  writeFileSync(project.statePath, JSON.stringify(stored));
  await project.expectNoChange();

  instances[0].schema_version = 2;
  writeFileSync(project.statePath, JSON.stringify(stored));
  expect(await project.fail('plan')).toContain('newer provider version');
});

test('a stored lock file stays valid, whatever the provider bundle has become', async () => {
  const { project } = world;
  await project.write(storedProgram);
  rmSync(join(project.cwd, '.terraform'), { recursive: true });
  copyFileSync(fixture('terraform.lock.hcl'), join(project.cwd, '.terraform.lock.hcl'));
  appendFileSync(join(project.cwd, 'terraform.d/cdktf-google-tpu/provider.cjs'), '\n// a later release\n');
  await project.run('init', '-lockfile=readonly');
  expect(Object.values((await project.plan()).actions)).toEqual(['create', 'create', 'create']);
});
