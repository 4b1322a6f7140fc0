import { anyToTerraform, hashMapper, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';

/** A `terraform_data`. cdktf's own class would run `terraform version` for each, at every synth. */
export class TerraformData extends TerraformResource {
  constructor(
    scope: Construct,
    id: string,
    private readonly triggersReplace?: object,
  ) {
    super(scope, id, {
      terraformResourceType: 'terraform_data',
      terraformGeneratorMetadata: { providerName: 'terraform' },
    });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { triggers_replace: hashMapper(anyToTerraform)(this.triggersReplace) };
  }
}
