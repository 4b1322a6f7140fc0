import { createHash } from 'node:crypto';
import type { Construct } from 'constructs';
import { type Reader, refine, word } from './readers';

/** The Cloud TPU API's ids. They are looser than RFC 1035, and real TPUs rely on that. */
export const tpuName: Reader<string> = refine(word, (value, site) => {
  // As a URL's last segment, "." and ".." would address the parent.
  if (/^[A-Za-z0-9_.~+%-]+$/.test(value) && !/^\.\.?$/.test(value)) return value;
  const example = slug(value, 63);
  return site.refuse('INVALID_NAME', value, `Use only letters, digits and _ . ~ + % -, as in "${example}".`);
});

export function rfc1035Name(
  maxLength: number,
  code: 'INVALID_NAME' | 'INVALID_TAG' = 'INVALID_NAME',
): Reader<string> {
  return refine(word, (value, site) => {
    if (/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(value) && value.length <= maxLength) return value;
    return site.refuse(
      code,
      value,
      `Use at most ${maxLength} lower-case letters, digits and dashes, start with a letter and do not end in a dash, as in "${slug(value, maxLength)}".`,
    );
  });
}

function slug(text: string, maxLength: number): string {
  const dashed = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^[^a-z]+|-$/g, '');
  return dashed.slice(0, maxLength).replace(/-$/, '') || 'tpu';
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/**
 * An RFC 1035 name of 10 to 30 characters, which fits the tightest limit, a service account's.
 * Changing how it is made replaces users' resources.
 */
export function defaultName(construct: Construct, salt = ''): string {
  return `${slug(construct.node.id, 21)}-${shortHash(salt + construct.node.path)}`;
}
