import { QueuedResource, TpuFleet, TpuVm } from 'cdktf-google-tpu';

/** The program behind fixtures/state-v1.json. Neither may change: they stand for what users have deployed. */
export function storedProgram(stack) {
  const node = {
    acceleratorType: 'v6e-4',
    description: 'kept',
    labels: { team: 'ml' },
    tags: ['tpu'],
    startupScript: 'echo "${HOME}"',
    networkConfig: { network: 'default', enableExternalIps: true },
    serviceAccount: { email: 'trainer@my-project.iam.gserviceaccount.com' },
    shieldedInstanceConfig: { enableSecureBoot: true },
  };
  new TpuVm(stack, 'vm', {
    ...node,
    dataDisks: [{ sourceDisk: 'data' }],
    bootDiskConfig: { diskSizeGb: 200 },
    deletionProtection: true,
  });
  new TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-1', size: 1, schedulingConfig: { spot: true } });
  new QueuedResource(stack, 'request', {
    nodeSpecs: [{ multisliceParams: { nodeCount: 2 }, node }],
    spot: true,
    queueingPolicy: { validUntilDuration: '6h' },
    waitUntilActive: true,
  });
}
