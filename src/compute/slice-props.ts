import { CANNOT_HUNT } from '../tpu/capacity-options';
import { vmFields, type VmProps } from '../tpu/host-props';
import { machineFields, type MachineProps } from '../tpu/machine-props';
import { tpuFields, type TpuProps } from '../tpu/tpu-props';
import { rfc1035Name } from '../validation/names';
import { integer, knownAtSynth, objectOf, plainFlag, refine } from '../validation/readers';

/** The props of `TpuSlice`. Google cannot update a slice of several hosts, so nearly any change replaces it. */
export interface TpuSliceProps extends MachineProps, VmProps, TpuProps {
  /**
   * Replaces the slice when its startup script changes, so that the new script runs.
   * @default - false: the slice keeps running. One host gets the script for its next boot. Several keep theirs until they
   * are next replaced, and the plan warns of that.
   */
  readonly replaceOnScriptChange?: boolean;
  /**
   * Makes the deploy wait until the hosts run, for at most `timeouts.create`.
   * @default - false: the deploy ends once the group of several hosts exists. A single host is always awaited.
   */
  readonly waitUntilActive?: boolean;
}

// Leaves room for what is appended: the topology in the policy's name, and a suffix in each host's name.
const LONGEST_NAME = 63 - '-16x16x24'.length;
const MULTISLICE = 'Compute Engine has no multislice. Use QueuedResource or TpuNodePool.';

export const sliceProps = objectOf<TpuSliceProps & { sliceCount?: number }>(
  {
    ...machineFields,
    ...vmFields,
    ...tpuFields,
    name: rfc1035Name(LONGEST_NAME),
    replaceOnScriptChange: plainFlag,
    waitUntilActive: plainFlag,
    sliceCount: refine(knownAtSynth(integer(1)), (count, problems) =>
      count === 1 ? count : problems.refuse('MULTISLICE_UNSUPPORTED', count, MULTISLICE),
    ),
  },
  {
    misplacedProps: {
      ...CANNOT_HUNT,
      multisliceParams: MULTISLICE,
      runtimeVersion: 'Compute Engine boots an image: see bootDiskConfig.sourceImage.',
      schedulingConfig: 'Use spot, reservationName or flexStart.',
      acceleratorConfig: 'Use acceleratorType and topology.',
    },
  },
);
