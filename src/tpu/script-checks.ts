/** Holds the steps of a startup script against the TPU that runs them. */
import type { Construct } from 'constructs';
import { entryOf } from '../app/inventory';
import { StackChecks } from '../app/stack-checks';
import { dataDiskName, isBelow, lastSegment } from '../formats/resource-paths';
import { warnIfBucketIsFar } from '../surroundings/identity/bucket-region';
import { grantsOf, warnOfMissingGrants, warnOfMissingScopes } from '../surroundings/identity/missing-grants';
import { filesAmong, jaxTooNewFor, PYTHON_FOR_CURRENT_JAX } from '../surroundings/startup/pip-arguments';
import { stepsOf } from '../surroundings/startup/startup-script';
import type { Step } from '../surroundings/startup/steps';
import { isKnown, known } from '../terraform/tokens';
import type { Problems } from '../validation/problems';
import type { AttachedDisk, VmProps } from './host-props';

interface Host {
  /** The runtime version, or the boot image. */
  readonly image?: string;
  readonly disks: readonly Pick<AttachedDisk, 'mode'>[];
}

const UBUNTU_22_04 = /2204|^v2-alpha-tpuv[56]/;
const MOST_CACHE_ON_BOOT_DISK_MIB = 51_200;

export function checkScript(scope: Construct, props: VmProps, host: Host, root: Problems): void {
  // A refused list is left out of the props, and its disks would seem not to be attached.
  if (root.at('dataDisks').refused) return;
  const steps = stepsOf(props.startupScript);
  if (steps.every(({ source }) => source !== undefined)) return;
  const problems = root.at('startupScript');
  steps.forEach((step, index) => {
    const earlier = steps.slice(0, index);
    checkMountPath(step, earlier, problems);
    if (step.disk) checkDisk(step.disk, host, problems);
    if (step.pip) checkFiles(step.pip.packages, earlier, problems);
    if (step.pip) checkPython(step.pip, earlier, host, problems);
    if (step.mount?.cacheDir) checkCache(step.mount, earlier, problems);
  });

  const mounts = steps.flatMap(({ mount }) => mount ?? []);
  const secrets = steps.flatMap(({ secret }) => secret ?? []);
  if (mounts.length + secrets.length === 0) return;
  warnOfMissingScopes(
    props.serviceAccount?.scope,
    { mounts, secrets },
    root.at('serviceAccount').at('scope'),
  );
  StackChecks.of(scope).add((review) => {
    const [tpu, granted] = [entryOf(scope), grantsOf(props.identity)?.buckets];
    if (!tpu) return;
    // A grant gives the same warning.
    for (const bucket of new Set(mounts.map((each) => each.bucket)))
      if (!granted?.has(bucket)) warnIfBucketIsFar(review, bucket, tpu, tpu.places);
    warnOfMissingGrants(review, props.identity, { mounts, secrets }, review.problemsOf(scope).at('identity'));
  });
}

/** The part of `checkScript` that depends on the image, for hosts that may get another. */
export function checkScriptOnImage({ startupScript }: VmProps, image: string, root: Problems): void {
  const steps = stepsOf(startupScript);
  steps.forEach(({ pip }, index) => {
    if (pip) checkPython(pip, steps.slice(0, index), { image }, root.at('startupScript'));
  });
}

function checkMountPath({ mountPath, shell }: Step, earlier: readonly Step[], problems: Problems): void {
  if (mountPath === undefined) return;
  const isSame = (other: string): boolean => isBelow(other, mountPath) && isBelow(mountPath, other);
  if (earlier.some((each) => each.mountPath && isSame(each.mountPath) && each.shell !== shell))
    problems.refuse(
      'CONFLICTING_PROPS',
      mountPath,
      'Two steps mount there, and the second would be skipped. Move one.',
    );
}

