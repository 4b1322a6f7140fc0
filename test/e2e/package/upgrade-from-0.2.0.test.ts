import * as library from 'cdktf-google-tpu';
import { useGoogle } from '../support/google-project';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { PROGRAMS } from '../support/programs-of-0.2.0';
import { ENGINES } from '../support/project';
import { fixturePath, restore, synthesize } from '../support/recording';

const plane = useControlPlane();
const world = useGoogle();

describe.each(ENGINES)('under %s', (engine) => {
  test.each(Object.keys(PROGRAMS))('what 0.2.0 deployed for %s plans no change', async (name) => {
    const upgraded = { ...world, plane, project: world.another(engine) };
    world.google.controlPlane = plane;
    await restore(upgraded, PROGRAMS[name], fixturePath('0.2.0', name));
    await synthesize(upgraded, PROGRAMS[name], library);
    await upgraded.project.expectNoChange();
  });
});
