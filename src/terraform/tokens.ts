import { Lazy, Token } from 'cdktf';
import { NUMBER_TOKEN, STRING_TOKEN } from './cdktf-internals';

const DIRECTIVE = /%\{~?\s*end(?:if|for)\s*~?\}/;
/** What follows `${` in Terraform: a traversal, a call or a literal. A bare `${HOME}` is none of them. */
const EXPRESSION_START = /^~?\s*(?:[A-Za-z_][\w-]*\s*(?:[.([]|::)|["([{\d]|[!-]\s*[^\s}]|true\b|false\b)/;

/** Whether a value is present and final at synth: no token of any kind, and no hand-written `${var.x}`. */
export function isKnown<T>(value: T): value is NonNullable<T> {
  if (typeof value === 'string') return !withStringTokens(value).includes('${') && !DIRECTIVE.test(value);
  // Number tokens are all hugely negative, and decoding one is slow.
  if (typeof value === 'number' && value >= 0) return true;
  return value !== undefined && value !== null && !Token.isUnresolved(value);
}

/** The value if it is known. */
export function known<T>(value: T): NonNullable<T> | undefined {
  return isKnown(value) ? value : undefined;
}

/** Re-encodes number tokens, which cdktf misreads when a dash or digit stands beside them. */
export function withStringTokens(text: string): string {
  if (!text.includes('e+')) return text;
  return text.replace(NUMBER_TOKEN, (number) =>
    Token.isUnresolved(Number(number)) ? Token.asString(Number(number)) : number,
  );
}

/** Splits text into literal parts, at the even indexes, and tokens, at the odd ones. */
export function splitAtTokens(text: string): string[] {
  return withStringTokens(text).split(STRING_TOKEN);
}

export function replaceTokens(text: string, replace: (token: string) => string): string {
  return splitAtTokens(text)
    .map((part, index) => (index % 2 === 0 ? part : replace(part)))
    .join('');
}

/** The first `${` or `%{` that Terraform would try to read as a template, and could not. */
export function strayTemplate(text: string): string | undefined {
  const bare = replaceTokens(text, () => '_');
  for (const { 0: opening, index } of bare.matchAll(/[$%]\{/g)) {
    const rest = bare.slice(index + 2);
    const isEscaped = bare[index - 1] === opening[0];
    const isTemplate =
      opening === '${' ? EXPRESSION_START.test(rest) && rest.includes('}') : DIRECTIVE.test(bare);
    if (isEscaped || !isTemplate) return opening + /^[^}]{0,20}\}?/.exec(rest)![0];
  }
  return undefined;
}

/** Makes a token of a value with hand-written references, so that it resolves inside text too. */
export function asToken(value: string): string {
  return isKnown(replaceTokens(value, () => '')) ? value : Lazy.stringValue({ produce: () => value });
}
