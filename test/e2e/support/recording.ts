/** What a release left behind after a deploy: its state, and what Google and the cluster held. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as Library from 'cdktf-google-tpu';
import type { Shortage } from 'cdktf-google-tpu/testing';
import type { GoogleStandIn } from './google-stand-in';
import type { ControlPlane } from './kubernetes/control-plane';
import { writeJobSetChart } from './kubernetes/jobset';
import { googleProvider, type Project, until } from './project';

export interface RecordedProgram {
  build(library: typeof Library, stack): void;
  /** It needs the google provider and a control plane, and not the bundled provider. */
  readonly usesGoogle?: boolean;
  /** Where there is no capacity. */
  readonly shortages?: Shortage[];
  /** The deploy gets Ctrl-C once this many requests are queued. */
  readonly interruptsWithQueued?: number;
}

interface World {
  readonly project: Project;
  readonly google: GoogleStandIn;
  readonly endpoints: object;
  readonly plane: ControlPlane;
}

export const fixturePath = (release: string, name: string) =>
  join(__dirname, '../../fixtures/released', release, `${name}.json`);

const COLLECTIONS = {
  Namespace: '/api/v1/namespaces',
  CustomResourceDefinition: '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
  Secret: '/api/v1/secrets',
  ServiceAccount: '/api/v1/serviceaccounts',
  Service: '/api/v1/services',
  Deployment: '/apis/apps/v1/deployments',
  ComputeClass: '/apis/cloud.google.com/v1/computeclasses',
  JobSet: '/apis/jobset.x-k8s.io/v1alpha2/jobsets',
};

/** Every object of the kinds that the library installs, without what the API server stamps on it. */
async function objectsIn(plane: ControlPlane) {
  const lists = Object.entries(COLLECTIONS).map(async ([kind, path]) => {
    const { apiVersion, items = [] } = (await plane.call('GET', path)).body;
    return items.map(({ status, metadata: { name, namespace, labels, annotations }, ...rest }) => ({
      ...rest,
      apiVersion,
      kind,
      metadata: { name, namespace, labels, annotations },
    }));
  });
  return (await Promise.all(lists)).flat();
}

const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`;
const tpusIn = ({ emulator }: Project) => [
  ...emulator.queuedResources,
  ...emulator.nodes.filter(({ queuedResource }) => !queuedResource),
];
const stateOf = ({ state }: any) => state.state ?? state;
const addressOf = ({ endpoint, certificate }: ControlPlane) => [endpoint, btoa(certificate)];

export async function synthesize({ project, endpoints }: World, program: RecordedProgram, library) {
  if (program.usesGoogle) {
    mkdirSync(join(project.cwd, 'jobset'), { recursive: true });
    writeJobSetChart(join(project.cwd, 'jobset'));
  }
  const { endpoint } = project.emulator;
  await project.writeBare((stack) => {
    if (program.usesGoogle) googleProvider(stack, '7.33.0', endpoints);
    else
      new library.TpuApiProvider(stack, 'provider', { project: 'my-project', zone: 'us-east5-a', endpoint });
    program.build(library, stack);
  });
}

export async function record(world: World, program: RecordedProgram, library) {
  const { project, google, plane } = world;
  const { shortages = [], interruptsWithQueued: queued } = program;
  const before = new Set((await objectsIn(plane)).map(keyOf));
  shortages.forEach((shortage) => project.emulator.runOutOfCapacity(shortage));
  await synthesize(world, program, library);
  if (queued === undefined) await project.run('apply');
  else {
    const { child, finished } = project.start('apply');
    await until(() => tpusIn(project).filter((tpu) => /WAITING/.test(stateOf(tpu))).length === queued);
    // The provider's next polls show it the requests.
    const polls = project.calls('GET').length;
    await until(() => project.calls('GET').length > polls + 3 * queued);
    child.kill('SIGINT');
    await finished;
  }
  const tpus = tpusIn(project).map((tpu) => {
    const [, collection, id] = /^(.*)\/([^/]+)$/.exec(tpu.name)!;
    const { url, body } = project
      .calls('POST')
      .findLast((call) => call.url.includes(`${collection}?`) && call.url.match(/Id=([^&]+)/)![1] === id)!;
    return { name: tpu.name, createTime: tpu.createTime, state: stateOf(tpu), url, body };
  });
  return {
    state: project.state,
    tpus,
    resources: Object.fromEntries([...google.all('services'), ...google.resources]),
    controlPlane: addressOf(plane),
    objects: (await objectsIn(plane)).filter((object) => !before.has(keyOf(object))),
  };
}

/** Only what this run's servers choose for themselves is changed: creation times, and the control plane's address. */
export async function restore(world: World, program: RecordedProgram, path: string) {
  const { project, google, plane } = world;
  let text = readFileSync(path, 'utf8');
  const { tpus, controlPlane, objects } = JSON.parse(text);
  program.shortages?.forEach((shortage) => project.emulator.runOutOfCapacity(shortage));
  for (const { name, createTime, state, url, body } of tpus) {
    const headers = { authorization: 'Bearer release' };
    await fetch(project.emulator.endpoint + url, { method: 'POST', headers, body: JSON.stringify(body) });
    const restored = () => tpusIn(project).find((tpu) => tpu.name === name)!;
    await until(() => stateOf(restored()) === state);
    text = text.replaceAll(createTime, restored().createTime);
  }
  addressOf(plane).forEach((part, index) => (text = text.replaceAll(controlPlane[index], part)));
  const present = new Set((await objectsIn(plane)).map(keyOf));
  // Kubernetes makes each namespace's default account by itself.
  for (const object of objects.filter(
    (each) => !present.has(keyOf(each)) && each.metadata.name !== 'default',
  ))
    await (object.kind === 'CustomResourceDefinition' ? plane.define(object) : plane.create(object));
  const { state, resources } = JSON.parse(text);
  google.restore(resources);
  writeFileSync(project.statePath, JSON.stringify(state));
}
