import { segmentAfter } from '../../formats/resource-paths';
import { known } from '../../terraform/tokens';
import { labelValue } from '../../validation/labels';
import type { Problems } from '../../validation/problems';
import {
  choice,
  knownAtSynth,
  listOf,
  mapOf,
  matching,
  notEmpty,
  objectOf,
  plainFlag,
  type Reader,
  refine,
  word,
} from '../../validation/readers';
import { project, resourceLink } from '../../validation/values';
import { MountProfile } from '../storage/fuse';

/** Where and how to mount something. */
export interface MountOptions {
  /** An absolute path. It is created if need be. */
  readonly mountPath: string;
  /**
   * Mount without write access. A read-only disk is never formatted.
   * @default false
   */
  readonly readOnly?: boolean;
}

/** Which part of some storage to mount, and where. */
export interface MountStorageOptions extends MountOptions {
  /**
   * Mounts only this folder of a bucket or a file system. On a file system it must exist.
   * @default - all of it
   */
  readonly folder?: string;
  /**
   * Google's settings of a bucket for a kind of work. A read-only mount then never sees a later change of a file.
   * @default - none
   */
  readonly profile?: MountProfile;
}

/** Which part of a bucket to mount, and how. */
export interface MountBucketOptions extends MountStorageOptions {
  /**
   * Further flags for `gcsfuse`, without their dashes, such as `{ 'file-cache-max-size-mb': '4096' }`. A file cache
   * with no `cache-dir` is kept in memory.
   * @default - implicit directories, files that every user can reach, and what lets hosts rename folders and see each
   * other's changes
   */
  readonly gcsfuseOptions?: { [key: string]: string };
}

/** Where Python packages go, and which Python they are for. */
export interface PipInstallOptions {
  /**
   * The virtual environment, which is created if need be.
   * @default '/opt/venv'
   */
  readonly environment?: string;
  /**
   * The version of Python, such as `3.12`, which `uv` fetches. An environment that has another is made anew.
   * @default - the image's, which before TPU7x is 3.10 and too old for current JAX
   */
  readonly python?: string;
}

/** Which disk to mount, and where. */
export interface MountDiskOptions extends MountOptions {
  /**
   * The disk's name in `/dev/disk/by-id/google-NAME`. Data disks are `persistent-disk-1`, `-2` and so on, in order.
   * @default 'persistent-disk-1'
   */
  readonly deviceName?: string;
}

/** Which secret to fetch, and where to put it. Set `path`, `environmentVariable` or both. */
export interface FetchSecretOptions {
  /** The secret's id or its `projects/…/secrets/…` path. */
  readonly secret: string;
  /**
   * The version to read.
   * @default 'latest'
   */
  readonly version?: string;
  /**
   * The secret's project.
   * @default - the project in the secret's path, or else the TPU's
   */
  readonly project?: string;
  /**
   * A file to write it to, which only its owner can read.
   * @default - no file is kept
   */
  readonly path?: string;
  /**
   * A variable that holds it for the later steps, such as `HF_TOKEN`.
   * @default - no variable is set
   */
  readonly environmentVariable?: string;
  /**
   * The user who owns the file at `path`.
   * @default - root
   */
  readonly owner?: string;
}

export const absolutePath: Reader<string> = refine(word, (value, problems) =>
  /^\/+[^/]/.test(value) && !/\/\.\.(\/|$)|^[/.]+$/.test(value)
    ? value
    : problems.refuse(
        'INVALID_VALUE',
        value,
        'Pass an absolute path below /, with no .. in it, such as /mnt/data.',
      ),
);

