import type { ITerraformDependable, TerraformProvider } from 'cdktf';
import { dependsOn, googleProvider } from './meta-arguments';
import type { Readers } from './readers';
import { project } from './values';

/** The project, provider and dependencies of a network, identity, bucket or cluster. */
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
   * Resources and constructs that must exist before this one.
   * @default - only what its props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

export const supportFields: Readers<SupportProps> = { project, provider: googleProvider, dependsOn };
