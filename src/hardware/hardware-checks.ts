/** Checks a shape against the catalogue. What is impossible is refused, and what is merely unlisted gets a warning. */
import { GENERATIONS } from '../catalog/generations';
import {
  generationNamed,
  labelOf,
  listedShapes,
  routesOf,
  type Shape,
  typeOfSize,
  zonesOf,
} from '../catalog/shapes';
import { chipsIn, nearestTopology } from '../catalog/topology';
import type { Route } from '../contract/route';
import { durationSeconds } from '../formats/duration';
import { nearest } from '../formats/suggestions';
import { isKnown } from '../terraform/tokens';
import type { Problems } from '../validation/problems';

const ROUTE_NAMES: Record<Route, [service: string, constructs: string]> = {
  'cloud-tpu': ['the Cloud TPU API', 'TpuVm or QueuedResource'],
  compute: ['Compute Engine', 'TpuSlice'],
  gke: ['GKE', 'TpuNodePool'],
};
const LONGEST_FLEX_START = 604_800;
const SHORTEST_MACHINE_FLEX_START = 600;

const constructsFor = (routes: readonly Route[]): string =>
  routes.map((route) => ROUTE_NAMES[route][1]).join(', or ');

export function checkRouteOffers(shape: Shape, route: Route, problems: Problems): void {
  const label = labelOf(shape);
  if (!shape.listed && isKnown(label)) {
    const remedy = `The nearest listed is ${nearestListed(shape)}. If yours is newer, describe it with Accelerator.custom.`;
    if (shape.traits && !shape.topology)
      return void problems.refuse(
        'UNKNOWN_ACCELERATOR',
        label,
        `${shape.traits.name} has no such size. ${remedy}`,
      );
    problems.warn(
      'UNLISTED_ACCELERATOR',
      label,
      `It is not in the catalogue, so it is sent unchecked. ${remedy}`,
    );
  }
  if (!shape.traits || routesOf(shape).includes(route)) return;
  const [service] = ROUTE_NAMES[route];
  const remedy = `Use ${constructsFor(routesOf(shape))}.`;
  if (!shape.routes && shape.traits.undocumentedRoutes?.includes(route)) {
    problems.warn(
      'UNLISTED_ROUTE',
      label,
      `Google does not support ${shape.traits.name} through ${service}. ${remedy}`,
    );
  } else {
    const what = shape.routes ? `This form of ${shape.traits.name}` : shape.traits.name;
    problems.refuse('ROUTE_UNSUPPORTED', label, `${what} is not offered through ${service}. ${remedy}`);
  }
}

/** `ifNewer` says what hardware that the library does not know needs on this route. */
export function refuseUnknown(shape: Shape, ifNewer: string, problems: Problems): undefined {
  const remedy = `No such accelerator is known. Did you mean ${nearestListed(shape)}? If it is newer than this library, ${ifNewer}, or use Accelerator.custom.`;
  return problems.refuse('UNKNOWN_ACCELERATOR', labelOf(shape), remedy);
}

function nearestListed(shape: Shape): string {
  const [, prefix = '', sides] = /^(.+)-(\d+(?:x\d+)+)$/.exec(shape.acceleratorType ?? '') ?? [];
  const generation = generationNamed(shape.traits?.name ?? prefix);
  if (generation)
    return typeOfSize(
      generation,
      chipsIn(nearestTopology(generation, shape.chips ?? (sides ? chipsIn(sides) : 1))),
    );
  const names = listedShapes().flatMap(
    (each) => (shape.acceleratorType ? each.acceleratorType : each.machineType) ?? [],
  );
  return nearest(shape.acceleratorType ?? shape.machineType ?? labelOf(shape), names);
}

const isAiZone = (zone: string): boolean => /-ai\d/.test(zone);
const AI_ZONES = " An AI zone may need the project's ai-zones-visibility feature.";

/** `problems` is called only when there is something to report, since this runs for every TPU. */
export function checkZone(
  shape: Shape,
  zone: string | undefined,
  flexStartOn: Route | undefined,
  problems: () => Problems,
): void {
  if (!isKnown(zone)) return;
  const flexZones = (flexStartOn && shape.traits?.flexStart?.[flexStartOn]) ?? [];
  const zones = flexZones.length > 0 ? flexZones : zonesOf(shape);
  if (zones.length === 0 || zones.includes(zone)) return;
  const what = `${flexZones.length > 0 ? 'flex-start for ' : ''}${labelOf(shape)}`;
  const remedy = `The nearest listed is ${nearest(zone, zones)}; all are ${zones.join(', ')}.${zones.some(isAiZone) ? AI_ZONES : ''}`;
  problems().warn('UNLISTED_ZONE', zone, `Google does not list ${what} there. ${remedy}`);
}

