import type { TerraformResourceLifecycle } from 'cdktf';

export interface LifecycleAdditions {
  readonly preventDestroy?: boolean;
  readonly ignoreChanges?: string[];
  readonly replaceTriggeredBy?: string[];
  readonly precondition?: TerraformResourceLifecycle['precondition'];
  readonly postcondition?: TerraformResourceLifecycle['postcondition'];
}

/** The user's lifecycle with what a construct needs added to it. */
export function mergeLifecycle(
  own: TerraformResourceLifecycle | undefined,
  added: LifecycleAdditions,
): TerraformResourceLifecycle | undefined {
  const merged: Record<string, unknown> = { ...own };
  for (const [key, value] of Object.entries(added)) {
    if (value === true) merged[key] = true;
    if (Array.isArray(value) && value.length > 0 && merged[key] !== 'all') {
      merged[key] = [...new Set([...((merged[key] as unknown[]) ?? []), ...value])];
    }
  }
  return Object.keys(merged).length > 0 ? merged : own;
}
