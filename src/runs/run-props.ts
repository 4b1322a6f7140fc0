import type { ITerraformDependable, TerraformProvider } from 'cdktf';
import { bucket, type ITpuBucket } from '../app/interfaces';
import { pythonVersion, secretVersion } from '../surroundings/startup/step-options';
import type { ITpuHosts } from '../tpu/tpu-hosts';
import { freeText } from '../validation/labels';
import { dependsOn, googleProvider } from '../validation/meta-arguments';
import { rfc1035Name } from '../validation/names';
import { Problems } from '../validation/problems';
import { argumentsOf, HIDDEN, image, variablesOf, warnIfSecret } from '../validation/process';
import {
  choice,
  instance,
  integer,
  knownAtSynth,
  listOf,
  objectOf,
  plainFlag,
  type Reader,
  refine,
  refuseEach,
  text,
  word,
} from '../validation/readers';
import { duration, durationOrNone } from '../validation/values';

/** The fate of a run's TPU when the run has succeeded or failed. */
export enum WhenDone {
  /** `keep` deletes the TPU, so that its bill stops. */
  RELEASE = 'RELEASE',
  /** The TPU stays, and bills, for your next edit. */
  KEEP = 'KEEP',
}

/** The props of `TpuRun`. An edit of the code, the environment, the command or its variables restarts the job and keeps the TPU. */
export interface TpuRunProps {
  /** A `QueuedResource` or a `TpuVm` of the same stack, with at most 256 hosts. */
  readonly runOn: ITpuHosts;
  /** Holds the run's code, progress, logs and checkpoints. The hosts are granted access to it. */
  readonly bucket: ITpuBucket;
  /**
   * The run's name, and that of its folder in the bucket. Another name has other checkpoints, and replaces a `QueuedResource`.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * A folder that is copied to every host, and in which the command runs. It may hold 100 MiB.
   * @default - no code of your own
   */
  readonly code?: string;
  /**
   * Files of `code` to leave out, as lines of a `.gitignore`. One that starts with `!` takes a file back in.
   * @default - only what `.gitignore` files name, `.git`, `.env`, and the files of Terraform and of package managers
   */
  readonly exclude?: string[];
  /**
   * The version of Python, such as `3.12`, of a virtual environment that `uv` makes on each host.
   * @default - 3.12 if there are `requirements`, and otherwise no environment
   */
  readonly python?: string;
  /**
   * A requirements file for that environment. It is looked for in `code`, and then in the project's folder.
   * @default - no packages
   */
  readonly requirements?: string;
  /**
   * A bash script that runs as root in the code's folder, after the requirements: once on each host, and again after an edit.
   * @default - none
   */
  readonly setup?: string;
  /**
   * A container image to run the command in, in place of `python`, `requirements` and `setup`. It has `code` at `/code`.
   * @default - the command runs on the host
   */
  readonly image?: string;
  /**
   * The program and its arguments. They arrive as written: no shell reads them unless you name one.
   * @default - the image's entry point. Without an image it is required
   */
  readonly command?: string[];
  /**
   * Environment variables. Their values are kept in the JSON, the state and the bucket.
   * @default - none but the `TPU_RUN_` ones
   */
  readonly env?: { [key: string]: string };
  /**
   * Variables that each host reads from Secret Manager, by a secret's id or path, such as `{ HF_TOKEN: 'hf-token' }`.
   * @default - none
   */
  readonly secrets?: { [key: string]: string };
  /**
   * How often a crash restarts all hosts before the run has failed. A preemption does not count.
   * @default 3
   */
  readonly maxRestarts?: number;
  /**
   * How long the job has between SIGTERM and SIGKILL, to save its work. After a crash it has at most 10 seconds.
   * @default '2m'
   */
  readonly stopGrace?: string;
  /**
   * Counts it as a crash when no host has printed anything for this long, such as `30m`.
   * @default - no limit, so a job that hangs goes on billing
   */
  readonly silenceLimit?: string;
  /**
   * Takes an exit of 0 for success only if a host has created the file that `TPU_RUN_DONE_FILE` names.
   * @default - false: it is success if every host stays up for 45 seconds more, or with Autocheckpoint for 6 minutes
   */
  readonly requireDoneFile?: boolean;
  /**
   * Whether the TPU is released or kept when the run has succeeded or failed.
   * @default WhenDone.RELEASE
   */
  readonly whenDone?: WhenDone;
  /**
   * How long the TPU is kept before it is released, so that a fix can still use it.
   * @default '10m'
   */
  readonly linger?: string;
  /**
   * The Google provider that writes to the bucket.
   * @default - the stack's default one
   */
  readonly provider?: TerraformProvider;
  /**
   * Resources and constructs that must exist before the job starts.
   * @default - only its bucket, its grants and what its props refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

const processText: Reader<string> = (value, problems) => {
  const read = freeText(value, problems);
  if (read === undefined) return undefined;
  if (!/\0|\p{Surrogate}/u.test(read)) return read;
  const remedy =
    'It has a NUL or half a surrogate pair, which no process can be given. Remove it, or base64-encode the text.';
  return problems.refuse('INVALID_VALUE', read, remedy);
};

function variable(item: (name: string) => Reader<string>, example: string): Reader<Record<string, string>> {
  const refuseOwn: Reader<string> = (_, problems) =>
    problems.refuse(
      'INVALID_NAME',
      HIDDEN,
      'The run sets the variables that start with TPU_RUN_. Rename it.',
    );
  return variablesOf((name) => (name.startsWith('TPU_RUN_') ? refuseOwn : item(name)), example);
}

const secret: Reader<string> = (value, problems) => {
  const read = secretVersion(value, Problems.root(''));
  // Such a key would pass for a secret's id.
  if (read !== undefined && !/^(hf_|sk-|gh[pos]_)[\w-]{20,}$|^[\da-f]{40}$/.test(read)) return read;
  const remedy =
    "Pass a secret's id in Secret Manager, such as 'hf-token', or its path, and never the secret itself.";
  return problems.refuse('INVALID_VALUE', HIDDEN, remedy);
};

function command(value: unknown, problems: Problems): string[] | undefined {
  const words = argumentsOf(processText)(value, problems);
  if (!words) return undefined;
  if (!words[0]?.trim()) return problems.refuse('INVALID_VALUE', words, 'Start it with a program.');
  const unexpanded = words.findIndex((each) => /\$[{(]?TPU_RUN_/.test(each));
  if (unexpanded < 0 || words.slice(0, unexpanded).some((each) => /^-[a-z]*c$/.test(each))) return words;
  const remedy = "No shell expands that variable. Read it in your program, or write ['bash', '-c', LINE].";
  return problems.at(unexpanded).refuse('INVALID_VALUE', words[unexpanded], remedy);
}

const path = knownAtSynth(word);
const period = knownAtSynth(duration);
const periodOrNone = knownAtSynth(durationOrNone);
const ON_TPU = 'Set it on the TPU that runOn names.';

const fields = objectOf<TpuRunProps>(
  {
    runOn: instance((value) => 'node' in value && 'resource' in value, 'a QueuedResource or a TpuVm'),
    bucket,
    name: knownAtSynth(rfc1035Name(63)),
    code: path,
    exclude: listOf(knownAtSynth(refine(text, (line) => line.trim()))),
    python: pythonVersion,
    requirements: (value, problems) =>
      Array.isArray(value)
        ? problems.refuse(
            'WRONG_TYPE',
            value,
            "Pass the path of a file that lists them, such as 'requirements.txt'.",
          )
        : path(value, problems),
    setup: (value, problems) =>
      processText(value, problems)
        ?.replace(/^\uFEFF/, '')
        .replace(/\r\n/g, '\n'),
    image,
    command,
    env: variable(
      (name) => (value, problems) => {
        warnIfSecret(name, value, "'A-SECRET'", problems);
        return processText(typeof value === 'number' ? String(value) : value, problems);
      },
      "{ LEARNING_RATE: '3e-4' }",
    ),
    secrets: variable(() => secret, "{ HF_TOKEN: 'hf-token' }"),
    maxRestarts: knownAtSynth(integer(0)),
    stopGrace: periodOrNone,
    silenceLimit: period,
    requireDoneFile: plainFlag,
    whenDone: knownAtSynth(choice(Object.values(WhenDone))),
    linger: periodOrNone,
    provider: googleProvider,
    dependsOn,
  },
  {
    required: { runOn: 'tpu', bucket: "new TpuBucket(this, 'bucket')" },
    misplacedProps: {
      tpu: 'Use runOn.',
      args: 'Add them to command.',
      volumes: 'Give the TPU that runOn names a StartupScript.mount below /mnt. The job starts after it.',
      ...Object.fromEntries(
        ['acceleratorType', 'spot', 'zone', 'identity', 'network', 'startupScript'].map((key) => [
          key,
          ON_TPU,
        ]),
      ),
    },
  },
);

export const runProps = refine(fields, (props, problems) => {
  const isAbsent = (key: keyof TpuRunProps): boolean => props[key] === undefined && !problems.at(key).refused;
  if (props.image !== undefined)
    refuseEach(
      props,
      ['python', 'requirements', 'setup'],
      'It excludes image. Put it in the image.',
      problems,
    );
  if (isAbsent('image') && isAbsent('command'))
    problems
      .at('command')
      .refuse('MISSING_PROP', undefined, "Say what to run, as in ['python', 'train.py'].");
  if (isAbsent('code')) refuseEach(props, ['exclude'], 'It is about the files of code. Set code.', problems);
  if (props.whenDone === WhenDone.KEEP)
    refuseEach(
      props,
      ['linger'],
      'With whenDone KEEP the TPU is never released. Keep one of the two.',
      problems,
    );
  for (const name of Object.keys(props.secrets ?? {}).filter((each) => Object.hasOwn(props.env ?? {}, each)))
    problems
      .at('env')
      .at(name)
      .refuse('CONFLICTING_PROPS', HIDDEN, 'It is also in secrets. Keep one of the two.');
  return props;
});
