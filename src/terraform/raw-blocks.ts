import { TerraformElement } from 'cdktf';
import type { Construct } from 'constructs';

/** Top-level blocks that cdktf has no class for, such as `check`, or an `import` of one instance. */
export class RawBlocks extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly blocks: () => object,
  ) {
    super(scope, id);
  }

  public override toTerraform(): object {
    return this.blocks();
  }
}

/** If the state has the address, Terraform drops it and leaves the resource as it is. */
export const removedBlock = (address: string): object => ({
  removed: [{ from: address, lifecycle: { destroy: false } }],
});

export class ForgottenResource extends RawBlocks {
  constructor(scope: Construct, id: string, address: string) {
    super(scope, id, () => removedBlock(address));
  }
}
