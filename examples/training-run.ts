import { join } from 'node:path';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import {
  QueuedResource,
  TpuApiProvider,
  TpuApis,
  TpuBucket,
  TpuNetwork,
  TpuOutputs,
  TpuRun,
} from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** A JAX job on Spot TPUs that resumes after each preemption. With `keep`, its TPU goes when it is done. */
export class TrainingRun extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-a' });
    new TpuApiProvider(this, 'tpu-api');
    TpuApis.enable(this);

    const tpu = new QueuedResource(this, 'tpu', {
      acceleratorType: 'v6e-16',
      network: new TpuNetwork(this, 'network'),
      capacityOptions: [{ spot: true, zones: ['us-east5-a', 'us-east5-b'], race: true }],
    });
    const run = new TpuRun(this, 'train', {
      runOn: tpu,
      bucket: new TpuBucket(this, 'bucket'),
      code: join(__dirname, 'training-run'),
      python: '3.11',
      requirements: 'requirements.txt',
      command: ['python', 'train.py', '--steps', '200'],
    });
    TpuOutputs.command(this, 'logs', run.logsCommand);
  }
}
