import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { App, LocalBackend, TerraformBackend, TerraformStack } from 'cdktf';
import { TpuEmulator } from 'cdktf-google-tpu/testing';
import { GoogleStandIn } from '../e2e/support/google-stand-in';
import { folderWith } from './folder';

/** A folder for the PATH, with this Node and with programs that run the given lines of shell. */
export function pathWith(scripts: Record<string, string>) {
  const folder = folderWith(
    Object.fromEntries(Object.entries(scripts).map(([name, line]) => [name, `#!/bin/sh\n${line}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  if (!scripts.node) symlinkSync(process.execPath, join(folder, 'node'));
  return folder;
}

/** It answers only `version`, and only when it is told not to call home. */
export const engine = (banner: string) =>
  `[ "$*" = version ] && [ "$CHECKPOINT_DISABLE" = 1 ] && echo '${banner}'`;

/** Synthesizes the stacks into a new project, which also holds their local states. Returns that folder. */
export function synthesize(build: (app: App) => unknown) {
  const folder = folderWith({});
  const app = new App({ outdir: join(folder, 'cdktf.out') });
  build(app);
  for (const stack of app.node.children.filter(TerraformStack.isStack)) {
    if (!stack.node.findAll().some(TerraformBackend.isBackend))
      new LocalBackend(stack, { path: join(folder, `${stack.node.id}.tfstate`) });
  }
  app.synth();
  return folder;
}

/** Gives each test a healthy project, and the variables that lead to it. */
export function useProject() {
  const world = {} as { emulator: TpuEmulator; google: GoogleStandIn; env: Record<string, string> };
  let PATH;
  beforeEach(async () => {
    world.emulator = await TpuEmulator.start({ stepMs: 0, pageSize: 2 });
    world.google = new GoogleStandIn().alreadyHas({ 'projects/my-project': {} });
    const at = await world.google.start();
    world.env = {
      PATH: (PATH ??= pathWith({ terraform: engine('Terraform v1.15.5') })),
      TPUAPI_ENDPOINT: world.emulator.endpoint,
      GOOGLE_COMPUTE_CUSTOM_ENDPOINT: at.computeCustomEndpoint,
      GOOGLE_CONTAINER_CUSTOM_ENDPOINT: at.containerCustomEndpoint,
      GOOGLE_IAM_CUSTOM_ENDPOINT: at.iamCustomEndpoint,
      GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: at.resourceManagerCustomEndpoint,
      GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT: at.serviceUsageCustomEndpoint,
      GOOGLE_STORAGE_CUSTOM_ENDPOINT: at.storageCustomEndpoint,
    };
  });
  afterEach(() => Promise.all([world.emulator.stop(), world.google.stop()]));
  return world;
}
