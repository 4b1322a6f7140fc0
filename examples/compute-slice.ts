import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import {
  ProviderVersions,
  StartupScript,
  TpuIdentity,
  TpuNetwork,
  TpuOutputs,
  TpuSlice,
} from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** Four hosts of TPU7x on Compute Engine, for two days of flex-start. */
export class ComputeSlice extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-central1-c' });
    ProviderVersions.google(this, '~> 7.28');

    const slice = new TpuSlice(this, 'pretrain', {
      acceleratorType: 'tpu7x-32',
      flexStart: { maxRunDuration: '2d' },
      network: new TpuNetwork(this, 'network'),
      identity: new TpuIdentity(this, 'trainer'),
      startupScript: StartupScript.pipInstall(['jax[tpu]']),
    });
    TpuOutputs.command(this, 'ssh', slice.sshCommand);
  }
}
