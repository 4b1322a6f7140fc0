import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import {
  QueuedResource,
  StartupScript,
  TpuApiProvider,
  TpuApis,
  TpuBucket,
  TpuIdentity,
  TpuNetwork,
  TpuOutputs,
} from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** Multislice training with no external address, its own account and a mounted checkpoint bucket. */
export class PrivateTraining extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-a' });
    new TpuApiProvider(this, 'tpu');
    TpuApis.enable(this);

    const network = new TpuNetwork(this, 'network');
    const identity = new TpuIdentity(this, 'trainer');
    const checkpoints = new TpuBucket(this, 'checkpoints');
    checkpoints.grantReadWrite(identity);
    const startupScript = StartupScript.mountBucket(checkpoints, { mountPath: '/mnt/checkpoints' });
    const node = { acceleratorType: 'v6e-16', network, identity, startupScript };
    const training = new QueuedResource(this, 'training', {
      nodeSpecs: [{ multisliceParams: { nodeCount: 2 }, node }],
    });
    TpuOutputs.command(this, 'ssh', training.sshCommand);
  }
}
