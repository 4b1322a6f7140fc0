/** Readers for what describes a TPU: description, labels, network tags and metadata. */
import { literal, warnIfTerraformRewrites, withoutTokens } from './literal';
import { rfc1035Name } from './names';
import { mapOf, type Reader, refine, stringsOf, text } from './readers';
import type { Site } from './site';
import { isKnown, withStringTokens } from './tokens';

export const MAX_LABELS = 64;
const MAX_TAGS = 64;
const MAX_DESCRIPTION = 512;
const MAX_METADATA_VALUE_BYTES = 262_144;
const MAX_METADATA_BYTES = 524_288;

/** Free text. It is not yet escaped for Terraform. */
const freeText: Reader<string> = (value, site) => {
  const read = text(value, site);
  if (read !== undefined) warnIfTerraformRewrites(read, site);
  return read;
};

/** A description, escaped for Terraform. */
export const description: Reader<string> = (value, site) => {
  const read = freeText(value, site);
  if (read === undefined) return undefined;
  const length = [...withoutTokens(read)].length;
  if (length <= MAX_DESCRIPTION) return literal(read);
  return site.refuse(
    'DESCRIPTION_TOO_LONG',
    read,
    `It has ${length} characters. Cut it to ${MAX_DESCRIPTION}.`,
  );
};

export const labelValue: Reader<string> = (value, site) => {
  const read = text(typeof value === 'number' ? String(value) : value, site);
  return read && withStringTokens(read.trim());
};

const isLabelText = (value: string): boolean =>
  /^[a-z0-9_-]{0,63}$/.test(value) || /^[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]{0,63}$/u.test(value);

export const labels: Reader<Record<string, string>> = refine(mapOf(labelValue), (map, site) => {
  const rule = 'at most 63 lower-case letters, digits, _ and -';
  const entries = Object.entries(map);
  for (const [key, value] of entries) {
    if (isKnown(key) && !(isLabelText(key) && /^[^\d_-]/.test(key))) {
      site.at(key).refuse('INVALID_LABEL', value, `Rename the key "${key}": a letter, then ${rule} in all.`);
    }
    if (isKnown(value) && !isLabelText(value)) {
      const example = value
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_-]+/gu, '-')
        .slice(0, 63);
      site.at(key).refuse('INVALID_LABEL', value, `Use ${rule}, as in "${example}".`);
    }
  }
  if (entries.length > MAX_LABELS) {
    site.refuse('INVALID_LABEL', map, `It has ${entries.length} labels. Keep at most ${MAX_LABELS}.`);
  }
  return map;
});

export function checkTagCount(list: string[], site: Site): string[] | undefined {
  if (list.length <= MAX_TAGS) return list;
  return site.refuse('INVALID_TAG', list, `It comes to ${list.length} tags. Keep at most ${MAX_TAGS}.`);
}

export const tags: Reader<string[]> = refine(stringsOf(rfc1035Name(63, 'INVALID_TAG')), checkTagCount);

/** Metadata, not yet escaped for Terraform. Sizes are checked once the startup script has joined it. */
export const metadata: Reader<Record<string, string>> = refine(mapOf(freeText), (map, site) => {
  for (const [key, value] of Object.entries(map)) {
    if (isKnown(key) && !/^[a-zA-Z0-9_-]{1,127}$/.test(key)) {
      site
        .at(key)
        .refuse('INVALID_METADATA', value, `Rename the key "${key}": 1 to 127 letters, digits, _ and -.`);
    }
  }
  return map;
});

export function checkMetadataSize(
  map: Record<string, string>,
  site: Site,
  siteOf: (key: string) => Site,
): void {
  const remedy = 'Keep large content in a bucket and fetch it at boot.';
  let total = 0;
  for (const [key, value] of Object.entries(map)) {
    const bytes = Buffer.byteLength(withoutTokens(value));
    total += bytes + key.length;
    if (bytes > MAX_METADATA_VALUE_BYTES) {
      const cause = `It has ${bytes} bytes, and Google takes ${MAX_METADATA_VALUE_BYTES}.`;
      siteOf(key).refuse('INVALID_METADATA', value, `${cause} ${remedy}`);
    }
  }
  if (total >= MAX_METADATA_BYTES) {
    const cause = `Together they have ${total} bytes, and Google takes under ${MAX_METADATA_BYTES}.`;
    site.refuse('INVALID_METADATA', Object.keys(map), `${cause} ${remedy}`);
  }
}
