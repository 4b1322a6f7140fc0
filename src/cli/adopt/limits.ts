/** What code cannot say of a TPU. */
import type { Field } from '../../contract/fields';
import { regionOfZone, segmentAfter } from '../../formats/resource-paths';
import type { Value } from './props';

/** No code would import this TPU unchanged. The message says why. */
export class Inexpressible extends Error {}

/** Why free text would not reach Google as it is, if so. */
export function whyAltered(text: string): string | undefined {
  if (text.normalize('NFC') !== text)
    return 'is not in Unicode form NFC, to which Terraform converts all text';
  return /TfToken\[|-1\.8881\d+e\+289/.test(text) ? 'looks like one of the tokens of cdktf' : undefined;
}

/** Outside scripts, metadata values and descriptions, Terraform reads these as the start of an expression. */
export const isTemplate = (text: string): boolean => /[$%]\{/.test(text);

/** The paths of the fields that Google has and that `field` does not know. `outputs` are those that only Google sets. */
export function unknownFields(value: unknown, field: Field, outputs: readonly string[], path = ''): string[] {
  if (Array.isArray(value) && field.element)
    return [...new Set(value.flatMap((item) => unknownFields(item, field.element!, outputs, path)))];
  if (!field.fields || typeof value !== 'object') return [];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => {
    const at = path ? `${path}.${key}` : key;
    if (outputs.includes(at)) return [];
    return Object.hasOwn(field.fields!, key) ? unknownFields(inner, field.fields![key], outputs, at) : [at];
  });
}

export const noProp = (path: string): string =>
  `Left out: ${path}, for which there is no prop. The TPU keeps it, but a replacement would lack it.`;

/** The library refuses a key, subnetwork, disk or reservation that is elsewhere, which would fail the whole stack. */
export function checkPlaces(value: Value | undefined, zone: string, key = ''): void {
  if (['labels', 'metadata'].includes(key)) return;
  if (typeof value === 'object')
    return Object.entries(value).forEach(([at, inner]) => checkPlaces(inner, zone, at));
  if (!['kmsKeyName', 'subnetwork', 'sourceDisk', 'reservationName'].includes(key)) return;
  const place = segmentAfter('(?:locations|regions|zones)', String(value)) ?? zone;
  // A key may also be global, or in a group of regions such as `us`.
  if (/\d/.test(place) && ![zone, regionOfZone(zone)].includes(place))
    throw new Inexpressible(`its ${key} is in ${place}, which the library would refuse`);
}
