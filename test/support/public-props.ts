/** Every public prop of every construct, read from the declarations, so that a new prop is tried without a new test. */
import { GcsBackend } from 'cdktf';
import {
  TpuBucket,
  TpuCluster,
  TpuComputeClass,
  TpuIdentity,
  TpuJob,
  TpuNetwork,
  TpuNodePool,
  TpuVm,
} from 'cdktf-google-tpu';
import { constructClasses, publicSurface } from '../../scripts/generators/public-surface';

const surface = publicSurface();
const exported = (name) => surface.find((each) => each.name === name);

export interface Prop {
  name: string;
  type: string;
  isRequired: boolean;
}

export function propsOf(name): Prop[] {
  const { members, parents } = exported(name)!;
  const own = members.map(({ signature }) => {
    const [, name, optional, type] = /^readonly (\w+)(\??): (.*)/s.exec(signature)!;
    return { name, type, isRequired: !optional };
  });
  return [...own, ...parents.flatMap(propsOf).filter(({ name }) => !own.some((each) => each.name === name))];
}

/** The interface of plain data that a type is, or is a list of. */
export function structOf(type) {
  const name = type.replace('[]', '');
  return exported(name)?.heading.startsWith('interface') && !/^I[A-Z]/.test(name) ? name : undefined;
}

/** The way to each prop that has no props of its own. */
export function leavesOf(name): Prop[][] {
  return propsOf(name).flatMap((prop) =>
    structOf(prop.type) ? leavesOf(structOf(prop.type)).map((rest) => [prop, ...rest]) : [[prop]],
  );
}

export const CONSTRUCTS = constructClasses().map(({ name }) => name);

const shape = { acceleratorType: 'v6e-4' };
export const existingCluster = (stack, name = 'ours') =>
  stack.node.tryFindChild(name) ?? TpuCluster.fromExisting(stack, name, { name });
export const computeClass = (stack, name = 'shared') =>
  new TpuComputeClass(stack, name, { ...shape, name, cluster: existingCluster(stack), deploy: false });

export const existingPool = (stack, name, hardware = shape) =>
  TpuNodePool.fromExisting(stack, name, {
    ...hardware,
    name,
    cluster: existingCluster(stack),
    sliceCount: 4,
  });

const runBucket = (stack) => TpuBucket.fromName(stack, 'runs', 'runs');
export const carrier = (stack, id) =>
  new TpuVm(stack, id, {
    ...shape,
    identity: TpuIdentity.fromEmail(stack, `${id}-account`, 'hosts@my-project.iam.gserviceaccount.com'),
  });

/** Gives every threshold of a TpuAlerts something to apply to, and deploys nothing. */
const addWatchedJob = (stack) =>
  stack.node.tryFindChild('watched') ??
  new TpuJob(stack, 'watched', {
    runOn: computeClass(stack, 'watched-class'),
    image: 'python',
    deploy: false,
  });

const LEAST_PROPS = {
  TpuNode: { acceleratorType: 'v3-8', tensorflowVersion: '2.12.0' },
  TpuVm: shape,
  TpuFleet: { ...shape, size: 2 },
  QueuedResource: shape,
  TpuSlice: shape,
  TpuNodePool: { ...shape, cluster: 'training' },
  TpuCluster: (stack) => ({
    network: TpuNetwork.fromExisting(stack, 'network'),
    identity: TpuIdentity.fromEmail(stack, 'nodes', 'nodes@my-project.iam.gserviceaccount.com'),
  }),
  TpuComputeClass: (stack) => ({ ...shape, cluster: existingCluster(stack) }),
  TpuJob: (stack) => ({ runOn: computeClass(stack), image: 'python' }),
  TpuService: (stack) => ({ runOn: computeClass(stack), image: 'python' }),
  VllmService: (stack) => ({ runOn: computeClass(stack), model: 'Qwen/Qwen3-32B', version: '0.32.0' }),
  TpuClaim: (stack) => ({ cluster: existingCluster(stack), sizeGb: 100 }),
  TpuFileSystem: (stack) => ({ network: TpuNetwork.fromExisting(stack, 'network'), sizeGb: 1024 }),
  TpuDisk: { snapshot: 'llama' },
  TpuQueues: (stack) => ({ cluster: existingCluster(stack), pools: [existingPool(stack, 'trillium')] }),
  TpuRun: (stack) => ({
    runOn: carrier(stack, `tpu${stack.node.children.length}`),
    bucket: runBucket(stack),
    command: ['true'],
  }),
  TpuKeeper: (stack) => {
    if (!stack.node.tryFindChild('backend')) new GcsBackend(stack, { bucket: 'state' });
    return {};
  },
  TpuNetwork: {},
  TpuIdentity: {},
  TpuBucket: {},
  TpuAlerts: (stack) => {
    addWatchedJob(stack);
    return { notify: { emails: ['team@example.com'] } };
  },
  TpuBudget: { maxChips: 8 },
  TpuReservation: { name: 'ours', chips: 8 },
  TpuApiProvider: { alias: 'second' },
};

export const leastProps = (name, stack) =>
  typeof LEAST_PROPS[name] === 'function' ? LEAST_PROPS[name](stack) : LEAST_PROPS[name];
