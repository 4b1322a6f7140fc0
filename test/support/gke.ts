import { Accelerator, TpuCluster, TpuComputeClass, TpuJob, TpuRoute, TpuService } from 'cdktf-google-tpu';
import { newStack } from './stack';

export const IMAGE = 'us-docker.pkg.dev/my-project/images/maxtext:1';

export const newCluster = (props = {}, stack = newStack()) => new TpuCluster(stack, 'cluster', props);

export const addPool = (cluster, props = {}, id = 'pool') =>
  cluster.addNodePool(id, { acceleratorType: 'v6e-16', ...props });

export const addClass = (cluster, props = {}, id = 'class') =>
  new TpuComputeClass(cluster.node.scope, id, { cluster, acceleratorType: 'v6e-8', ...props });

const stackOf = (nodes) => nodes.node.scopes[1];
export const addJob = (runOn, props = {}, id = 'job') =>
  new TpuJob(stackOf(runOn), id, { runOn, image: IMAGE, ...props });
export const addService = (runOn, props = {}, id = 'service') =>
  new TpuService(stackOf(runOn), id, { runOn, image: IMAGE, ...props });

export const objectOf = (construct, kind): any => construct.manifests.find((each) => each.kind === kind);
export const jobSpecOf = (job) => objectOf(job, 'JobSet').spec.replicatedJobs[0].template.spec;
export const podOf = (job) => jobSpecOf(job).template;

/** Every listed shape that GKE offers, and the eight-chip slices that it also makes of two hosts. */
export const GKE_SHAPES = [
  ...Accelerator.all().filter(({ routes }) => routes.includes(TpuRoute.GKE)),
  ...['ct5lp-hightpu-4t', 'ct6e-standard-4t'].map((machineType) =>
    Accelerator.fromMachineType(machineType, '2x4'),
  ),
];

/** A patch of the pod's own container. */
export const inMain = (fields) => ({ spec: { containers: [{ name: 'main', ...fields }] } });