function checkDisk(
  { deviceName, readOnly }: NonNullable<Step['disk']>,
  { disks }: Host,
  problems: Problems,
): void {
  const number = Number(/^persistent-disk-(\d+)$/.exec(deviceName)?.[1]);
  const step = `mountDisk of ${deviceName}`;
  if (!isKnown(deviceName)) return;
  if (!disks[number - 1]) {
    const names = disks.length === 0 ? 'none' : disks.map((_, index) => dataDiskName(index)).join(', ');
    problems.warn(
      'DISK_NOT_ATTACHED',
      step,
      `The TPU's data disks are: ${names}. The script would fail at boot. Add the disk to dataDisks, or correct deviceName.`,
    );
  } else if (disks[number - 1].mode === 'READ_ONLY' && !readOnly) {
    problems.refuse(
      'CONFLICTING_PROPS',
      step,
      'That disk is attached READ_ONLY, so the script would fail at boot. Give the step readOnly: true.',
    );
  }
}

function checkFiles(packages: readonly string[], earlier: readonly Step[], problems: Problems): void {
  if (earlier.some(({ source }) => source !== undefined)) return;
  const remedy =
    'No earlier step puts that file on the hosts. List the packages themselves, or mount a bucket that has the file.';
  for (const path of filesAmong(packages)) {
    const isThere = earlier.some(
      ({ mountPath, secretPath }) =>
        secretPath === path || (mountPath && (!isKnown(mountPath) || isBelow(path, mountPath))),
    );
    if (!path.startsWith('/')) problems.refuse('FILE_NOT_ON_HOST', `pipInstall of ${path}`, remedy);
    // The image may have it.
    else if (!isThere) problems.warn('SCRIPT_IS_A_PATH', `pipInstall of ${path}`, remedy);
  }
}

function checkPython(
  pip: NonNullable<Step['pip']>,
  earlier: readonly Step[],
  { image }: Pick<Host, 'image'>,
  problems: Problems,
): void {
  const before = earlier.flatMap((each) => (each.pip?.environment === pip.environment ? each.pip : []));
  const chosen = before.findLast(({ python }) => python)?.python;
  if (pip.python && before.length > 0 && pip.python !== chosen) {
    const remedy = `An earlier step installs into ${pip.environment} with ${chosen ?? "the image's"}, and would be undone. Give both the same python, or this one another environment.`;
    problems.refuse('CONFLICTING_PROPS', `pipInstall with Python ${pip.python}`, remedy);
  }
  const asked = pip.python ?? chosen;
  const python = asked ?? (UBUNTU_22_04.test(known(image) ?? '') ? '3.10' : undefined);
  const jax = isKnown(python) ? jaxTooNewFor(python, pip.packages) : undefined;
  if (!jax) return;
  const cause = `${asked ? 'It uses' : `${lastSegment(image!)} has`} Python ${python}, for which pip finds ${jax.isUnmet ? 'no such release' : 'only an old JAX'}.`;
  const [step, remedy] = [
    `pipInstall of ${jax.requirement}`,
    `${cause} Give the step python: '${PYTHON_FOR_CURRENT_JAX}'.`,
  ];
  if (jax.isUnmet && asked) problems.refuse('CONFLICTING_PROPS', step, remedy);
  else problems.warn('OLD_PYTHON', step, remedy);
}

function checkCache(
  { cacheDir, cacheMib }: NonNullable<Step['mount']>,
  earlier: readonly Step[],
  problems: Problems,
): void {
  const disks = earlier.flatMap(({ disk, mountPath }) => (disk ? mountPath! : []));
  if (!isKnown(cacheDir) || ['/dev/shm', ...disks].some((folder) => isBelow(cacheDir, folder))) return;
  if (cacheMib === undefined || cacheMib < 0 || cacheMib > MOST_CACHE_ON_BOOT_DISK_MIB) {
    const remedy =
      "It can fill the boot disk. Set a smaller file-cache-max-size-mb, move it to a data disk, or leave cache-dir out to use the host's memory.";
    problems.warn('CACHE_MAY_OVERFLOW', `mountBucket with a cache in ${cacheDir}`, remedy);
  }
}
