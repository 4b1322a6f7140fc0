/** Refuses, at plan, edits that the google provider would carry out wrongly or not at all. */
import { TerraformLocal, type TerraformResource } from 'cdktf';
import { beforeSynth } from './dependencies';
import { mergeLifecycle } from './lifecycle';
import { literal } from './literal';

/**
 * An attribute that a deployed resource keeps. Terraform ignores a change to it, and a postcondition fails the plan
 * when it differs from the code. A replacement takes the new value, and so passes.
 */
export interface KeptAttribute {
  /** The blocks that lead to the attribute, and its name. */
  readonly path: readonly string[];
  /** The prop that the error names. */
  readonly prop: string;
  /** Why the edit is refused, and what to do. */
  readonly advice: string;
  /** An expression for a value in the form in which it is compared. By default that is text. */
  readonly normalize?: (operand: string) => string;
  /** A condition to use in place of equality. */
  readonly accepts?: (deployed: string, wanted: string) => string;
  /** The value to compare with when the code leaves the attribute out. Without it, any deployed value passes. */
  readonly whenLeftOut?: unknown;
  /** Lets the provider handle a changed value, and refuses only the removal of the attribute. */
  readonly onlyWhenLeftOut?: boolean;
  /** A block around it that is ignored whole, for one that has several fields and that the state may lack. */
  readonly ignoredBlock?: readonly string[];
}

/** What a resource will synthesize at a path, the user's overrides included. */
export function configured(resource: TerraformResource, path: readonly string[]): unknown {
  return valueAt(configOf(resource), path);
}

function configOf(resource: TerraformResource): unknown {
  return resource.toTerraform().resource?.[resource.terraformResourceType]?.[resource.friendlyUniqueId];
}

function valueAt(config: unknown, path: readonly string[]): unknown {
  const step = (block: unknown, key: string): unknown =>
    ((Array.isArray(block) ? block[0] : block) as Record<string, unknown> | undefined)?.[key];
  return path.reduce(step, config) ?? undefined;
}

/** The path as Terraform writes it, in which each block is a list of one. */
export const attributeAt = (path: readonly string[]): string => path.join('[0].');

/** Adds `ignore_changes` and the postconditions at synth, so that the values compared are those after the user's overrides. */
export function keepAttributes(resource: TerraformResource, attributes: () => KeptAttribute[]): void {
  let isDone = false;
  beforeSynth(resource, () => {
    if (!isDone) addLifecycle(resource, attributes());
    isDone = true;
  });
}

function addLifecycle(resource: TerraformResource, attributes: KeptAttribute[]): void {
  const config = configOf(resource);
  const kept = attributes.filter((attribute) => !isLeftAlone(attribute, config));
  // The values reach the conditions through a local, which cannot refer to `count.index` or `each`.
  if (kept.length === 0 || (valueAt(config, ['count']) ?? valueAt(config, ['for_each'])) !== undefined)
    return;
  const wanted = ({ path, whenLeftOut }: KeptAttribute): unknown => valueAt(config, path) ?? whenLeftOut;
  const checked = kept.filter((attribute) => wanted(attribute) !== undefined);
  const values = Object.fromEntries(checked.map((attribute) => [keyOf(attribute.path), wanted(attribute)]));
  const local = `local.${new TerraformLocal(resource, 'Wanted', values).friendlyUniqueId}`;
  resource.lifecycle = mergeLifecycle(resource.lifecycle, {
    ignoreChanges: kept
      .filter(({ onlyWhenLeftOut }) => !onlyWhenLeftOut)
      .map(({ path, ignoredBlock }) => (ignoredBlock ? attributeAt(ignoredBlock) : ignored(path, config))),
    postcondition: checked.map((attribute) => postcondition(resource, attribute, local)),
  });
}

const keyOf = (path: readonly string[]): string => path.slice(path.length > 1 ? 1 : 0).join('_');

/** Whether to skip the check. An attribute in the user's own `ignore_changes` is meant to differ from the code. */
function isLeftAlone({ path, onlyWhenLeftOut }: KeptAttribute, config: unknown): boolean {
  if (onlyWhenLeftOut && valueAt(config, path) !== undefined) return true;
  const theirs = (valueAt(config, ['lifecycle', 'ignore_changes']) ?? []) as string[] | 'all';
  const dotted = (attribute: string): string => `${attribute.replace(/\[0\]|\.0\b/g, '').replace('[', '.')}.`;
  const own = dotted(attributeAt(path));
  return theirs === 'all' || theirs.map(dotted).some((each) => own.startsWith(each) || each.startsWith(own));
}

// Terraform ignores nothing inside a block that the state lacks, so an inner block with no other field is ignored whole.
function ignored(path: readonly string[], config: unknown): string {
  const block = path.slice(0, -1);
  if (block.length <= 1) return attributeAt(path);
  const fields = Object.entries(valueAt(config, block) ?? {}).filter(([, value]) => value !== undefined);
  return attributeAt(fields.every(([name]) => name === path.at(-1)) ? block : path);
}

function postcondition(
  resource: TerraformResource,
  { path, prop, advice, normalize = (operand) => `tostring(${operand})`, accepts }: KeptAttribute,
  local: string,
): { condition: string; errorMessage: string } {
  const wanted = `${local}.${keyOf(path)}`;
  const deployed = `try(${normalize(`self.${attributeAt(path)}`)}, null)`;
  return {
    condition: `\${${accepts?.(deployed, wanted) ?? `${deployed} == ${normalize(wanted)}`}}`,
    errorMessage: `${literal(resource.node.scope!.node.path)}: ${prop} is \${jsonencode(${wanted})}, but \${jsonencode(${deployed})} is deployed. ${advice}`,
  };
}

export const REPLACE_REMEDY = "To replace it, change the construct's id, and its name if you set one.";
