/**
 * A generated startup script has two parts. Its steps say what the user asked for, and their text never changes. Its
 * support block says how they cope with a first boot, and a release may rewrite it. Only the steps count as an edit.
 */
export const SUPPORT_BEGINS = '# cdktf-google-tpu: support begins\n';
export const SUPPORT_ENDS = '# cdktf-google-tpu: support ends\n';

const asSupport = (shell: string): string => SUPPORT_BEGINS + shell + SUPPORT_ENDS;

/** Runs `steps` after `support`, but has them first, where a plan shows them. Both end in a new line. */
export const stepsThenSupport = (steps: string, support: string): string =>
  asSupport('startup_steps() {\n') + steps + asSupport(`}\n${support}startup_steps\n`);

export function withoutSupport(script: string): string {
  const [first, ...rest] = script.split(SUPPORT_BEGINS);
  return first + rest.map((part) => part.split(SUPPORT_ENDS).at(-1)).join('');
}
