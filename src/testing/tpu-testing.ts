import { AnnotationMetadataEntryType, TerraformBackend, type TerraformStack, Testing } from 'cdktf';
import type { StackChecks } from '../app/stack-checks';
import type { TpuConstruct } from '../tpu/tpu-construct';
import type { TpuProblem } from '../validation/problem';

/** The JSON and the warnings of a synthesized stack. */
export interface SynthResult {
  /** The Terraform JSON, as `Testing.synth` gives it: sorted, and ready for a snapshot. */
  readonly json: string;
  /** The warnings that were not acknowledged. */
  readonly warnings: TpuProblem[];
}

/** A Terraform type in the form that cdktf's Jest matchers take. */
export interface MatcherType {
  /** The type, such as `tpuapi_node`. */
  readonly tfResourceType: string;
}

/** Helpers for tests of your own stacks. */
export class TpuTesting {
  /** Synthesizes with every check that `cdktf synth` runs. `Testing.synth` skips those that span constructs. */
  public static synth(stack: TerraformStack): SynthResult {
    // Preparing resolves references to other stacks. It also adds a default backend, whose absolute path would spoil a snapshot.
    const hasOwnBackend = stack.node.findAll().some(TerraformBackend.isBackend);
    stack.prepareStack();
    if (!hasOwnBackend) stack.node.tryRemoveChild(stack.ensureBackendExists().node.id);
    const json = Testing.synth(stack, true);
    const errors = stack.node
      .findAll()
      .flatMap(({ node }) =>
        node.metadata
          .filter(({ type }) => type === AnnotationMetadataEntryType.ERROR)
          .map(({ data }) => `${node.path}: ${data}`),
      );
    if (errors.length > 0) throw new Error(errors.join('\n'));
    // Found by its id, because this entry point is a separate bundle and shares no class with the constructs.
    const checks = stack.node.tryFindChild('TpuChecks') as StackChecks | undefined;
    return { json, warnings: checks?.warnings ?? [] };
  }

  /** The construct's Terraform type, for a matcher: `expect(json).toHaveResource(TpuTesting.typeOf(vm))`. */
  public static typeOf(construct: TpuConstruct): MatcherType {
    return { tfResourceType: construct.resource.terraformResourceType };
  }

  private constructor() {}
}
