import { beBriefIfUncaught } from './uncaught';

/** One thing that a check found: an error or a warning. */
export interface TpuProblem {
  /** The stable code of the rule, such as `INVALID_CIDR`. */
  readonly code: string;
  /** The path of the construct. */
  readonly path: string;
  /** The prop, such as `nodeSpecs[0].node.labels`. Empty when the problem concerns the whole construct. */
  readonly prop: string;
  /** The value received, the rule and the remedy. */
  readonly message: string;
}

/** What depends on the user's language. Under Python and Java, jsii/main.ts replaces it. */
export const LANGUAGE = {
  worded: (problem: TpuProblem): TpuProblem => problem,
  onError: undefined as ((error: TpuValidationError) => void) | undefined,
  isBehindJsii: false,
  /** How the user starts the library's command. Where npm has not installed it, npx would look for it in a registry. */
  command: 'npx cdktf-google-tpu',
  howToInstallHelm: 'Run `npm install @cdktf/provider-helm@12`',
};

/**
 * Thrown once, with every problem that was found.
 * @jsii ignore
 */
export class TpuValidationError extends Error {
  /** The problems, in the order found. */
  public readonly problems: TpuProblem[];

  constructor(problems: TpuProblem[]) {
    const worded = problems.map(LANGUAGE.worded);
    super(`${worded.length} problem${worded.length === 1 ? '' : 's'}:\n${linesThatFit(worded).join('\n')}`);
    beBriefIfUncaught();
    this.name = 'TpuValidationError';
    this.problems = worded;
    LANGUAGE.onError?.(this);
  }
}

const MESSAGE_BYTES = 3800;
const LONGEST_LINE = 900;

function linesThatFit(problems: TpuProblem[]): string[] {
  const lines: string[] = [];
  let bytes = 0;
  for (const { code, path, message } of problems) {
    const line = `  [${code}] ${path}: ${message}`.slice(0, LONGEST_LINE);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > MESSAGE_BYTES) return [...lines, `  And ${problems.length - lines.length} more.`];
    lines.push(line);
  }
  return lines;
}
