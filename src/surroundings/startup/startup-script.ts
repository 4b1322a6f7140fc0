import { readFileSync, statSync } from 'node:fs';
import { bucket as bucketReader, type ITpuBucket, type ITpuStorage } from '../../app/interfaces';
import { dataDiskName } from '../../formats/resource-paths';
import { LIMITS } from '../../validation/limits';
import type { Problems } from '../../validation/problems';
import { readArgument, readArguments } from '../../validation/read-arguments';
import { knownAtSynth, listOf, type Reader, refuseOverLimit, text } from '../../validation/readers';
import { checkMountOptions, mountingOf, storage as storageReader } from '../storage/kinds';
import type { BucketMounting } from '../storage/mounting';
import {
  bucketOptions,
  diskOptions,
  type FetchSecretOptions,
  type MountBucketOptions,
  type MountDiskOptions,
  type MountStorageOptions,
  pipArguments,
  type PipInstallOptions,
  secretOptions,
  storageOptions,
} from './step-options';
import { diskStep, pipStep, renderSteps, scriptStep, secretStep, type Step } from './steps';

const fileText: Reader<string> = (value, problems) => {
  const path = knownAtSynth(text)(value, problems.at('path'));
  if (path === undefined) return undefined;
  try {
    const { size } = statSync(path);
    if (size > LIMITS.text.most)
      return refuseOverLimit(path, size, LIMITS.text.most, 'bytes', problems.at('path'));
    const source = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
    if (source.includes('\0')) throw new Error('It holds NUL bytes, as UTF-16 does');
    if (source.trim() !== '') return source.replace(/\r\n?/g, '\n');
    return problems
      .at('path')
      .refuse(
        'UNREADABLE_FILE',
        path,
        'The file is empty, so the TPU would boot and do nothing. Save the script, or leave it out.',
      );
  } catch (error) {
    const remedy = `Check the path, which is relative to ${process.cwd()}, and that the file is saved as UTF-8.`;
    return problems.at('path').refuse('UNREADABLE_FILE', path, `${(error as Error).message}. ${remedy}`);
  }
};

function checkHostMount(storage: ITpuStorage, mount: MountStorageOptions, problems: Problems): void {
  checkMountOptions(storage, mount, [], problems);
  const mounting = mountingOf(storage);
  if (mounting.bucket) return;
  if (!mounting.hostStep)
    problems
      .at('storage')
      .refuse(
        'ROUTE_UNSUPPORTED',
        storage,
        'Only a pod can mount it. Use a TpuFileSystem, or dataDisks and mountDisk.',
      );
  else if (mounting.site.diskType && mount.folder)
    problems
      .at('folder')
      .refuse('ROUTE_UNSUPPORTED', mount.folder, 'A host mounts a disk whole. Leave it out.');
}

function mountStep(storage: ITpuStorage, mount: Parameters<BucketMounting['hostStep']>[0]): Step {
  const mounting = mountingOf(storage);
  if (!mounting.bucket) return { ...mounting.hostStep!(mount), volume: storage };
  mounting.prepare(mount);
  return mounting.hostStep(mount);
}

/**
 * A script that a TPU's hosts run as root at every boot. Steps run in order, and the first failure stops them.
 * @example
 * const startupScript = StartupScript.compose([
 *   StartupScript.pipInstall(['jax[tpu]'], { python: '3.12' }),
 *   'python -c "import jax"',
 * ]);
 * new TpuVm(this, 'dev', { acceleratorType: 'v6e-4', network: new TpuNetwork(this, 'network'), startupScript });
 */
export class StartupScript {
  /** A script exactly as written. Tokens in it resolve; `${HOME}` stays shell. */
  public static fromText(script: string): StartupScript {
    const source = readArgument('StartupScript.fromText', 'script', script, text);
    return new StartupScript([scriptStep(source, 'run a script')]);
  }

  /** A UTF-8 file, without its byte order mark and with Unix line ends. */
  public static fromFile(path: string): StartupScript {
    return StartupScript.fromText(readArguments('StartupScript.fromFile', path, fileText));
  }

