import { TerraformProvider, TerraformResource, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { onNewChild } from './cdktf-internals';
import { TreeState } from './tree-state';

const INDEX = new TreeState<StackIndex>('StackIndex');

export const addressOf = (resource: TerraformResource): string =>
  `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;

/** A stack's providers and resources, always up to date. Walking the stack for each TPU would make synth quadratic. */
export class StackIndex {
  public static of(scope: IConstruct): StackIndex {
    const stack = TerraformStack.of(scope);
    const index = INDEX.get(stack) ?? INDEX.set(stack, new StackIndex(stack));
    index.catchUp();
    return index;
  }

  private readonly unseen: IConstruct[];
  private readonly allProviders: TerraformProvider[] = [];
  private readonly unaddressed = new Map<string, TerraformResource[]>();
  private readonly byAddress = new Map<string, TerraformResource>();

  private constructor(private readonly stack: TerraformStack) {
    this.unseen = [stack];
  }

  public get providers(): TerraformProvider[] {
    return this.allProviders.filter((each) => each.node.scope!.node.tryFindChild(each.node.id) === each);
  }

  public resourceAt(address: string): TerraformResource | undefined {
    // cdktf freezes a resource's logical id when it is first read, so only resources of the wanted type are read.
    for (const resource of this.unaddressed.get(address.split('.')[0])?.splice(0) ?? [])
      this.byAddress.set(addressOf(resource), resource);
    return this.byAddress.get(address);
  }

  private catchUp(): void {
    for (const construct of this.unseen) {
      if (construct !== this.stack && TerraformStack.isStack(construct)) continue;
      if (TerraformProvider.isTerraformProvider(construct)) this.allProviders.push(construct);
      if (TerraformResource.isTerraformResource(construct)) this.addResource(construct);
      construct.node.children.forEach((child) => this.unseen.push(child));
      onNewChild(construct, (child) => this.unseen.push(child));
    }
    this.unseen.length = 0;
  }

  private addResource(resource: TerraformResource): void {
    const ofType = this.unaddressed.get(resource.terraformResourceType) ?? [];
    this.unaddressed.set(resource.terraformResourceType, ofType);
    ofType.push(resource);
  }
}
