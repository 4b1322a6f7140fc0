/** What a plan says, and tells the delete, when an edit needs a new TPU. */
import { isDeepStrictEqual } from 'node:util';
import type { Succession } from '../../contract/private-data';
import type { TpuModel } from '../../contract/state';
import { withoutSupport } from '../../contract/support-block';
import { withoutInstanceKey } from '../../formats/resource-paths';
import { isGranted } from '../../tpu-api/status';
import { holdsTpu, phaseInState, type ResourceType } from '../resources/resource-type';
import { candidateFor, candidatesOf } from './candidates';
import type { Sides } from './compare';
import { isAbandoned } from './give-back';
import type { Notice } from './outcome';
import { wasAskedAs } from './ownership';
import type { Session } from './session';

const PROPS_NAMED = 6;

/** The provider's paths as the constructs' props. The first that matches counts. */
const PROP_NAMES: [RegExp, string][] = [
  [/^.*metadata\.startup-script$/, 'startupScript'],
  [/^.*metadata\.tpu-run-url$/, 'TpuRun'],
  [/^.*multisliceParams(\.nodeCount)?$/, 'sliceCount'],
  [/^.*\.(nodeId|nodeIdPrefix)$/, '$1'],
  [/^capacityOptions.*/, 'capacityOptions'],
  [/^nodeSpecs\.\d+\.node\./, ''],
];

/** Whether replacing the entry gives back hardware that Google has granted. */
export const givesBackGrant = <M extends TpuModel>(type: ResourceType<M>, prior: M): boolean =>
  holdsTpu(prior) && !isAbandoned(prior) && isGranted(phaseInState(type, prior));

const forbidsReplacement = <M extends TpuModel>({ config, unknowns }: Sides<M>): boolean =>
  config.allowReplacement === false || unknowns.has('allowReplacement');

/** Throws if the code forbids giving the TPU back for the attributes that changed, and warns if it does not say. */
export function consentTo<M extends TpuModel>(
  type: ResourceType<M>,
  sides: Sides<M>,
  changed: string[],
): Notice[] {
  const { prior, config } = sides;
  if (!givesBackGrant(type, prior) || config.allowReplacement) return [];
  const props = changedProps(sides, changed).join(', ');
  const ofRun =
    config.runUrl === prior.runUrl
      ? ''
      : " A run's name and bucket are part of its TPU. Its code, command and variables are not, so editing those keeps the TPU.";
  const risk = `${prior.name} is ${prior.state} in ${prior.zone}. Changing its ${props} takes a new TPU, and one that is given back may not be granted again for days.${ofRun}`;
  if (forbidsReplacement(sides))
    throw new Error(
      `${risk}\n\nallowReplacement is ${config.allowReplacement ?? 'not known until the apply'}, so nothing was changed. Undo the edit, or set allowReplacement: true.`,
    );
  // Terraform folds warnings with one summary into one, which suits a fleet's members.
  const summary = `${withoutInstanceKey(config.ownerKey ?? '')} gives back a running TPU`;
  return [
    {
      summary,
      detail: `${risk}\n\nWith allowReplacement: false such a plan fails. With true it does not warn.`,
    },
  ];
}

function changedProps<M extends TpuModel>({ prior, config }: Sides<M>, changed: string[]): string[] {
  const paths = changed
    .filter((key) => key !== 'state')
    .flatMap((key) => {
      const inside = differingPaths(prior[key as keyof M], config[key as keyof M], key);
      return inside.length > 0 ? inside : key;
    });
  const props = paths.map((path) => {
    const [pattern, name] = PROP_NAMES.find(([each]) => each.test(path)) ?? ['', ''];
    return path.replace(pattern, name).replace(/\.(\d+)/g, '[$1]');
  });
  return [...new Set(props)].slice(0, PROPS_NAMED);
}

function differingPaths(before: unknown, after: unknown, path: string): string[] {
  if (typeof before === 'string' && typeof after === 'string')
    return withoutSupport(before) === withoutSupport(after) ? [] : [path];
  if (typeof (before ?? after) !== 'object') return isDeepStrictEqual(before, after) ? [] : [path];
  const [a, b] = [before ?? {}, after ?? {}] as Record<string, unknown>[];
  if (Array.isArray(before ?? after) && a.length !== b.length) return [path];
  const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...keys].flatMap((key) => differingPaths(a[key], b[key], `${path}.${key}`));
}

export function successionOf<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  sides: Sides<M>,
  changed: string[],
): Succession {
  const { prior, config, unknowns } = sides;
  const sparesGrant = forbidsReplacement(sides) && !isAbandoned(prior);
  const others = (prior.attempts ?? []).filter(({ zone }) => zone !== prior.zone);
  const isSamePlace = prior.name === config.name && prior.project === config.project;
  if (others.length === 0 || changed.length === 0 || !isSamePlace || unknowns.paths.length > 0)
    return { sparesGrant };
  const candidates = candidatesOf(type, config, session.provider.settings.zone);
  const handsOver = others
    .map((record) => ({ option: prior.grantedOption, ...record }))
    .filter((record) => candidateFor(record, candidates) && wasAskedAs(type, config, candidates, record));
  return { sparesGrant, handsOver };
}
