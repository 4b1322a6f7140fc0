/**
 * A generated startup script has two parts. Its steps say what the user asked for, and their text never changes. Its
 * support block says how they cope with a first boot, and a release may rewrite it. Only the steps count as an edit.
 */
export const SUPPORT_BEGINS = '# cdktf-google-tpu: support begins\n';
export const SUPPORT_ENDS = '# cdktf-google-tpu: support ends\n';

export function withoutSupport(script: string): string {
  const [first, ...rest] = script.split(SUPPORT_BEGINS);
  return first + rest.map((part) => part.split(SUPPORT_ENDS).at(-1)).join('');
}
