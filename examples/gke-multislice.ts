import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformOutput, TerraformStack } from 'cdktf';
import { TpuNodePool } from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** Two Spot slices in an existing cluster, each of which scales from zero. */
export class GkeMultislice extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-b' });

    const pool = new TpuNodePool(this, 'trillium', {
      cluster: 'training',
      location: 'us-east5',
      acceleratorType: 'v6e-16',
      autoscaling: { minSlices: 0, maxSlices: 2 },
      spot: true,
    });
    const { nodeSelector, tolerations, chipsPerPod } = pool;
    new TerraformOutput(this, 'pod', { value: { nodeSelector, tolerations, chipsPerPod } });
  }
}
