import { QueuedResource } from 'cdktf-google-tpu';
import { commandOn } from '../../support/command';
import { until } from './project';

export const [A, B, C] = ['us-east5-a', 'us-east1-d', 'europe-west4-a'];
export const race = (...zones) => [{ spot: true, zones, race: true }];

/** A program with one request, named `tpu`. */
export const hunting =
  (capacityOptions, props = {}) =>
  (stack) =>
    new QueuedResource(stack, 'tpu', {
      name: 'tpu',
      acceleratorType: 'v6e-16',
      capacityOptions,
      waitUntilActive: true,
      ...props,
    });

/** What a test of hunts asks of its world, whose project runs on the given engine. */
export function useHunts(world, engine) {
  beforeEach(() => void (world.project = world.another(engine)));
  const requests = () =>
    world.emulator.queuedResources.map(({ name, state }) => `${name.split('/')[3]} ${state.state}`).sort();
  return {
    /** Each as `ZONE STATE`, sorted. */
    requests,
    areQueued: (count) => () => requests().filter((each) => each.includes('WAITING')).length === count,
    deletedIn: () => [...new Set(world.project.calls('DELETE').map(({ url }) => url.split('/')[5]))].sort(),
    async grant(zone) {
      world.emulator.restoreCapacity({ zone });
      await until(() => requests().includes(`${zone} ACTIVE`));
    },
    emptyZones: (...zones) => zones.forEach((zone) => world.emulator.runOutOfCapacity({ zone })),
    /** Runs the command on the project's stack. */
    command: (name, ...flags) =>
      commandOn(world).run([name, world.project.cwd, ...flags], {
        env: { ...world.project.env, TERRAFORM_BINARY_NAME: engine },
      }),
  };
}
