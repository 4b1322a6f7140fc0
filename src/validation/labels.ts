import { MAX_LABELS } from '../contract/labels';
/** Readers for what describes a TPU: description, labels, network tags and metadata. */
import { literal, withoutTokens } from '../terraform/literal';
import { isKnown } from '../terraform/tokens';
import { rfc1035Name } from './names';
import type { Problems } from './problems';
import { mapOf, type Reader, refine, stringsOf, text, trimmedText } from './readers';

const MAX_TAGS = 64;
const MAX_DESCRIPTION = 512;
const MAX_METADATA_VALUE_BYTES = 262_144;
const MAX_METADATA_BYTES = 524_288;

export function warnIfTerraformRewrites(text: string, problems: Problems): void {
  if (text.normalize('NFC') === text) return;
  problems.warn(
    'TEXT_NOT_NFC',
    text,
    "Terraform converts all text to Unicode NFC, which changes these bytes. Call normalize('NFC') on it, or base64-encode it.",
  );
}

/** Free text. It is not yet escaped for Terraform. */
export const freeText: Reader<string> = (value, problems) => {
  const read = text(value, problems);
  if (read !== undefined) warnIfTerraformRewrites(read, problems);
  return read;
};

/** A description, escaped for Terraform. */
export const description: Reader<string> = (value, problems) => {
  const read = freeText(value, problems);
  if (read === undefined) return undefined;
  const length = [...withoutTokens(read)].length;
  if (length <= MAX_DESCRIPTION) return literal(read);
  return problems.refuse(
    'DESCRIPTION_TOO_LONG',
    read,
    `It has ${length} characters. Cut it to ${MAX_DESCRIPTION}.`,
  );
};

export const labelValue: Reader<string> = (value, problems) =>
  trimmedText(typeof value === 'number' ? String(value) : value, problems);

const isLabelText = (value: string): boolean =>
  /^[a-z0-9_-]{0,63}$/.test(value) || /^[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]{0,63}$/u.test(value);

export const labels: Reader<Record<string, string>> = refine(mapOf(labelValue), (map, problems) => {
  const rule = 'at most 63 lower-case letters, digits, _ and -';
  const entries = Object.entries(map);
  for (const [key, value] of entries) {
    if (isKnown(key) && !(isLabelText(key) && /^[^\d_-]/.test(key))) {
      problems
        .at(key)
        .refuse('INVALID_LABEL', value, `Rename the key "${key}": a letter, then ${rule} in all.`);
    }
    if (isKnown(value) && !isLabelText(value)) {
      const example = value
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_-]+/gu, '-')
        .slice(0, 63);
      problems.at(key).refuse('INVALID_LABEL', value, `Use ${rule}, as in "${example}".`);
    }
  }
  if (entries.length > MAX_LABELS) {
    problems.refuse('INVALID_LABEL', map, `It has ${entries.length} labels. Keep at most ${MAX_LABELS}.`);
  }
  return map;
});

export function checkTagCount(list: string[], problems: Problems): string[] | undefined {
  if (list.length <= MAX_TAGS) return list;
  return problems.refuse('INVALID_TAG', list, `It comes to ${list.length} tags. Keep at most ${MAX_TAGS}.`);
}

export const tags: Reader<string[]> = refine(stringsOf(rfc1035Name(63, 'INVALID_TAG')), checkTagCount);

/** Metadata, not yet escaped for Terraform. Sizes are checked once the startup script has joined it. */
export const metadata: Reader<Record<string, string>> = refine(mapOf(freeText), (map, problems) => {
  for (const [key, value] of Object.entries(map)) {
    if (isKnown(key) && !/^[a-zA-Z0-9_-]{1,127}$/.test(key)) {
      problems
        .at(key)
        .refuse('INVALID_METADATA', value, `Rename the key "${key}": 1 to 127 letters, digits, _ and -.`);
    }
  }
  return map;
});

export function checkMetadataSize(
  map: Record<string, string>,
  problems: Problems,
  problemsOf: (key: string) => Problems,
): void {
  const remedy = 'Keep large content in a bucket and fetch it at boot.';
  let total = 0;
  for (const [key, value] of Object.entries(map)) {
    const bytes = Buffer.byteLength(withoutTokens(value));
    total += bytes + key.length;
    if (bytes > MAX_METADATA_VALUE_BYTES) {
      const cause = `It has ${bytes} bytes, and Google takes ${MAX_METADATA_VALUE_BYTES}.`;
      problemsOf(key).refuse('INVALID_METADATA', value, `${cause} ${remedy}`);
    }
  }
  if (total >= MAX_METADATA_BYTES) {
    const cause = `Together they have ${total} bytes, and Google takes under ${MAX_METADATA_BYTES}.`;
    problems.refuse('INVALID_METADATA', Object.keys(map), `${cause} ${remedy}`);
  }
}

/** The form of a Kubernetes label's value, and of its key after any prefix. */
export const isKubernetesLabelName = (text: string): boolean => /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i.test(text);
