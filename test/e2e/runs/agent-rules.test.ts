import { join } from 'node:path';
import { ROOT } from '../../../scripts/support/root';
import { pytest } from '../../../scripts/support/tools';
import { useProjects } from '../support/project';

const world = useProjects();

test("the agent's own tests pass", async () => {
  const env = { PYTHONPATH: join(ROOT, 'src'), PYTHONDONTWRITEBYTECODE: '1' };
  const { stdout } = await world.sandbox.run(pytest(), ['-p', 'no:cacheprovider', join(ROOT, 'test/agent')], {
    env,
  });
  expect(stdout).toMatch(/= \d+ passed in/);
});