export function checkRuntime({ traits, hosts }: Shape, runtime: string, problems: Problems): void {
  const generation = traits && generationNamed(traits.name);
  if (!generation || !isKnown(runtime) || runtime === traits.runtime) return;
  const madeFor = GENERATIONS.filter(
    (each) => each.runtimePattern?.test(runtime) || each.runtime === runtime,
  );
  if (madeFor.length > 0 && !madeFor.includes(generation)) {
    const names = madeFor.map(({ name }) => name).join(', ');
    const cause = `It was made for ${names}, and on ${generation.name} a job may silently run on the CPU.`;
    problems.warn('RUNTIME_MISMATCH', runtime, `${cause} Use ${generation.runtime}, or leave it out.`);
  } else if (runtime === 'tpu-vm-base' && generation.runtime?.startsWith('v2-alpha')) {
    const cause = `That image is older than ${generation.name}, and JAX may not find the chips.`;
    problems.warn('RUNTIME_MISMATCH', runtime, `${cause} Use ${generation.runtime}, or leave it out.`);
  } else if ((hosts ?? 1) > 1 && /^tpu-vm-tf-[\d.]+(-pjrt|-se)?$/.test(runtime)) {
    const pod = runtime.replace(/(-pjrt|-se)?$/, '-pod$1');
    problems.warn('RUNTIME_MISMATCH', runtime, `That TensorFlow image is for one host. Use ${pod}.`);
  }
}

export function checkMultislice(shape: Shape, count: number, problems: Problems): void {
  if (shape.traits?.multislice !== false) return;
  const remedy = `Multislice needs TPU v4 or later; got ${labelOf(shape)}. Use a later generation, or one slice.`;
  problems.refuse('MULTISLICE_UNSUPPORTED', count, remedy);
}

export function checkFlexStart(
  shape: Shape | undefined,
  route: Route,
  maxRunDuration: string | undefined,
  problems: Problems,
): void {
  const offers = shape?.traits?.flexStart;
  if (shape && offers && !offers[route]) {
    const offering = GENERATIONS.filter((each) => each.flexStart?.[route]).map(({ name }) => name);
    const cause = `Through ${ROUTE_NAMES[route][0]}, flex-start is offered for ${offering.join(', ')}, not ${labelOf(shape)}.`;
    problems.refuse(
      'FLEX_START_LIMIT',
      { maxRunDuration },
      `${cause} Change the accelerator or the capacity type.`,
    );
  }
  const seconds = isKnown(maxRunDuration) ? durationSeconds(maxRunDuration)! : NaN;
  if (seconds > LONGEST_FLEX_START) {
    problems
      .at('maxRunDuration')
      .refuse('FLEX_START_LIMIT', maxRunDuration, 'Flex-start runs for at most 7d. Shorten it, or reserve.');
  }
  if (route !== 'cloud-tpu' && seconds < SHORTEST_MACHINE_FLEX_START) {
    problems
      .at('maxRunDuration')
      .refuse(
        'FLEX_START_LIMIT',
        maxRunDuration,
        `${ROUTE_NAMES[route][0]} needs at least 10m. Lengthen it.`,
      );
  }
}

export function checkDiskType(shape: Shape | undefined, type: string | undefined, problems: Problems): void {
  const offered = shape?.traits?.diskTypes;
  if (!offered || !isKnown(type) || offered.includes(type)) return;
  const remedy = `Use ${offered.join(' or ')}.`;
  const isRuledOut =
    GENERATIONS.some((each) => each.diskTypes?.includes(type)) ||
    (type.startsWith('pd-') && !offered.some((each) => each.startsWith('pd-')));
  if (isRuledOut)
    problems.refuse('DISK_TYPE_UNSUPPORTED', type, `${shape.traits!.name} cannot attach it. ${remedy}`);
  else
    problems.warn('UNLISTED_DISK_TYPE', type, `Google does not list it for ${shape.traits!.name}. ${remedy}`);
}
