import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformOutput, TerraformStack } from 'cdktf';
import { AcceleratorType, TpuApiProvider, TpuBudget, TpuFleet, TpuVm } from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** Twelve test runners with a cache disk each, and one machine to develop on, under a budget. */
export class Fleet extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-b' });
    new TpuApiProvider(this, 'tpu');
    new TpuBudget(this, 'budget', { maxChips: 16, maxUsdPerHour: 50 });

    const runners = new TpuFleet(this, 'runners', {
      name: 'runner',
      size: 12,
      acceleratorType: AcceleratorType.V6E_1,
      dataDisk: { sizeGb: 500, mountPath: '/mnt/cache' },
    });
    new TpuVm(this, 'dev', { acceleratorType: AcceleratorType.V6E_4, labels: { team: 'research' } });
    new TerraformOutput(this, 'addresses', { value: runners.workerIps });
  }
}