  /** Mounts a bucket, a `TpuFileSystem` or a `TpuDisk` on every host. A disk is attached for it. For a bucket, the TPU's identity needs a grant. */
  public static mount(storage: ITpuStorage, options: MountStorageOptions): StartupScript {
    const mount = readArguments('StartupScript.mount', options ?? {}, (value, problems) => {
      storageReader(storage, problems.at('storage'));
      const read = storageOptions(value, problems);
      if (!problems.refused) checkHostMount(storage, read!, problems);
      return read;
    });
    return new StartupScript([mountStep(storage, mount)]);
  }

  /** Mounts a bucket with `gcsfuse`, which it installs if need be. The TPU's identity needs a grant on it. */
  public static mountBucket(bucket: ITpuBucket, options: MountBucketOptions): StartupScript {
    const { gcsfuseOptions: flags, ...mount } = readArguments(
      'StartupScript.mountBucket',
      options ?? {},
      (value, problems) => {
        bucketReader(bucket, problems.at('bucket'));
        const read = bucketOptions(value, problems);
        if (!problems.refused)
          checkMountOptions(bucket, read!, Object.keys(read!.gcsfuseOptions ?? {}), problems);
        return read;
      },
    );
    return new StartupScript([mountStep(bucket, { ...mount, flags })]);
  }

  /** Mounts an attached disk, formats it as ext4 only if it is blank, and grows the file system to the disk. */
  public static mountDisk(options: MountDiskOptions): StartupScript {
    const { deviceName, mountPath, readOnly } = readArguments(
      'StartupScript.mountDisk',
      options ?? {},
      diskOptions,
    );
    return new StartupScript([diskStep(deviceName ?? dataDiskName(0), mountPath, readOnly ?? false)]);
  }

  /** Reads a Secret Manager secret at boot, so that it never sits in metadata or Terraform state. */
  public static fetchSecret(options: FetchSecretOptions): StartupScript {
    const read = readArguments('StartupScript.fetchSecret', options ?? {}, secretOptions);
    return new StartupScript([secretStep({ ...read, version: read.version ?? 'latest' })]);
  }

  /** Installs Python packages, such as `jax[tpu]`, into a virtual environment that later steps have on their PATH. */
  public static pipInstall(packages: string[], options: PipInstallOptions = {}): StartupScript {
    const read = readArguments('StartupScript.pipInstall', { ...options, packages }, pipArguments);
    return new StartupScript([pipStep({ environment: '/opt/venv', ...read })]);
  }

  /** Several scripts and steps, one after the other. A string is taken as `fromText` takes it. */
  public static compose(steps: (StartupScript | string)[]): StartupScript {
    return new StartupScript(
      readArgument('StartupScript.compose', 'steps', steps, (value, problems) => {
        const all = listOf(startupScript)(value, problems)?.flatMap((script) => script.steps) ?? [];
        const size = all.reduce((sum, { source, shell }) => sum + (source ?? shell).length + 1, 0);
        return size > LIMITS.text.most
          ? refuseOverLimit('a list', size, LIMITS.text.most, 'characters', problems)
          : all;
      }),
    );
  }

  /** @internal */
  public static _of(steps: readonly Step[]): StartupScript {
    return new StartupScript(steps);
  }

  private rendered?: string;

  private constructor(private readonly steps: readonly Step[]) {}

  /** The script that the hosts receive. */
  public get text(): string {
    return (this.rendered ??= renderSteps(this.steps));
  }
}

/** A `startupScript` prop. */
export const startupScript: Reader<StartupScript> = (value, problems) => {
  // Not `instanceof`, since it may come from another copy of the package.
  if ('steps' in Object(value) && 'text' in Object(value)) return value as StartupScript;
  const source = text(value, problems);
  return source === undefined ? undefined : StartupScript.fromText(source);
};

export const stepsOf = (script: unknown): readonly Step[] =>
  (script as { steps?: Step[] } | undefined)?.steps ?? [];
