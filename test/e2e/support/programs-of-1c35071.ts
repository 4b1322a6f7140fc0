/**
 * The programs behind fixtures/released/1c35071. Neither they nor the fixtures may change: they stand for what users
 * have deployed. Each takes the library as an argument, because record-release.ts runs it on the release's own build.
 */
import type { RecordedProgram } from './recording';

const ZONES = ['us-east5-a', 'us-east1-d', 'europe-west4-a'];

export const PROGRAMS: Record<string, RecordedProgram> = {
  'capacity-options': {
    shortages: [{ zone: 'us-east5-a' }, { zone: 'us-east5-b' }],
    build({ QueuedResource, TpuFleet, TpuNetwork, TpuVm }, stack) {
      const network = TpuNetwork.fromExisting(stack, 'east1', { network: 'east', region: 'us-east1' });
      const node = { acceleratorType: 'v6e-4', labels: { team: 'ml' }, startupScript: 'echo "${HOME}"' };
      new QueuedResource(stack, 'raced', {
        ...node,
        acceleratorType: 'v6e-16',
        sliceCount: 2,
        capacityOptions: [{ reservationName: 'research' }, { spot: true, zones: ZONES, race: true }],
        waitUntilActive: true,
        deletionProtection: true,
      });
      new QueuedResource(stack, 'flex', {
        ...node,
        capacityOptions: [{ flexStart: { maxRunDuration: '2d' }, zones: ['us-east1-d'], network }],
        waitUntilActive: true,
        runOnce: true,
      });
      new QueuedResource(stack, 'queued', {
        ...node,
        capacityOptions: [{ spot: true, waitFor: '1s' }, { zones: ['us-east5-b'] }],
      });
      new TpuVm(stack, 'vm', {
        ...node,
        capacityOptions: [{}, { spot: true, zones: ['us-east1-d'], network }],
        deletionProtection: true,
      });
      new TpuFleet(stack, 'fleet', { ...node, size: 2, capacityOptions: [{ zones: ZONES }] });
    },
  },

  'hunt-in-flight': {
    shortages: [{}],
    interruptsWithQueued: 4,
    build({ QueuedResource }, stack) {
      const request = { acceleratorType: 'v6e-16', waitUntilActive: true };
      new QueuedResource(stack, 'race', {
        ...request,
        name: 'race',
        capacityOptions: [{ spot: true, zones: ZONES, race: true }],
      });
      new QueuedResource(stack, 'ordered', {
        ...request,
        name: 'ordered',
        capacityOptions: [{ zones: ZONES, waitFor: '1h' }],
      });
    },
  },

  gke: {
    usesGoogle: true,
    build({ TpuBucket, TpuCluster, TpuComputeClass, TpuJob, TpuService }, stack) {
      const image = 'us-docker.pkg.dev/my-project/images/maxtext:1';
      const cluster = new TpuCluster(stack, 'cluster', { jobSet: { chart: './jobset', version: '0.0.1' } });
      const pool = cluster.addNodePool('pool', { acceleratorType: 'v6e-16', sliceCount: 2, spot: true });
      const computeClass = new TpuComputeClass(stack, 'class', {
        cluster,
        acceleratorType: 'v6e-8',
        capacityOptions: [{ spot: true }, { flexStart: { maxRunDuration: '2d' } }, {}],
      });
      const bucket = new TpuBucket(stack, 'checkpoints');
      new TpuJob(stack, 'train', {
        runOn: pool,
        image,
        sliceCount: 2,
        command: ['python3', 'train.py', '--out=${HOME}'],
        env: { JAX_PLATFORMS: 'tpu' },
        secrets: { HF_TOKEN: { name: 'hugging-face' } },
        mounts: [{ bucket, mountPath: '/checkpoints', mountOptions: ['file-cache:max-size-mb:8192'] }],
        maxRestarts: 7,
      }).patchPod({ spec: { terminationGracePeriodSeconds: 300 } });
      new TpuJob(stack, 'queued', { runOn: computeClass, image, queueName: 'research' });
      new TpuService(stack, 'serve', {
        runOn: computeClass,
        image,
        port: 8000,
        readinessPath: '/health',
        mounts: [{ bucket, mountPath: '/weights', readOnly: true }],
      });
      new TpuService(stack, 'scaled', { runOn: computeClass, image, replicas: 2 });
    },
  },
};
