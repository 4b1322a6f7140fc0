/** The workload policy that a pool and a class both may need. */
import type { KeptAttribute } from '../../terraform/kept-attributes';
import type { MachineShape } from '../../tpu/machine-props';

/** Hardware that the catalogue does not know is taken to be newer than TPU7x. */
export function usesWorkloadPolicy({ shape }: { readonly shape: MachineShape }): boolean {
  return (
    shape.hosts > 1 &&
    (shape.traits && !shape.isVariant ? shape.traits.gkeNeedsWorkloadPolicy === true : true)
  );
}

/** The provider would destroy the pools and then try to rename their policy in place, which Google refuses. */
export const POLICY_NAME: KeptAttribute = {
  path: ['name'],
  prop: 'name of the workload policy',
  advice:
    "It follows the pool's name, and cannot be renamed. To replace both, change the construct's id too.",
};
