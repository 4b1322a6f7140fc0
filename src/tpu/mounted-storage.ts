/** What the storage that a startup script mounts needs of its TPU. */
import type { Construct } from 'constructs';
import { entryOf } from '../app/inventory';
import { StackChecks } from '../app/stack-checks';
import { dataDiskName } from '../formats/resource-paths';
import { StartupScript, stepsOf } from '../surroundings/startup/startup-script';
import { diskStep } from '../surroundings/startup/steps';
import { checkSite } from '../surroundings/storage/check-site';
import type { AttachedDisk, VmProps } from './host-props';

/**
 * The disks that the script mounts, to be attached after `others`, and the props with a script that finds them there.
 * It also holds all that the script mounts against each place of the TPU.
 */
export function attachStorage<P extends VmProps>(
  scope: Construct,
  props: P,
  others: readonly Partial<AttachedDisk>[],
): { props: P; attached: AttachedDisk[] } {
  const steps = stepsOf(props.startupScript);
  const mounted = new Set(steps.flatMap(({ volume }) => volume ?? []));
  if (mounted.size === 0) return { props, attached: [] };
  StackChecks.of(scope).add((review) => {
    const tpu = entryOf(scope);
    const isOnDefaultNetwork = !props.networkConfig && !props.networkConfigs;
    for (const each of tpu ? mounted : [])
      checkSite(each, tpu!, review.problemsOf(scope).at('startupScript'), isOnDefaultNetwork);
  });

  const present = others.map(({ sourceDisk }) => sourceDisk);
  const added = [...new Set(steps.flatMap(({ attaches }) => attaches ?? []))].filter(
    (path) => !present.includes(path),
  );
  const placed = steps.map((step) =>
    step.attaches === undefined
      ? step
      : diskStep(dataDiskName([...present, ...added].indexOf(step.attaches)), step.mountPath!, true),
  );
  return {
    props: { ...props, startupScript: StartupScript._of(placed) },
    attached: added.map((sourceDisk) => ({ sourceDisk, mode: 'READ_ONLY' })),
  };
}
