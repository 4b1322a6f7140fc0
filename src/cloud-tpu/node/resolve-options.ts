/** Holds each capacity option against the nodes that it is for, and puts it in the provider's form. */
import { Placement } from '../../app/placement';
import type { Shape } from '../../catalog/shapes';
import { checkFlexStart } from '../../hardware/hardware-checks';
import { type Capacity, capacityOf, DEFAULT_FLEX_START_DURATION, type FlexStart } from '../../tpu/capacity';
import type { CapacityOption } from '../../tpu/capacity-options';
import { checkHostsAt } from '../../tpu/host-location';
import { checkReservationZone } from '../../tpu/located-paths';
import { checkRegion, interfaceOn, warnIfNoEgress } from '../../tpu/network-interfaces';
import type { ShapedGroup, ShapedPlace } from '../../tpu/register';
import type { TpuProps } from '../../tpu/tpu-props';
import type { Problems } from '../../validation/problems';
import { refuseOnBeta } from '../providers/google-beta';
import type { ProviderChoice } from '../providers/provider-choice';
import type { NodeConfig } from './node-config';
import { type NodeHardware, resolveOptionHardware } from './option-hardware';

export interface ResolvedOption {
  readonly option: CapacityOption;
  readonly capacity: Capacity;
  readonly placements: Placement[];
  /** Set if it names other hardware. */
  readonly shape?: Shape;
  /** As `capacity_options` has it. */
  readonly attributes: object;
}

interface OptionNode extends NodeHardware {
  readonly config: NodeConfig;
  readonly problems: Problems;
}

interface OptionContext extends ProviderChoice {
  readonly props: TpuProps & { readonly capacityOptions?: CapacityOption[] };
  readonly nodes: readonly OptionNode[];
  /** False for a node that is created directly, which has no queue. */
  readonly queues: boolean;
}

export const REPLACED_BY_OPTIONS = 'It excludes capacityOptions. Say it in one of the options.';

export function resolveOptions(context: OptionContext, problems: Problems): ResolvedOption[] | undefined {
  const { props, nodes, provider, isBeta } = context;
  if (!props.capacityOptions) return undefined;
  if (isBeta) refuseOnBeta(props, ['capacityOptions'], problems);
  for (const {
    config: { schedulingConfig },
    problems: own,
  } of nodes)
    if (schedulingConfig)
      own.at('schedulingConfig').refuse('CONFLICTING_PROPS', schedulingConfig, REPLACED_BY_OPTIONS);

  return props.capacityOptions.map((option, index) => {
    const at = problems.at('capacityOptions').at(index);
    const {
      network,
      spot,
      flexStart,
      race,
      acceleratorType,
      zones = props.zone === undefined ? undefined : [props.zone],
      ...plain
    } = option;
    const placements = (zones ?? [undefined]).map(
      (zone) => new Placement({ project: props.project, zone }, () => provider),
    );
    const { shape, fields } = resolveOptionHardware(option, nodes, at);
    checkOption(option, shape, context, at);
    placements.forEach((placement) => checkPlace(option, placement, nodes, at));
    const networks = network && [network, ...network.extraNetworks];
    const attributes = {
      ...plain,
      ...fields,
      zones,
      spot: spot || undefined,
      race: race || undefined,
      flexStart: flexStart && { maxRunDuration: DEFAULT_FLEX_START_DURATION, ...flexStart },
      networks: networks?.map(interfaceOn),
      tags: networks?.flatMap(({ workerTag }) => workerTag ?? []),
    };
    return { option, capacity: capacityOf(option), placements, shape, attributes };
  });
}

function checkOption(
  option: CapacityOption,
  ownShape: Shape | undefined,
  { nodes, queues }: OptionContext,
  problems: Problems,
): void {
  for (const key of queues ? [] : (['flexStart', 'race', 'waitFor'] as const)) {
    const remedy =
      'It needs a queue, and a TPU VM is created at once or not at all. Use QueuedResource, or leave it out.';
    if (option[key]) problems.at(key).refuse('ROUTE_UNSUPPORTED', option[key], remedy);
  }
  if (queues && option.flexStart)
    checkNodesFlexStart(
      nodes.map(({ shape }) => ownShape ?? shape),
      option.flexStart,
      problems,
    );
  if (option.network && nodes[0]) warnIfNoEgress(option.network, nodes[0].config, problems);
}

function checkPlace(
  option: CapacityOption,
  placement: Placement,
  nodes: readonly OptionNode[],
  problems: Problems,
): void {
  checkReservationZone(option.reservationName, placement, problems.at('reservationName'));
  if (option.network) checkRegion(option.network, placement, problems);
  const replaced = option.network && {
    network: undefined,
    networkConfig: undefined,
    networkConfigs: undefined,
  };
  for (const node of nodes) {
    const advice = `That is where ${problems.prop} asks${option.network ? '' : '; an option can have a network of its own'}.`;
    node.problems.withAdvice(advice, () =>
      checkHostsAt({ ...node.config, ...replaced }, placement, node.problems),
    );
  }
}

export function checkNodesFlexStart(
  shapes: readonly Shape[],
  flexStart: FlexStart,
  problems: Problems,
): void {
  const unoffered = shapes.find(({ traits }) => traits?.flexStart && !traits.flexStart['cloud-tpu']);
  checkFlexStart(unoffered, 'cloud-tpu', flexStart.maxRunDuration, problems.at('flexStart'));
}

/** The places in which the groups may end up, for the checks and reports that span constructs. */
export function placesOf(
  options: readonly ResolvedOption[] | undefined,
  groups: readonly ShapedGroup[],
): ShapedPlace[] | undefined {
  return options?.flatMap(({ option, capacity, placements, shape }, index) =>
    placements.map((placement, position) => ({
      placement,
      prop:
        option.zones || shape
          ? `capacityOptions[${index}].zones${option.zones ? `[${position}]` : ''}`
          : 'zone',
      race: option.race ? index : undefined,
      groups: groups.map((group) => ({
        ...group,
        shape: shape ?? group.shape,
        capacity,
        network: option.network ?? group.network,
      })),
    })),
  );
}

/** With options the zone is an output, so the construct's own is in each option that names none. */
export function optionAttributes(options: readonly ResolvedOption[] | undefined): object | undefined {
  return options && { zone: undefined, capacityOptions: options.map(({ attributes }) => attributes) };
}
