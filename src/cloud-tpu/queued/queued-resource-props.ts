import type { IResolvable } from 'cdktf';
import { pick } from '../../formats/objects';
import { isKnown } from '../../terraform/tokens';
import { capacityFields, type FlexStart } from '../../tpu/capacity';
import { type CapacityOption, capacityOptions } from '../../tpu/capacity-options';
import { singleTpuFields, type SingleTpuProps } from '../../tpu/tpu-props';
import { tpuName } from '../../validation/names';
import {
  atMostOne,
  flag,
  integer,
  knownAtSynth,
  listOf,
  notEmpty,
  objectOf,
  refine,
} from '../../validation/readers';
import { duration, resourceLink, time } from '../../validation/values';
import { guardFields, type TpuGuards } from '../guards';
import { type NodeConfig, nodeFields, NOT_IN_A_NODE, provisioningModel } from '../node/node-config';
import { providerChoiceFields } from '../providers/provider-choice';

/** Several identical slices that work as one. */
export interface MultisliceParams {
  /** How many slices, from 2 to 256. */
  readonly nodeCount: number;
  /**
   * The slices are named `PREFIX-0`, `PREFIX-1` and so on.
   * @default - the request's name
   */
  readonly nodeIdPrefix?: string;
}

/** One node, or one group of identical slices, of a request. */
export interface NodeSpec {
  /** The configuration of each slice. */
  readonly node: NodeConfig;
  /**
   * The name of a single node. It excludes `multisliceParams`.
   * @default - the request's name, unless `multisliceParams` is set
   */
  readonly nodeId?: string;
  /**
   * Asks for several slices.
   * @default - a single node
   */
  readonly multisliceParams?: MultisliceParams;
  /**
   * `projects/PROJECT/locations/ZONE`.
   * @default - the request's project and zone
   */
  readonly parent?: string;
}

/** The guaranteed tier. */
export interface Guaranteed {
  /**
   * The least time for which the TPUs must be granted, such as `12h`.
   * @default - no minimum
   */
  readonly minDuration?: string;
}

/** A span of time, in RFC 3339 with an offset. */
export interface Interval {
  /**
   * When the request may first be served.
   * @default - at once
   */
  readonly startTime?: string;
  /**
   * When the request fails if it is still queued.
   * @default - never
   */
  readonly endTime?: string;
}

/** When a request may be served. Set at most one field. */
export interface QueueingPolicy {
  /**
   * Fails the request if it is still queued after this long, such as `6h`.
   * @default - no deadline
   */
  readonly validUntilDuration?: string;
  /**
   * Fails the request if it is still queued at this time, such as `2030-01-31T09:00:00Z`.
   * @default - no deadline
   */
  readonly validUntilTime?: string;
  /**
   * Holds the request back for this long.
   * @default - no delay
   */
  readonly validAfterDuration?: string;
  /**
   * Holds the request back until this time.
   * @default - no delay
   */
  readonly validAfterTime?: string;
  /**
   * Both a start and a deadline.
   * @default - neither
   */
  readonly validInterval?: Interval;
}

/** The props of `QueuedResource`. Google grants its nodes all together or not at all, and any change to them replaces the request. */
export interface QueuedResourceProps extends NodeConfig, SingleTpuProps, TpuGuards {
  /**
   * How many slices, from 1 to 256. One is named like the request, and several `NAME-0`, `NAME-1` and so on.
   * @default 1
   */
  readonly sliceCount?: number;
  /**
   * The nodes one by one, as the API has them. It excludes `sliceCount` and the props of a node.
   * @default - `sliceCount` slices of the node that `acceleratorType` and the props beside it describe
   */
  readonly nodeSpecs?: NodeSpec[];
  /**
   * Uses Spot capacity, which Google may take back at any time. It excludes `guaranteed`.
   * @default - on demand
   */
  readonly spot?: boolean | IResolvable;
  /**
   * Asks for the guaranteed tier; `{}` is enough.
   * @default - on demand
   */
  readonly guaranteed?: Guaranteed;
  /**
   * A reservation's name or path, or `-` for any that matches.
   * @default - no reservation
   */
  readonly reservationName?: string;
  /**
   * `STANDARD`, `SPOT`, or `RESERVATION_BOUND` for a calendar-mode reservation. It is sent through v2alpha1.
   * @default - what the other props imply
   */
  readonly provisioningModel?: string;
  /**
   * When the request may be served.
   * @default - at once, and with no deadline
   */
  readonly queueingPolicy?: QueueingPolicy;
  /**
   * Uses flex-start capacity, through v2alpha1. It excludes the other capacity props.
   * @default - on demand
   */
  readonly flexStart?: FlexStart;
  /**
   * Where and how the TPU may be had, best first, in place of the other capacity props. A grant is kept.
   * @default - only the zone and capacity that the other props name
   */
  readonly capacityOptions?: CapacityOption[];
  /**
   * Makes the deploy, and whatever depends on the request, wait until it is ACTIVE.
   * @default - false: the deploy ends once the request is queued, and `workerIps` is empty until a later one. With
   * `capacityOptions` it goes on until one is granted, or only the very last is left in its queue.
   */
  readonly waitUntilActive?: boolean | IResolvable;
  /**
   * Replaces a request that was preempted, has failed or has run out. google-beta cannot.
   * @default - true through `TpuApiProvider`
   */
  readonly replaceWhenEnded?: boolean | IResolvable;
  /**
   * Never creates it again once it has been created, even when its job has deleted it. An edit still does. google-beta cannot.
   * @default - false: one that no longer exists is created again
   */
  readonly runOnce?: boolean | IResolvable;
}

