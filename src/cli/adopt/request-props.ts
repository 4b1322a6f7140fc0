/** The props that say what a queued resource is. */
import { isDeepStrictEqual } from 'node:util';
import { labelOf } from '../../catalog/shapes';
import { type Field, object, STRING } from '../../contract/fields';
import { durationText } from '../../formats/duration';
import type { Node } from '../../tpu-api/node';
import { MULTISLICE_FIELDS, type QueuedResource, type Slice, slicesOf } from '../../tpu-api/queued-resource';
import type { ResourceName } from '../../tpu-api/resource-name';
import { Inexpressible, noProp, unknownFields } from './limits';
import { nodeProps, schedulingProps, shapeOf, shortReservation } from './node-props';
import { ifAny, type Props } from './props';

interface Context extends ResourceName {
  /** The nodes that exist for it. */
  readonly nodes: readonly Node[];
  readonly note: (text: string) => void;
}

const LONGEST_FLEX_START_SECONDS = 604_800;
const known = (names: string): Record<string, Field> =>
  Object.fromEntries(names.split(' ').map((name) => [name, STRING]));
const SPEC = object({ ...known('parent nodeId node'), multiNodeParams: object(MULTISLICE_FIELDS) });
const REQUEST = object({
  ...known(
    'name state createTime spot bestEffort guaranteed reservationName provisioningModel queueingPolicy runDuration',
  ),
  tpu: object({ nodeSpec: { kind: 'list', element: SPEC } }),
});

const duration = (seconds: string | undefined): string | undefined =>
  seconds && durationText(parseFloat(seconds));

export function requestProps(request: QueuedResource, context: Context): Props {
  unknownFields(request, REQUEST, []).map(noProp).forEach(context.note);
  const slices = slicesOf(request, context.name);
  if (slices.length === 0) throw new Inexpressible('it asks for no node');
  const terms = termsOf(request, slices, context);
  const prefix = multislicePrefix(slices, context.nodes);
  const propsOf = ({ node }: Slice): Props => {
    const schedulingConfig = schedulingProps(node, context, terms.spot === true);
    return nodeProps(
      node,
      { schedulingConfig },
      { ...context, isInRequest: true, slices: prefix ? slices.length : 1 },
    );
  };
  const { acceleratorType, acceleratorConfig, ...first } = propsOf(slices[0]);
  const shape = { acceleratorType, acceleratorConfig };
  if (prefix === context.name || (slices.length === 1 && slices[0].nodeId === context.name))
    return { ...shape, sliceCount: prefix ? slices.length : undefined, ...terms, ...first };
  // Only the full form can name the nodes otherwise than after the request.
  const nodeSpecs = prefix
    ? [{ multisliceParams: { nodeCount: slices.length, nodeIdPrefix: prefix }, node: propsOf(slices[0]) }]
    : slices.map((slice) => ({ nodeId: slice.nodeId, node: propsOf(slice) }));
  return { ...terms, nodeSpecs };
}

/** Google may read a multislice back slice by slice. It is one if they are alike, numbered from 0, and not known to be apart. */
function multislicePrefix(slices: readonly Slice[], nodes: readonly Node[]): string | undefined {
  const prefix = slices[0].nodeId.replace(/-\d+$/, '');
  const ids = new Set(slices.map(({ nodeId }) => nodeId));
  const isOne =
    slices.length > 1 &&
    slices.every(
      ({ node }, index) => ids.has(`${prefix}-${index}`) && isDeepStrictEqual(node, slices[0].node),
    ) &&
    (nodes.length === 0 || nodes.some(({ multisliceNode }) => multisliceNode)) &&
    shapeOf(slices[0].node).shape.traits?.multislice !== false;
  return isOne ? prefix : undefined;
}

function termsOf(request: QueuedResource, slices: readonly Slice[], context: Context): Props {
  const { guaranteed, provisioningModel: model } = request;
  const spot = Boolean(request.spot ?? request.bestEffort) || model === 'SPOT';
  const reservationName =
    shortReservation(request.reservationName, context) ?? (guaranteed?.reserved ? '-' : undefined);
  const isGuaranteed = guaranteed && !spot && (guaranteed.minDuration || !guaranteed.reserved);
  const capacity = ifAny({
    spot,
    reservationName,
    guaranteed: isGuaranteed ? { minDuration: duration(guaranteed.minDuration) } : undefined,
    provisioningModel: model === 'RESERVATION_BOUND' && (reservationName ?? '-') !== '-' && model,
  });
  const flexStart = flexStartOf(request, slices);
  if (flexStart && capacity) throw new Inexpressible(`it is flex-start and has ${Object.keys(capacity)} too`);
  return { ...capacity, flexStart, queueingPolicy: policyOf(request, context) };
}

function flexStartOf(
  { provisioningModel, runDuration }: QueuedResource,
  slices: readonly Slice[],
): Props | undefined {
  if (provisioningModel !== 'FLEX_START' && !runDuration) return undefined;
  const seconds = parseFloat(runDuration?.maxRunDuration ?? '');
  if (provisioningModel !== 'FLEX_START' || !(seconds <= LONGEST_FLEX_START_SECONDS))
    throw new Inexpressible(
      'only flex-start with a maxRunDuration of up to 7d can limit how long a request runs',
    );
  const { shape } = shapeOf(slices[0].node);
  if (shape.traits?.flexStart && !shape.traits.flexStart['cloud-tpu'])
    throw new Inexpressible(`the library refuses flex-start for ${labelOf(shape)}`);
  return { maxRunDuration: seconds === LONGEST_FLEX_START_SECONDS ? undefined : durationText(seconds) };
}

function policyOf({ queueingPolicy: policy = {} }: QueuedResource, { note }: Context): Props | undefined {
  const { validUntilDuration, validUntilTime, validAfterDuration, validAfterTime, validInterval } = policy;
  // The arms exclude each other. If Google adds the times that a duration came to, the duration is what was asked.
  if (validUntilDuration) return { validUntilDuration: duration(validUntilDuration) };
  if (validAfterDuration) return { validAfterDuration: duration(validAfterDuration) };
  const deadline = validUntilTime ?? validInterval?.endTime;
  if (Date.parse(deadline ?? '') < Date.now())
    return void note(
      `Left out: its queueingPolicy, which ran out at ${deadline} and would fail a replacement at once.`,
    );
  if (validInterval) return { validInterval: { ...validInterval } };
  return ifAny(validUntilTime ? { validUntilTime } : { validAfterTime });
}
