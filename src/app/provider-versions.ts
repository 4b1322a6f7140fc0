import { type TerraformProvider, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { version, type VersionRange, versionRange } from '../formats/version-range';
import { overridesOf } from '../terraform/cdktf-internals';
import { providersOf } from '../terraform/providers';
import { scopeReader } from '../validation/meta-arguments';
import type { Problems } from '../validation/problems';
import { readArguments } from '../validation/read-arguments';
import { knownAtSynth, objectOf, refine, word } from '../validation/readers';

const pinArguments = objectOf<{ stack: IConstruct; constraint: string }>(
  {
    stack: scopeReader,
    constraint: refine(knownAtSynth(word), (value, problems) =>
      versionRange(value)
        ? value
        : problems.refuse(
            'INVALID_VALUE',
            value,
            "Write a Terraform constraint that some version meets, such as '~> 7.28'.",
          ),
    ),
  },
  { required: { stack: 'this', constraint: "'~> 7.28'" } },
);

/**
 * Replaces the exact provider versions that a stack asks for by default: 6.50.0 of Google's providers, and 3.1.1 of helm.
 * @example
 * ProviderVersions.google(this, '~> 7.28');
 */
export class ProviderVersions {
  /** Sets the stack's version constraint for the google provider, such as `~> 7.28`. */
  public static google(stack: TerraformStack, constraint: string): void {
    pin('google', readArguments('ProviderVersions.google', { stack, constraint }, pinArguments));
  }

  /** Sets the stack's version constraint for the google-beta provider. */
  public static googleBeta(stack: TerraformStack, constraint: string): void {
    pin('google-beta', readArguments('ProviderVersions.googleBeta', { stack, constraint }, pinArguments));
  }

  /** Sets the stack's version constraint for the helm provider, such as `~> 3.1`. It must admit version 3 or later. */
  public static helm(stack: TerraformStack, constraint: string): void {
    const withHelm3 = refine(pinArguments, (read, problems) =>
      problems.refused || versionRange(read.constraint)!.below > version(3)
        ? read
        : problems
            .at('constraint')
            .refuse(
              'PROVIDER_VERSION',
              constraint,
              "Before version 3 the helm provider is configured in another way. Pass '~> 3.1'.",
            ),
    );
    pin('helm', readArguments('ProviderVersions.helm', { stack, constraint }, withHelm3));
  }

  private constructor() {}
}

function pin(type: string, { stack, constraint }: { stack: IConstruct; constraint: string }): void {
  TerraformStack.of(stack).addOverride(`terraform.required_providers.${type}.version`, constraint);
}

export interface ProviderRequirement {
  readonly source?: string;
  readonly version?: string;
}

interface StackOverrides {
  readonly terraform?: { readonly required_providers?: Record<string, ProviderRequirement> };
}

/** The stack's `required_providers`, with its overrides. */
export function requiredProviders(stack: TerraformStack): Record<string, ProviderRequirement> {
  const required = { ...(overridesOf(stack) as StackOverrides).terraform?.required_providers };
  for (const {
    terraformResourceType: type,
    terraformProviderSource: source,
    terraformGeneratorMetadata,
  } of providersOf(stack))
    required[type] = { source, version: terraformGeneratorMetadata?.providerVersion, ...required[type] };
  return required;
}

interface VersionNeed extends VersionRange {
  /** Why other versions will not do. */
  readonly reason: string;
  /** A constraint that meets the need. */
  readonly example: string;
}

/** Checks the stack's version constraint against the need, whether it came from ProviderVersions or from a raw override. */
export function checkProviderVersion(
  provider: TerraformProvider | undefined,
  need: VersionNeed,
  problems: () => Problems,
): void {
  if (!provider) return;
  const type = provider.terraformResourceType;
  const constraint = requiredProviders(provider.cdktfStack)[type]?.version;
  const range = constraint === undefined ? undefined : versionRange(constraint);
  if (!range || (range.from >= need.from && range.below <= need.below)) return;
  const method = type === 'google' ? 'google' : 'googleBeta';
  const message = `The stack asks for ${type} provider "${constraint}", but ${need.reason}. Add ProviderVersions.${method}(stack, '${need.example}').`;
  if (range.from < need.below && need.from < range.below)
    problems().warn('PROVIDER_VERSION_RANGE', constraint, message);
  else problems().refuse('PROVIDER_VERSION', constraint, message);
}
