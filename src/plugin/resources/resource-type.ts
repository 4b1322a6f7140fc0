/** What the provider's two resources have in common, and what each must supply. */
import type { CapacityOption } from '../../contract/attempt-record';
import type { Attributes } from '../../contract/attributes';
import type { CapacityType } from '../../contract/capacity-type';
import type { Collection } from '../../contract/resource-types';
import { GONE, type TpuModel } from '../../contract/state';
import type { CreateOptions, Operation, Resources, TpuApi } from '../../tpu-api/client';
import type { Node, NodeBody } from '../../tpu-api/node';
import type { ResourceName } from '../../tpu-api/resource-name';
import type { Safeguards } from '../../tpu-api/safeguards';
import { hasEnded, type Phase, type TpuStatus } from '../../tpu-api/status';

export type Remote<C extends Collection = Collection> = Resources[C];

/** What differs between a node and a queued resource. `M` is Terraform's model, and `C` Google's collection. */
export interface ResourceType<M extends TpuModel = TpuModel, C extends Collection = Collection> {
  readonly name: string;
  /** The google-beta resource whose state it can take over. */
  readonly betaName: string;
  readonly collection: C;
  readonly attributes: Attributes;
  /** The attributes that Google cannot change. */
  readonly fixed: readonly string[];
  /** Present when some attributes can change in place. */
  readonly inPlace?: InPlaceChanges<M, C>;

  /** Sends the create, with the given labels added to each node. */
  create(api: TpuApi, values: M, labels: AddedLabels, options: CreateOptions): Promise<Operation>;
  /** Checks at plan the values that were tokens at synth. Google would refuse them only after the old TPU is deleted. */
  check(values: M, now: number): void;
  /** Equal for any two spellings of the same unchangeable request. */
  meaning(values: M): string;
  /** One line for each unchangeable field that differs at Google. */
  differences(values: M, remote: Remote<C>): string[];
  /** The startup script, if it could change in place but the user wants a new TPU for it. */
  scriptThatReplaces?(values: M): string | undefined;
  needsAlpha(values: M): boolean;
  /** The values with the option's capacity, network and hardware in place of their own. */
  withOption(values: M, option: CapacityOption): M;
  capacityType(values: M): CapacityType;
  /** Whether a deploy waits until it runs, and not only until it is queued. */
  waitsUntilRunning(values: M): boolean;
  /** The ids of the nodes that it makes. */
  nodeIds(values: M): string[];
  /** The nodes that it asks for, with one for all the slices of a multislice. */
  nodeBodies(values: M): NodeBody[];

  /** The first node that a resource describes, which carries its owner label. */
  firstNode(remote: Remote<C>): NodeBody | undefined;
  status(remote: Remote<C>): TpuStatus;
  phaseOf(state: string, capacityType: string | undefined): Phase;
  /** The nodes of a running resource, by id. One that Google lacks is undefined. */
  nodesOf(remote: Remote<C>, getNode: (name: string) => Promise<Node | undefined>): Promise<NodesById>;
  /** The outputs that only this type has. */
  outputs(values: M, remote: Remote<C> | undefined): Partial<M>;
  /** The attributes of a resource that Terraform did not create. */
  observe(remote: Remote<C>): Partial<M>;
}

export type NodesById = [id: string, node: Node | undefined][];

export interface AddedLabels {
  /** A node's own labels override these. */
  readonly defaults?: Record<string, string>;
  readonly owner: string;
  readonly safeguards: Safeguards;
}

export interface InPlaceChanges<M, C extends Collection> {
  /** The changeable attributes as they are now, as far as they are ours. */
  readBack(values: M, remote: Remote<C>): Partial<M>;
  /** One line for each changeable field that an update would change at Google. */
  describe(prior: M, planned: M, remote: Remote<C>): string[];
  /** Returns whether there was anything to change. */
  update(api: TpuApi, target: ResourceName, prior: M, planned: M, remote: Remote<C>): Promise<boolean>;
  /** The paths inside unchangeable attributes that can change nonetheless. */
  changeablePaths(values: M): string[];
  /** The changeable attributes that say the same in both. */
  unchangedInMeaning(prior: M, planned: M): string[];
  /** The outputs that the change alters. */
  affectedOutputs(prior: M, planned: M, isUnknown: (path: string) => boolean): string[];
  /** The changeable attributes whose change is to replace the resource nonetheless. */
  forcedReplacements(prior: M, planned: M, isUnknown: (path: string) => boolean): string[];
}

/** The values that the TPU was really asked for with. */
export function asGranted<M extends TpuModel>(type: ResourceType<M>, values: M): M {
  return values.grantedOption ? type.withOption(values, values.grantedOption) : values;
}

export function phaseInState<M extends TpuModel>(type: ResourceType<M>, values: M): Phase {
  const { state = 'CREATING', capacityType = type.capacityType(values) } = values;
  return state === GONE ? 'ended' : type.phaseOf(state, capacityType);
}

/** False for an entry that holds only what a failed create left to be deleted, or whose TPU is known to be gone. */
export const holdsTpu = ({ state, attempts }: TpuModel): boolean =>
  state !== GONE && (attempts?.some(({ capacityType }) => capacityType) ?? true);

export const isLive = <M extends TpuModel>(type: ResourceType<M>, entry: M): boolean =>
  holdsTpu(entry) && !hasEnded(phaseInState(type, entry));
