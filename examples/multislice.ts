import { TerraformOutput, TerraformStack } from 'cdktf';
import { QueuedResource, TpuApiProvider } from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** Four Spot slices of 16 Trillium chips that train as one. */
export class Multislice extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new TpuApiProvider(this, 'tpu', { project: 'my-project', zone: 'us-east5-a' });

    const training = new QueuedResource(this, 'training', {
      nodeSpecs: [
        {
          multisliceParams: { nodeCount: 4, nodeIdPrefix: 'slice' },
          node: { acceleratorType: 'v6e-16', startupScript: 'echo "${HOSTNAME} is up"' },
        },
      ],
      spot: true,
      queueingPolicy: { validUntilDuration: '6h' },
      waitUntilActive: true,
    });
    new TerraformOutput(this, 'workers', { value: training.workerIps });
  }
}