const MAX_SLICES = 256;

const nodeCount = refine(integer(-Infinity), (count, problems) => {
  if (count >= 2 && count <= MAX_SLICES) return count;
  const remedy =
    count < 2 ? 'For one slice, use nodeId in place of multisliceParams.' : 'Use fewer, larger slices.';
  return problems.refuse(
    'INVALID_SLICE_COUNT',
    count,
    `A multislice has 2 to ${MAX_SLICES} slices. ${remedy}`,
  );
});

const nodeSpec = objectOf<NodeSpec>(
  {
    node: objectOf(nodeFields, { misplacedProps: NOT_IN_A_NODE }),
    nodeId: tpuName,
    multisliceParams: objectOf<MultisliceParams>(
      { nodeCount, nodeIdPrefix: tpuName },
      { required: { nodeCount: '2' } },
    ),
    parent: refine(resourceLink, (value, problems) =>
      /^projects\/[^/]+\/locations\/[^/]+$/.test(value)
        ? value
        : problems.refuse('INVALID_VALUE', value, 'Write projects/PROJECT/locations/ZONE, or leave it out.'),
    ),
  },
  { required: { node: "{ acceleratorType: 'v6e-16' }" } },
);

// It is only a warning, since the request may have been served in time.
const deadline = refine(time, (value, problems) => {
  if (Date.parse(value) < Date.now())
    problems.warn(
      'TIME_IN_THE_PAST',
      value,
      'It has passed, so a new request would fail. Set a later time, or use validUntilDuration.',
    );
  return value;
});

const interval = refine(objectOf<Interval>({ startTime: time, endTime: deadline }), (span, problems) => {
  const { startTime, endTime } = span;
  if (!isKnown(startTime) || !isKnown(endTime) || Date.parse(startTime) < Date.parse(endTime)) return span;
  return problems
    .at('endTime')
    .refuse('INVALID_TIME', endTime, `Make it later than startTime, ${startTime}.`);
});

const policyArms = {
  validUntilDuration: duration,
  validUntilTime: deadline,
  validAfterDuration: duration,
  validAfterTime: time,
  validInterval: interval,
};

export const queuedResourceProps = objectOf<QueuedResourceProps>(
  {
    ...nodeFields,
    ...capacityFields,
    sliceCount: refine(knownAtSynth(integer(-Infinity)), (count, problems) =>
      count >= 1 && count <= MAX_SLICES
        ? count
        : problems.refuse('INVALID_SLICE_COUNT', count, `Ask for 1 to ${MAX_SLICES} slices.`),
    ),
    nodeSpecs: refine(
      listOf(refine(nodeSpec, (spec, problems) => atMostOne(spec, ['nodeId', 'multisliceParams'], problems))),
      notEmpty('Ask for at least one node.'),
    ),
    guaranteed: objectOf<Guaranteed>(
      { minDuration: duration },
      {
        misplacedProps: { reserved: "Set reservationName: '-' on the request, as gcloud's --reserved does." },
      },
    ),
    provisioningModel,
    queueingPolicy: refine(objectOf<QueueingPolicy>(policyArms), (policy, problems) => {
      const [first, ...others] = Object.keys(policy) as (keyof QueueingPolicy)[];
      const remedy = `It excludes ${first}. Keep one; a start with a deadline goes in validInterval.`;
      others.forEach((arm) => problems.at(arm).refuse('CONFLICTING_PROPS', policy[arm], remedy));
      return policy;
    }),
    capacityOptions,
    waitUntilActive: flag,
    replaceWhenEnded: flag,
    runOnce: flag,
    ...guardFields,
    ...singleTpuFields,
    ...providerChoiceFields,
  },
  {
    misplacedProps: {
      ...pick(NOT_IN_A_NODE, ['topology', 'machineType']),
      replaceOnScriptChange: 'Google cannot change a request, so a new script always replaces it.',
      nodeCount: 'Use sliceCount.',
      multisliceParams: 'Use sliceCount, or nodeSpecs.',
    },
  },
);
