import type { Collection } from '../contract/resource-types';

export interface Zone {
  readonly project: string;
  readonly zone: string;
}

/** The parts of `projects/PROJECT/locations/ZONE/COLLECTION/NAME`. */
export interface ResourceName extends Zone {
  readonly name: string;
}

const DEFAULT_FROM = { project: 'GOOGLE_PROJECT', zone: 'GOOGLE_ZONE' };

/** Values that were tokens at synth are first seen here, and each becomes one segment of a URL. */
export function checkSegment(part: keyof ResourceName, value: string | undefined): string {
  if (!value && part !== 'name') {
    throw new Error(
      `${part} is not set. Set it on the construct or the provider, or set ${DEFAULT_FROM[part]}.`,
    );
  }
  if (/^(?!\.\.?$)[\w.~+%:-]+$/.test(value ?? '')) return value!;
  throw new Error(`${part} is ${JSON.stringify(value)}. Use only letters, digits and _ . ~ + % -.`);
}

export function resourceName({ project, zone, name }: Partial<ResourceName>): ResourceName {
  return {
    project: checkSegment('project', project),
    zone: checkSegment('zone', zone),
    name: checkSegment('name', name),
  };
}

export const parentOf = ({ project, zone }: Zone): string => `projects/${project}/locations/${zone}`;

export const pathOf = (target: ResourceName, collection: Collection): string =>
  `${parentOf(target)}/${collection}/${target.name}`;

/** Reads a full path or URL, or as much of `PROJECT/ZONE/NAME` as the defaults leave open. */
export function parseResourceName(
  id: string,
  collection: Collection,
  defaults: Partial<Zone> = {},
): ResourceName {
  const full = new RegExp(`(?:^|/)projects/([^/]+)/locations/([^/]+)/${collection}/([^/]+)$`).exec(id.trim());
  const parts = full?.slice(1) ?? id.trim().split('/');
  if (parts.length > 3) {
    throw new Error(
      `The id is "${id}". Write projects/PROJECT/locations/ZONE/${collection}/NAME, PROJECT/ZONE/NAME, ZONE/NAME or NAME.`,
    );
  }
  const [name, zone = defaults.zone, project = defaults.project] = parts.reverse();
  return resourceName({ project, zone, name });
}
