import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformStack } from 'cdktf';
import { TpuChecks, TpuNode } from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

/** A node of the architecture that Google ended, kept under Terraform until it is replaced. */
export class LegacyNode extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { project: 'my-project', zone: 'europe-west4-a' });

    const node = new TpuNode(this, 'legacy', {
      name: 'legacy_tpu',
      acceleratorType: 'v3-8',
      tensorflowVersion: '2.12.0',
      cidrBlock: '10.2.0.0/29',
      schedulingConfig: { preemptible: true },
    });
    TpuChecks.acknowledge(node, 'TPU_NODE_ENDED', 'It was created before Google ended the architecture.');
  }
}
