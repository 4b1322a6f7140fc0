/** Decides whether the code still asks for the TPU that exists. */
import { isDeepStrictEqual } from 'node:util';
import { type CapacityOption, HARDWARE } from '../../contract/attempt-record';
import { CapacityType } from '../../contract/capacity-type';
import type { TpuModel } from '../../contract/state';
import { keysOf, pick } from '../../formats/objects';
import type { Unknowns } from '../protocol/values';
import { differenceLine } from '../resources/differences';
import { grantedHardware, hardwareOf, isSameHardware, optionFor } from '../resources/hardware';
import { asGranted, holdsTpu, type ResourceType } from '../resources/resource-type';
import { Action } from './action';
import type { Notice } from './outcome';
import type { Session } from './session';

export interface Sides<M> {
  readonly prior: M;
  readonly config: M;
  readonly unknowns: Unknowns;
}

interface Comparison {
  /** The attributes that need a new TPU. */
  readonly changed: string[];
  readonly warnings: Notice[];
  readonly grantedOption?: CapacityOption;
}

const LINES_SHOWN = 20;
/** Terraform replaces only for an attribute that changes, which `state` does even if the options have not. */
const NO_OPTION_ALLOWS = ['capacityOptions', 'state'];

export function importNeverReplaces({ name }: TpuModel, lines: string[]): Error {
  return new Error(
    `${name} cannot be imported as the code describes it. An import never replaces a TPU, so nothing was changed.\n\n` +
      `${lines.slice(0, LINES_SHOWN).join('\n')}\n\nMake the code say what Google has, and deploy. Any change can follow in a later deploy.`,
  );
}

const DECIDING = ['zones', 'spot', 'reservationName', ...keysOf(HARDWARE)];

/** The options that allow the zone and capacity type in use. */
function optionsInPlace<M extends TpuModel>(
  { provider }: Session,
  type: ResourceType<M>,
  { prior, config, unknowns }: Sides<M>,
): CapacityOption[] {
  const capacityType = prior.capacityType ?? type.capacityType(prior);
  return (config.capacityOptions ?? []).filter(
    (option, index) =>
      !DECIDING.some((key) => unknowns.has(`capacityOptions.${index}.${key}`)) &&
      (option.zones ?? [provider.settings.zone ?? prior.zone]).includes(prior.zone) &&
      type.capacityType(type.withOption(config, option)) === capacityType,
  );
}

/** The unknown paths that could turn out to need a new TPU. */
function undecided<M extends TpuModel>(type: ResourceType<M>, { config, unknowns }: Sides<M>): string[] {
  const fixed = ['name', 'project', 'zone', ...type.fixed];
  const changeable = type.inPlace?.changeablePaths(config) ?? [];
  return unknowns.paths.filter((path) => fixed.includes(path.split('.')[0]) && !changeable.includes(path));
}

export function compareWithPrior<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  sides: Sides<M>,
): Comparison {
  const { prior, config, unknowns } = sides;
  const unknown = undecided(type, sides);
  const forced = type.inPlace?.forcedReplacements(prior, config, (path) => unknowns.has(path)) ?? [];
  if (unknown.length > 0) {
    const summary = `${prior.name} will be replaced, because ${unknown[0]} is not known until the apply`;
    const detail =
      'If that value will not change, deploy what it refers to first, with -target, and the TPU is kept.';
    return {
      changed: [...new Set(unknown.map((path) => path.split('.')[0]))],
      warnings: [{ summary, detail }],
    };
  }
  const differing = (keys: readonly string[]): string[] =>
    keys.filter((key) => !isDeepStrictEqual(config[key as keyof M], prior[key as keyof M]));
  const hunts = config.capacityOptions !== undefined || unknowns.has('capacityOptions');
  const moved = differing(hunts ? ['name', 'project'] : ['name', 'project', 'zone']);
  if (moved.length > 0) return { changed: moved, warnings: [] };

  const edited = differing([...type.fixed, 'capacityOptions']);
  const granted = asGranted(type, prior);
  const isSame = (wanted: M, has: M): boolean =>
    type.meaning({ ...wanted, zone: prior.zone }) === type.meaning(has);
  const hardware = hardwareOf(type, granted);
  const hasHardware = (wanted: M): boolean => isSameHardware(hardwareOf(type, wanted), hardware);
  // The state may hold a grant that was asked for before the last edit, so there need be no edit to show.
  const notAllowed = { changed: edited.length > 0 ? edited : NO_OPTION_ALLOWS, warnings: [] };
  if (!hunts) {
    if (!hasHardware(config)) return notAllowed;
    return { changed: edited.length === 0 || isSame(config, granted) ? forced : edited, warnings: [] };
  }

  // A granted TPU survives any edit that still allows its zone, capacity type, hardware and runtime.
  const inPlace = optionsInPlace(session, type, sides);
  if (inPlace.length === 0 && holdsTpu(prior)) return { changed: NO_OPTION_ALLOWS, warnings: [] };
  const withHardware = (options: CapacityOption[]): CapacityOption[] =>
    options.filter((option) => hasHardware(type.withOption(config, option)));
  const allowing = withHardware(inPlace);
  // One that is gone is in no place, and only an edit that no option survives asks for another.
  const isAllowed = holdsTpu(prior)
    ? allowing.length > 0
    : edited.length === 0 || withHardware(config.capacityOptions ?? [{}]).length > 0;
  if (!isAllowed) return notAllowed;
  const networkOf = ({ networks, tags }: CapacityOption): CapacityOption => ({ networks, tags });
  const option = [prior.grantedOption ?? [], { ...allowing[0], ...networkOf({}) }, allowing]
    .flat()
    .find((each) =>
      isSame(type.withOption(config, { ...networkOf(each), ...hardware }), type.withOption(granted, {})),
    );
  const grantedOption = option && optionFor(type, config, option, hardware);
  return { changed: grantedOption ? forced : edited, warnings: [], grantedOption };
}

