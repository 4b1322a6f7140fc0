import { type ITerraformDependable, TerraformResource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { tpusBelow } from '../../app/inventory';
import { StackChecks } from '../../app/stack-checks';
import { shortHash } from '../../formats/slug';
import { google } from '../../terraform/bindings';
import { beforeSynth, dependOn, resourcesOf } from '../../terraform/dependencies';
import { googleProviderFor } from '../../terraform/providers';
import { stableKey } from '../../terraform/references';
import { addressOf } from '../../terraform/stack-index';
import { TerraformData } from '../../terraform/terraform-data';
import { TreeState } from '../../terraform/tree-state';
import { scopeReader } from '../../validation/meta-arguments';
import { readArgument } from '../../validation/read-arguments';
import { apisOf } from './needs-apis';

const ID = 'TpuApis';

const ENABLED = new TreeState<TpuApis>('TpuApis');

/**
 * Google's APIs, enabled. It can stand in the `dependsOn` of a resource of your own.
 * @example
 * TpuApis.enable(this);
 */
export class TpuApis implements ITerraformDependable {
  /**
   * Enables the APIs that this library's constructs in the stack need, before those are created.
   * A destroy leaves them enabled. The stack needs a GoogleProvider.
   */
  public static enable(stack: TerraformStack): TpuApis {
    const own = TerraformStack.of(readArgument('TpuApis.enable', 'stack', stack, scopeReader));
    return ENABLED.get(own) ?? ENABLED.set(own, new TpuApis(own));
  }

  private readonly holder: Construct;
  private allEnabled?: TerraformResource;

  private constructor(stack: TerraformStack) {
    this.holder = new Construct(stack, ID);
    beforeSynth(stack, () => {
      enableForMembers(stack, this.holder, this.allEnabled);
      const services = this.holder.node.children.filter((each) => each !== this.allEnabled);
      if (this.allEnabled) dependOn(this.allEnabled, services as TerraformResource[]);
    });
  }

  /** A reference that waits for every API. Whatever has it in `dependsOn` also gets its own API enabled. */
  public get fqn(): string {
    return (this.allEnabled ??= new TerraformData(this.holder, 'All')).fqn;
  }
}

/** The user's own resources that need an API first: clusters, and whatever waits for `allEnabled`. */
function usersResources(
  stack: TerraformStack,
  allEnabled: TerraformResource | undefined,
): TerraformResource[] {
  const waits = ({ dependsOn = [] }: TerraformResource): boolean =>
    allEnabled !== undefined &&
    dependsOn.some((each) => stableKey(each, stack).includes(addressOf(allEnabled)));
  return stack.node
    .findAll()
    .filter(TerraformResource.isTerraformResource)
    .filter((each) => each.terraformResourceType === 'google_container_cluster' || waits(each));
}

function enableForMembers(
  stack: TerraformStack,
  holder: Construct,
  allEnabled: TerraformResource | undefined,
): void {
  const placements = new Map(
    tpusBelow(stack).map(({ construct, places }) => [construct, places[0].placement]),
  );
  const ofMembers = StackChecks.of(stack).members.flatMap(resourcesOf);
  for (const resource of new Set([...ofMembers, ...usersResources(stack, allEnabled)])) {
    const type = resource.terraformResourceType;
    const provider = resource.provider?.terraformResourceType === 'tpuapi' ? undefined : resource.provider;
    // A grant may be on another team's project, whose APIs are not this stack's to enable.
    const named = type.endsWith('_iam_member')
      ? undefined
      : (placements.get(resource.node.scope!)?.project ??
        (resource as { projectInput?: string }).projectInput);
    const project = named ?? googleProviderFor(stack, provider)?.project;
    const isDefault = project === googleProviderFor(stack)?.project;
    const enabled = apisOf(resource).map((service) => {
      const id = isDefault || !project ? service : `${service}-${shortHash(stableKey(project, stack))}`;
      const config = { provider, project, service: `${service}.googleapis.com`, disableOnDestroy: false };
      return (
        (holder.node.tryFindChild(id) as TerraformResource | undefined) ??
        new (google.ProjectService())(holder, id, config)
      );
    });
    dependOn(resource, enabled);
  }
}
