import { type Accelerator, TpuBucket, TpuCluster, TpuIdentity } from 'cdktf-google-tpu';
import { addClass, addJob, addPool, addService } from '../../../support/gke';
import { newStack } from '../../../support/stack';

/** A class, and on it and on a pool a bare job, a job with every prop and, for one host, a service. None holds a token. */
export function everyKindOfManifest(acceleratorType: Accelerator): any[] {
  const { hosts, generation } = acceleratorType;
  const stack = newStack();
  const identity = TpuIdentity.fromEmail(stack, 'trainer', 'trainer@my-project.iam.gserviceaccount.com');
  const cluster = TpuCluster.fromExisting(stack, 'cluster', { name: 'ours', identity });
  const reservationName = 'projects/owner/reservations/ours/reservationBlocks/b/reservationSubBlocks/s';
  const computeClass = addClass(cluster, {
    acceleratorType,
    placementPolicyName: hosts! > 1 ? 'our-policy' : undefined,
    maxPodsPerNode: 15,
    capacityOptions: [
      { reservationName },
      { spot: true, zones: ['us-east5-a', 'us-east5-b'] },
      ...(['v3', 'v4'].includes(generation!)
        ? []
        : [{ flexStart: { maxRunDuration: '2d' }, waitFor: hosts! > 1 ? '1h' : undefined }]),
      {},
    ],
  });
  const sliceCount = hosts! > 1 && generation !== 'v3' ? 2 : 1;
  const pool = addPool(cluster, { acceleratorType, reservationName, sliceCount });
  const bucket = TpuBucket.fromName(stack, 'datasets', 'datasets');
  const full = {
    command: ['python3', 'train.py'],
    args: ['--steps=7'],
    env: { JAX_PLATFORMS: 'tpu' },
    secrets: { HF_TOKEN: { name: 'hugging-face', key: 'token' } },
    identity,
    mounts: [
      { bucket, mountPath: '/data', readOnly: true, mountOptions: ['only-dir=c4'] },
      { bucket, mountPath: '/out' },
    ],
  };
  const workloads = [pool, computeClass].flatMap((runOn, index) => [
    addJob(runOn, {}, `bare${index}`),
    addJob(
      runOn,
      {
        ...full,
        sliceCount,
        maxRestarts: 7,
        queueName: 'queue',
        hostNetwork: index === 0,
        restartOnAnyFailure: index === 0,
      },
      `full${index}`,
    ),
    ...(hosts === 1
      ? [
          addService(
            runOn,
            index === 0 ? { ...full, port: 80, readinessPath: '/health' } : {},
            `service${index}`,
          ),
        ]
      : []),
  ]);
  return [computeClass, ...workloads].flatMap(({ manifests }) => manifests);
}
