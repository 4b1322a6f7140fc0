import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformOutput, TerraformStack } from 'cdktf';
import { ExposeType, TpuBucket, TpuCluster, TpuDisk, VllmService } from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** A 405B model on up to three slices of 64 chips, with its weights on Hyperdisk ML, behind an internal gateway. */
export class Serving extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-a' });

    const cluster = new TpuCluster(this, 'cluster');
    const weights = new TpuDisk(this, 'weights', { snapshot: 'llama-405b', throughputMibps: 10_000 });
    const llm = new VllmService(this, 'llm', {
      // The fourth slice is for the surge. The pool gives back the slices that no copy needs.
      runOn: cluster.addNodePool('trillium', { acceleratorType: 'v6e-64', autoscaling: { maxSlices: 4 } }),
      model: '/weights',
      modelSizeGb: 812,
      version: '0.32.0',
      args: ['--served-model-name=llama', '--max-model-len=8192'],
      volumes: [{ storage: weights, mountPath: '/weights' }],
      cache: new TpuBucket(this, 'compiled'),
      autoscaling: { maxReplicas: 3, metric: 'vllm:num_requests_waiting', target: 10 },
      rollout: { surge: 1, drainFor: '5m', waitUntilReady: '45m' },
      expose: { type: ExposeType.GATEWAY },
    });
    new TerraformOutput(this, 'address', { value: llm.address });
  }
}