const mountRules = { required: { mountPath: "'/mnt/data'" } };
const mountFields = { mountPath: absolutePath, readOnly: plainFlag };
export const folder = refine(word, (path) => path.replace(/^\/|\/$/g, '') || undefined);
export const profile = knownAtSynth(choice(Object.values(MountProfile)));
export const storageOptions = objectOf<MountStorageOptions>(
  { ...mountFields, folder, profile },
  { ...mountRules, misplacedProps: { gcsfuseOptions: 'Use StartupScript.mountBucket.' } },
);
export const bucketOptions = objectOf<MountBucketOptions>(
  {
    ...mountFields,
    folder,
    profile,
    gcsfuseOptions: refine(
      knownAtSynth(
        mapOf((value, problems) => labelValue(typeof value === 'boolean' ? String(value) : value, problems)),
      ),
      (options, problems) => {
        for (const key of Object.keys(options))
          matching(/^-{0,2}[a-z][a-z\d-]*$/, "a flag's name, such as cache-dir")(key, problems.at(key));
        return options;
      },
    ),
  },
  mountRules,
);
const requirement = refine(word, (value, problems) =>
  /^\w[\w.-]*(\[[^\]]*\])?([<>=~!]=?[\w.*]+)?,?\s+[A-Za-z-]/.test(value)
    ? problems.refuse(
        'INVALID_VALUE',
        value,
        'pip takes it as one name. Make each package and flag an item of the list.',
      )
    : value,
);
export const pythonVersion: Reader<string> = (value, problems) =>
  typeof value === 'number'
    ? problems.refuse('WRONG_TYPE', value, "Pass a string such as '3.12', since the number 3.10 is 3.1.")
    : matching(
        /^3\.([89]|[1-9]\d)(\.\d+)?$/,
        '3.12',
        refine(word, (text) => text.replace(/^(python)?\s*v?/i, '')),
      )(value, problems);
export const pipArguments = objectOf<PipInstallOptions & { packages: string[] }>(
  {
    packages: refine(listOf(requirement), notEmpty('Name at least one package.')),
    environment: absolutePath,
    python: pythonVersion,
  },
  { required: { packages: "['jax[tpu]']" } },
);
export const diskOptions = objectOf<MountDiskOptions>({ ...mountFields, deviceName: word }, mountRules);
export const secretVersion = matching(
  /^([\w-]+|projects\/[^/]+\/secrets\/[\w-]+(\/versions\/[\w-]+)?)$/,
  'an id such as hf-token, or projects/PROJECT/secrets/ID',
  resourceLink,
);
export const secretOptions = refine(
  objectOf<FetchSecretOptions>(
    {
      secret: secretVersion,
      owner: matching(/^[\w.][\w.-]*$/, "a user's name"),
      version: (value, problems) => word(typeof value === 'number' ? String(value) : value, problems),
      project,
      path: absolutePath,
      environmentVariable: refine(knownAtSynth(word), (value, problems) =>
        /^[A-Za-z_]\w*$/.test(value)
          ? value
          : problems.refuse('INVALID_NAME', value, 'Use letters, digits and _, as in HF_TOKEN.'),
      ),
    },
    { required: { secret: "'hf-token'" } },
  ),
  resolveSecret,
);

/** Takes the project and version out of the secret's path, where they may not contradict the other options. */
function resolveSecret(options: FetchSecretOptions, problems: Problems): FetchSecretOptions {
  const { secret, path, environmentVariable, owner } = options;
  if (!(path ?? environmentVariable) && !problems.refused)
    problems
      .at('path')
      .refuse('MISSING_PROP', undefined, 'Say where the secret goes: set path or environmentVariable.');
  if (owner && !path && !problems.refused)
    problems.at('owner').refuse('CONFLICTING_PROPS', owner, 'It is the owner of the file. Set path.');
  const inPath = {
    project: segmentAfter('projects', known(secret)),
    version: segmentAfter('versions', known(secret)),
  };
  for (const key of ['project', 'version'] as const) {
    if (inPath[key] && options[key] && inPath[key] !== options[key])
      problems
        .at(key)
        .refuse(
          'CONFLICTING_PROPS',
          options[key],
          `The secret's path says ${inPath[key]}. Keep one of the two.`,
        );
  }
  return {
    ...options,
    secret: segmentAfter('secrets', known(secret)) ?? secret,
    project: inPath.project ?? options.project,
    version: options.version ?? inPath.version,
  };
}
