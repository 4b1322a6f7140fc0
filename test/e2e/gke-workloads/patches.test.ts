/** Random patches, drawn from what the API server and JobSet publish, and half of them damaged. */
import { TpuCluster, TpuIdentity } from 'cdktf-google-tpu';
import fc from 'fast-check';
import schemas from '../../../src/gke/kubernetes/patches/schemas.json';
import { addClass, addJob, addService, objectOf } from '../../support/gke';
import { findings } from '../../support/stack';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { jobsOf } from '../support/kubernetes/jobset';
import {
  componentsOf,
  kueueDefinitions,
  leaderWorkerSetDefinition,
  publishedSchemas,
  readDefinition,
} from '../support/kubernetes/published-schemas';
import { DAMAGES, leavesOf, patchAt } from '../support/kubernetes/random-patches';

const SEED = Number(process.env.PATCH_SEED ?? 20261229);
const RUNS = Number(process.env.PATCHES ?? 800);
const plane = useControlPlane();
const JOBSETS = readDefinition();
beforeAll(() => plane.define(JOBSETS));

test("the library's schemas are the published ones", async () => {
  const published = Object.entries(schemas).filter(([name]) => !name.startsWith('ComputeClass'));
  expect(Object.fromEntries(published)).toEqual(
    await publishedSchemas(plane, [JOBSETS, leaderWorkerSetDefinition(), ...kueueDefinitions()]),
  );
});

/** The paths of what was sent and is not stored. A zero value is the same as none, and a quantity may be spelt anew. */
function dropped(sent, stored, path = ''): string[] {
  if (sent && typeof sent === 'object')
    return Object.keys(sent).flatMap((key) => dropped(sent[key], stored?.[key], `${path}.${key}`));
  return !sent || String(sent) === String(stored) ? [] : [path];
}

function synthesize(target, patch) {
  let object;
  const found = findings((stack) => {
    const identity = TpuIdentity.fromEmail(stack, 'nodes', 'nodes@my-project.iam.gserviceaccount.com');
    const runOn = addClass(TpuCluster.fromExisting(stack, 'cluster', { name: 'ours', identity }), {
      deploy: false,
    });
    const [kind, method] = target.split(' ');
    const workload = (kind === 'JobSet' ? addJob : addService)(runOn, { deploy: false, identity });
    if (method) workload.patchPod(patch);
    else workload.patch(kind, patch);
    object = objectOf(workload, kind);
  });
  const errors = found.filter((each) => !each.startsWith('warning'));
  return { errors, object };
}

test('every patch that synth accepts is stored with no field dropped', async () => {
  const components = await componentsOf(plane);
  const jobSet = JOBSETS.spec.versions[0].schema.openAPIV3Schema;
  const reference = (name) => ({ $ref: `io.k8s.api.${name}` });
  const targets = Object.entries({
    JobSet: jobSet,
    'JobSet pod': reference('core.v1.PodTemplateSpec'),
    Deployment: reference('apps.v1.Deployment'),
    'Deployment pod': reference('core.v1.PodTemplateSpec'),
    Service: reference('core.v1.Service'),
    ServiceAccount: reference('core.v1.ServiceAccount'),
  }).flatMap(([target, schema]) => leavesOf(schema, components).map((leaf) => ({ target, leaf })));
  const damages = [undefined, ...Object.keys(DAMAGES).flatMap((each) => [each, undefined])];
  const cases = fc.sample(
    fc.tuple(fc.noBias(fc.nat(targets.length - 1)), fc.constantFrom(...damages), fc.noBias(fc.nat())),
    { seed: SEED, numRuns: RUNS },
  );

  const faults: string[] = [];
  const counts = { stored: 0, refusedByServer: 0, damagedRefused: 0, validRefused: 0 };
  for (const [index, damage, choice] of cases) {
    const { target, leaf } = targets[index];
    const patch = patchAt(leaf, choice, damage);
    const title = `${target} ${JSON.stringify(patch)}`;
    const { errors, object } = synthesize(target, patch);
    if (errors.length > 0) {
      counts[damage ? 'damagedRefused' : 'validRefused']++;
      if (!damage && errors.some((each) => /^WRONG_TYPE|^UNKNOWN_FIELD.*no such field/.test(each)))
        faults.push(`${title} is refused: ${errors}`);
      continue;
    }
    let isStored = true;
    for (const each of object.kind === 'JobSet' ? [object, ...jobsOf(object).slice(0, 1)] : [object]) {
      const { status, body } = await plane.dryRun(each);
      isStored &&= status === 201;
      if (status === 201) faults.push(...dropped(each, body).map((path) => `${title} loses ${path}`));
      // The server may object to a random value, which fails a deploy aloud, but never to the object's form.
      else if (status !== 422 || /must be of type/.test(body.message))
        faults.push(`${title}: ${body.message}`);
    }
    counts[isStored ? 'stored' : 'refusedByServer']++;
  }
  if (process.env.PATCHES) console.log(counts, targets.length);
  expect(faults.slice(0, 40)).toEqual([]);
  expect(Math.min(counts.stored, counts.damagedRefused)).toBeGreaterThan(RUNS / 10);
});
