/** Readers for durations, times, blocks and locations. */
import { formatBlock, parseBlock } from '../formats/cidr';
import { durationSeconds, mayMeanMonths } from '../formats/duration';
import { lastSegment, segmentAfter, withoutApiHost } from '../formats/resource-paths';
import { utcTime } from '../formats/time';
import { isKnown, known } from '../terraform/tokens';
import type { Problems } from './problems';
import { lowerCaseWord, matching, type Reader, refine, word } from './readers';

/** A duration, in the API's form: `5400s`. */
export const duration: Reader<string> = refine(word, (value, problems) => {
  const seconds = durationSeconds(value);
  if (seconds && mayMeanMonths(value))
    return problems.refuse(
      'INVALID_DURATION',
      value,
      'M could mean months or minutes. Write m for minutes, or d for days.',
    );
  if (seconds) return `${seconds}s`;
  const remedy =
    seconds === 0
      ? 'Make it longer than zero, or leave it out.'
      : /^[\d.]+$/.test(value)
        ? `It has no unit. Write ${value}s, ${value}m or ${value}h.`
        : 'Write it as 90m, 1h30m, 7d or 3600s. Months and years have no fixed length.';
  return problems.refuse('INVALID_DURATION', value, remedy);
});

/** The same, or `0s`. */
export const durationOrNone: Reader<string> = (value, problems) =>
  typeof value === 'string' && /^\s*0\s*[smh]?\s*$/i.test(value) ? '0s' : duration(value, problems);

/** A duration for `timeouts`. Providers parse only h, m and s, so any other spelling is converted to seconds. */
export const timeout: Reader<string> = refine(word, (value, problems) => {
  const inSeconds = duration(value, problems);
  return inSeconds && /^(\d+(\.\d+)?[hms])+$/.test(value) ? value : inSeconds;
});

export const time: Reader<string> = refine(word, (value, problems) => {
  const cause = utcTime(`${value}Z`) ? 'It has no offset from UTC.' : 'It is not a real RFC 3339 time.';
  const remedy = `${cause} Write it as 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00.`;
  return utcTime(value) ?? problems.refuse('INVALID_TIME', value, remedy);
});

/** An IPv4 block on its boundary, of the given size if there is one. */
export function cidr(prefix?: number): Reader<string> {
  return refine(word, (value, problems) => {
    const compact = value.replace(/\s*\/\s*/, '/');
    const block = parseBlock(compact);
    if (!block) {
      return problems.refuse('INVALID_CIDR', value, `Write an IPv4 block such as 10.2.0.0/${prefix ?? 20}.`);
    }
    const meant =
      (prefix ?? block.prefix) === block.prefix ? block : parseBlock(compact.replace(/\d+$/, `${prefix}`))!;
    if (formatBlock(meant) === compact) return compact;
    const cause = meant.prefix === block.prefix ? 'It is off its boundary.' : `It must be a /${prefix}.`;
    return problems.refuse('INVALID_CIDR', value, `${cause} Did you mean ${formatBlock(meant)}?`);
  });
}

export const project: Reader<string> = refine(lowerCaseWord, (value, problems) => {
  const id = value.replace(/^projects\//, '');
  return /^[a-z0-9.:_-]+$/.test(id)
    ? id
    : problems.refuse(
        'INVALID_NAME',
        value,
        "Pass the project's id, such as my-project, not its display name.",
      );
});

export const isRegion = (location: string): boolean => /^[a-z]+-[a-z]+\d+$/.test(location);

const locationLike = (example: string, ofWildcard = ''): Reader<string> =>
  refine(lowerCaseWord, (value, problems) =>
    /^[a-z0-9-]+$/.test(lastSegment(value))
      ? lastSegment(value)
      : problems.refuse(
          'INVALID_NAME',
          value,
          `Write it as Google does, such as ${example}.${value.includes('*') ? ofWildcard : ''}`,
        ),
  );

/** A zone or region, also from its self link. */
export const location = locationLike('us-east5 or us-east5-a');

const ALL_ZONES = " There is no wildcard: Accelerator.of('v6e-16').zones lists the zones that have a type.";

export const zone: Reader<string> = refine(locationLike('us-east5-a', ALL_ZONES), (value, problems) =>
  isRegion(value)
    ? problems.refuse('INVALID_VALUE', value, `That is a region. Name a zone in it, such as ${value}-a.`)
    : value,
);

export const region: Reader<string> = refine(locationLike('us-east5'), (value, problems) => {
  const parent = /^([a-z]+-[a-z]+\d+)-/.exec(value)?.[1];
  return parent
    ? problems.refuse('INVALID_VALUE', value, `That is a zone. Name its region, ${parent}.`)
    : value;
});

/** A name, path or self link of a Google resource, without the link's host. */
export const resourceLink: Reader<string> = refine(word, withoutApiHost);

/** A resource's name, or a path that ends in `COLLECTION/NAME`. */
export function linkTo(collection: string, example: string): Reader<string> {
  const pattern = new RegExp(`^(?:(?:[\\w.:-]+/)*${collection}/)?[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$`);
  return matching(pattern, `a name of lower-case letters, digits and dashes, or as ${example}`, resourceLink);
}

export const networkLink = linkTo('networks', 'projects/PROJECT/global/networks/NAME');
export const subnetworkLink = linkTo('subnetworks', 'projects/PROJECT/regions/REGION/subnetworks/NAME');

export const accountEmail = matching(
  /^(default|[^@\s]+@[^@\s]+\.[^@\s]+)$/,
  'NAME@PROJECT.iam.gserviceaccount.com',
);

/** Refuses a path in another project than that of `whose`. A project's number says nothing about its id. */
export function checkPathProject(
  path: string | undefined,
  project: string | undefined,
  whose: string,
  problems: Problems,
): void {
  const own = segmentAfter('projects', known(path));
  if (!own || !isKnown(project) || own === project || [own, project].some((each) => /^\d+$/.test(each)))
    return;
  problems.refuse(
    'CONFLICTING_PROPS',
    path,
    `It is in project ${own}, but ${whose} says ${project}. Change one of the two.`,
  );
}