/** For an import, whose state holds Google's defaults as well as what was asked for. It throws rather than replace. */
export async function compareWithGoogle<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  sides: Sides<M>,
): Promise<Comparison> {
  const { prior, config } = sides;
  const unknown = undecided(type, sides).map(
    (path) => `${path}: it is not known until the apply. Deploy what it refers to first.`,
  );
  if (unknown.length > 0) throw importNeverReplaces(prior, unknown);
  const action = new Action(session, type, prior, 'read', { seesEveryField: true });
  const remote = await session.listings.get(action.api, type.collection, action.nameIn(prior.zone));
  if (!remote) throw new Error(`${prior.id} no longer exists. Plan again.`);

  const inPlace = optionsInPlace(session, type, sides);
  const hardware = grantedHardware(type, prior);
  // If none has the hardware, the first gives the differences to show.
  const grantedOption =
    inPlace.find((option) => isSameHardware(hardwareOf(type, type.withOption(config, option)), hardware)) ??
    inPlace.at(0);
  const { name, project, zone } = prior;
  const wanted = { ...config, name, project, zone, grantedOption };
  const inUse = `${zone} ${prior.capacityType ?? CapacityType.ON_DEMAND}`;
  const lines = [
    ...(['name', 'project', 'zone'] as const)
      .filter((key) => config[key] !== undefined && config[key] !== prior[key])
      .map((key) => differenceLine(key, config[key], prior[key])),
    ...(config.capacityOptions && !grantedOption
      ? [`capacityOptions: none of them allows what Google has, ${inUse}`]
      : type.differences(asGranted(type, wanted), remote)),
  ];
  if (lines.length > 0) throw importNeverReplaces(prior, lines);

  const isLive = type.status(remote).phase === 'running';
  const updates = (isLive && type.inPlace?.describe(prior, wanted, remote)) || [];
  const detail = `${updates.join('\n')}\n\nTo leave it as it is, make the code say what Google has.`;
  return {
    changed: [],
    warnings: updates.length > 0 ? [{ summary: `${name} will be changed in place`, detail }] : [],
    grantedOption,
  };
}

/** The prior value of each attribute that the code only spells otherwise, so that the plan shows no change for it. */
export function priorSpellings<M extends TpuModel>(
  type: ResourceType<M>,
  { prior, config, unknowns }: Sides<M>,
): Partial<M> {
  const located = { ...config, project: prior.project, zone: prior.zone };
  const changeable = type.inPlace?.changeablePaths(config).map((path) => path.split('.')[0]) ?? [];
  const isRespelt = (key: keyof M & string): boolean =>
    !changeable.includes(key) && type.meaning({ ...located, [key]: prior[key] }) === type.meaning(located);
  // Terraform takes the prior value in place of the code's only when both are set.
  const differs = (key: keyof M & string): boolean =>
    prior[key] !== undefined &&
    config[key] !== undefined &&
    !unknowns.has(key) &&
    !isDeepStrictEqual(prior[key], config[key]);
  const fixed = (type.fixed as (keyof M & string)[]).filter(differs).filter(isRespelt);
  const others = (type.inPlace?.unchangedInMeaning(prior, config) ?? []) as (keyof M & string)[];
  return pick(prior, [...fixed, ...others.filter(differs)]) as Partial<M>;
}
