/** Readers for Terraform's own arguments. */
import { type ITerraformDependable, TerraformProvider, type TerraformResourceLifecycle } from 'cdktf';
import { atSynth, block, type Fields, instance, listOf, plainFlag, type Reader, word } from './readers';
import { project } from './values';

export function provider(...types: string[]): Reader<TerraformProvider> {
  return instance(
    (value) => TerraformProvider.isTerraformProvider(value) && types.includes(value.terraformResourceType),
    `a provider construct of type ${types.join(' or ')}`,
  );
}

export const googleProvider = provider('google', 'google-beta');

const dependable = instance<ITerraformDependable>(
  (value) => 'fqn' in value,
  'a resource, module or TPU construct',
);
export const dependsOn = listOf(dependable);

/** What the constructs around a TPU take. */
export interface SupportProps {
  /**
   * The project's id.
   * @default - the provider's
   */
  readonly project?: string;
  /**
   * The Google provider that carries its resources.
   * @default - the stack's default one
   */
  readonly provider?: TerraformProvider;
  /**
   * What must exist first.
   * @default - only what its props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

export const supportFields: Fields<SupportProps> = { project, provider: googleProvider, dependsOn };

const conditions = listOf(
  block<{ condition: string; errorMessage: string }>(
    {
      condition: (value, site) => word(typeof value === 'boolean' ? String(value) : value, site),
      errorMessage: word,
    },
    { required: { condition: '\'${self.state != "FAILED"}\'', errorMessage: "'It failed.'" } },
  ),
);

export const lifecycle = block<TerraformResourceLifecycle>({
  createBeforeDestroy: plainFlag,
  preventDestroy: plainFlag,
  ignoreChanges: (value, site) => (value === 'all' ? value : listOf(atSynth(word))(value, site)),
  replaceTriggeredBy: listOf<string | ITerraformDependable>((value, site) =>
    (typeof value === 'string' ? word : dependable)(value, site),
  ),
  precondition: conditions,
  postcondition: conditions,
});

export interface LifecycleAdditions {
  readonly preventDestroy?: boolean;
  readonly ignoreChanges?: string[];
  readonly replaceTriggeredBy?: string[];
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
