/** Keeps text as it is written on its way through Helm and Kubernetes. */
import { replaceLater } from '../../terraform/expressions';
import { splitAtTokens } from '../../terraform/tokens';
import { freeText } from '../../validation/labels';
import type { Reader } from '../../validation/readers';

/** Prepares free text for where the objects are going. Names and other keywords do not pass through it. */
export type Escape = (text: string) => string;

export const asWritten: Escape = (text) => text;

// Helm reads JSON as YAML, which refuses or rewrites these, and no argument or variable can hold a NUL.
const UNCARRIED = /[\0\x7F-\x9F\uFFFE\uFFFF]|\p{Surrogate}/u;

export const manifestText: Reader<string> = (value, problems) => {
  const read = freeText(value, problems);
  if (read === undefined) return undefined;
  const code = UNCARRIED.exec(read)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  if (code === undefined) return read;
  return problems.refuse(
    'INVALID_VALUE',
    read,
    `It has the character U+${code}, which cannot reach a pod. Remove it, or base64-encode the text.`,
  );
};

/** In a command, an argument or a variable, Kubernetes expands `$(NAME)` and makes `$` of `$$`. This undoes both. */
export function unexpanded(value: string): string {
  const parts = splitAtTokens(value);
  return parts
    .map((part, index) => {
      if (index % 2 === 1) return replaceLater(part, '$', '$$');
      const endsAtToken = index < parts.length - 1;
      return part.replace(/\$+/g, (run, at: number) =>
        run.length > 1 || (part[at + 1] ?? (endsAtToken && '(')) === '(' ? run + run : run,
      );
    })
    .join('');
}
