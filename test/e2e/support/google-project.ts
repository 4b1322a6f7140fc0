import type { Provider } from '../../../scripts/support/tools';
import { GoogleStandIn } from './google-stand-in';
import { googleProvider, type Project, useProjects } from './project';

/** Gives each test of a file a project, and a stand-in for Google that already has the given resources. */
export function useGoogle(existing: Record<string, object> = {}, ...providers: Provider[]) {
  const world = useProjects(...providers) as ReturnType<typeof useProjects> & {
    google: GoogleStandIn;
    endpoints: object;
    write(build, provider?: object): Promise<void>;
  };
  beforeEach(async () => {
    world.google = new GoogleStandIn().alreadyHas(existing);
    world.endpoints = await world.google.start();
  });
  afterEach(() => world.google.stop());
  world.write = (build, { version = '7.33.0', ...props }: any = {}) =>
    world.project.writeBare((stack) => [
      googleProvider(stack, version, { ...world.endpoints, ...props }),
      build(stack),
    ]);
  return world;
}

/** A plan's actions as sorted lines, without the hashes in the addresses. */
export async function plannedActions(project: Project) {
  const { actions } = await project.plan();
  return Object.entries(actions)
    .map(([address, action]) => `${address.replace(/^google_|(-[\da-f]{8})?_[\dA-F]{8}$/g, '')}: ${action}`)
    .sort();
}
