import type { Values } from '../protocol/values';

export type Collection = 'nodes' | 'queuedResources';

export interface Place {
  readonly project: string;
  readonly zone: string;
  readonly name: string;
}

const DEFAULT_FROM = { project: 'GOOGLE_PROJECT', zone: 'GOOGLE_ZONE' };

/** Values that were tokens at synth are first seen here, and each becomes one segment of a URL. */
export function checkSegment(attribute: keyof Place, value: string | undefined): string {
  if (!value && attribute !== 'name') {
    throw new Error(
      `${attribute} is not set. Set it on the construct or the provider, or set ${DEFAULT_FROM[attribute]}.`,
    );
  }
  if (/^(?!\.\.?$)[\w.~+%:-]+$/.test(value ?? '')) return value!;
  throw new Error(`${attribute} is ${JSON.stringify(value)}. Use only letters, digits and _ . ~ + % -.`);
}

export function placeOf({ project, zone, name }: Values): Place {
  return {
    project: checkSegment('project', project),
    zone: checkSegment('zone', zone),
    name: checkSegment('name', name),
  };
}

export const parentOf = ({ project, zone }: Place): string => `projects/${project}/locations/${zone}`;

export const pathOf = (place: Place, collection: Collection): string =>
  `${parentOf(place)}/${collection}/${place.name}`;

export function parseImportId(id: string, collection: Collection, defaults: Partial<Place>): Place {
  const full = new RegExp(`(?:^|/)projects/([^/]+)/locations/([^/]+)/${collection}/([^/]+)$`).exec(id.trim());
  const parts = full?.slice(1) ?? id.trim().split('/');
  if (parts.length > 3) {
    throw new Error(
      `The id is "${id}". Write projects/PROJECT/locations/ZONE/${collection}/NAME, PROJECT/ZONE/NAME, ZONE/NAME or NAME.`,
    );
  }
  const [name, zone = defaults.zone, project = defaults.project] = parts.reverse();
  return placeOf({ project, zone, name });
}
