import { Aspects, Lazy, TerraformLocal, TerraformResource, TerraformStack } from 'cdktf';
import type { Construct, IConstruct } from 'constructs';
import { shortHash } from '../formats/slug';
import { addressOf } from './stack-index';
import { TreeState } from './tree-state';

const MOST_LISTED = 16;
const READY = 'Ready';
const GATHERED = new TreeState<Map<IConstruct, TerraformLocal>>('gathered');

/** Runs at each synth, before the output is written, when the program has made all its calls. */
export function beforeSynth(construct: IConstruct, action: () => void): void {
  Aspects.of(construct).add({ visit: (node) => node === construct && action() });
}

/** Emits `depends_on`, which `node.addDependency` does not. Across stacks it orders the stacks. */
export function dependOn(resource: TerraformResource, prerequisites: readonly TerraformResource[]): void {
  const addresses = addressesIn(resource.cdktfStack, prerequisites);
  if (addresses.length > 0) resource.dependsOn = [...new Set([...(resource.dependsOn ?? []), ...addresses])];
}

interface Owner extends IConstruct {
  readonly prerequisites: readonly TerraformResource[];
}

/** The same for prerequisites that many resources share, such as an identity's grants. A long list is written once, as a local. */
export function dependOnShared(resource: TerraformResource, owner: Owner): void {
  const stack = resource.cdktfStack;
  const locals = GATHERED.get(stack) ?? GATHERED.set(stack, new Map());
  if (!locals.has(owner)) {
    if (owner.prerequisites.length <= MOST_LISTED) return dependOn(resource, owner.prerequisites);
    const id = `${owner.node.id}Prerequisites${shortHash(owner.node.path)}`;
    locals.set(
      owner,
      localAfter(stack, id, () => owner.prerequisites),
    );
    // The order of stacks must be known before any is written.
    addressesIn(stack, owner.prerequisites);
  }
  resource.dependsOn = [
    ...new Set([...(resource.dependsOn ?? []), `local.${locals.get(owner)!.friendlyUniqueId}`]),
  ];
}

/** A local that Terraform evaluates only once the resources exist. `depends_on` can name it in their place. */
function localAfter(
  scope: Construct,
  id: string,
  resources: () => readonly TerraformResource[],
): TerraformLocal {
  const produce = (): string[] =>
    addressesIn(TerraformStack.of(scope), resources()).map((address) => `\${can(${address})}`);
  return new TerraformLocal(scope, id, Lazy.anyValue({ produce }));
}

/** The `fqn` of a construct that is several resources, or none. It adds to the JSON only once it is asked for. */
export function referenceToAll(
  owner: Construct,
  resources: () => readonly TerraformResource[] = () => [],
): string {
  const present = owner.node.tryFindChild(READY) as TerraformLocal | undefined;
  if (!present) beforeSynth(owner, () => addressesIn(TerraformStack.of(owner), resources()));
  return (present ?? localAfter(owner, READY, resources)).fqn;
}

/** The addresses of the prerequisites in the stack. It comes after the stacks of the others. */
function addressesIn(stack: TerraformStack, prerequisites: readonly TerraformResource[]): string[] {
  for (const { cdktfStack } of prerequisites) if (cdktfStack !== stack) stack.addDependency(cdktfStack);
  return prerequisites
    .filter((each) => each.cdktfStack === stack)
    .map(addressOf)
    .sort();
}

export const resourcesOf = ({ node }: IConstruct): TerraformResource[] =>
  node.children.filter(TerraformResource.isTerraformResource);
