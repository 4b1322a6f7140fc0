/**
 * Deploys the programs of programs-of-RELEASE.ts with that release's own build, and stores what they leave behind:
 *
 *     npm run build && npx tsx test/e2e/support/record-release.ts RELEASE FOLDER_OF_ITS_BUILD
 */
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { TpuEmulator } from 'cdktf-google-tpu/testing';
import { Sandbox } from '../../../scripts/support/sandbox';
import { GoogleStandIn } from './google-stand-in';
import { ControlPlane } from './kubernetes/control-plane';
import { Project } from './project';
import { fixturePath, record, type RecordedProgram } from './recording';

async function recordRelease(release: string, build: string) {
  const load = createRequire(__filename);
  const programs: Record<string, RecordedProgram> = load(`./programs-of-${release}`).PROGRAMS;
  const [sandbox, plane] = [await Sandbox.open(), new ControlPlane()];
  try {
    await plane.start();
    for (const [name, program] of Object.entries(programs)) {
      const [emulator, google] = [await TpuEmulator.start(), new GoogleStandIn()];
      google.controlPlane = plane;
      const world = {
        project: new Project(sandbox, emulator),
        google,
        endpoints: await google.start(),
        plane,
      };
      const fixture = await record(world, program, load(resolve(build))).finally(() => {
        google.stop();
        return emulator.stop();
      });
      const path = fixturePath(release, name);
      mkdirSync(dirname(path), { recursive: true });
      // A fixture that exists stands for what users have, so it is never written again.
      writeFileSync(path, `${JSON.stringify(fixture)}\n`, { flag: 'wx' });
    }
  } finally {
    await plane.stop();
    sandbox.close();
  }
}

void recordRelease(process.argv[2], process.argv[3]);
