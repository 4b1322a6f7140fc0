import { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { EXPIRY_LABEL, MAX_LABELS, OWNER_LABEL, PROVIDER_LABELS } from '../../contract/labels';
import { type Collection, RESOURCE_TYPES } from '../../contract/resource-types';
import type { TpuModel } from '../../contract/state';
import { snakeCase } from '../../formats/snake-case';
import { needsApis } from '../../surroundings/apis/needs-apis';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { addressOf } from '../../terraform/stack-index';
import { isKnown, known } from '../../terraform/tokens';
import type { ServiceAccount } from '../../tpu/host-props';
import { instanceKey, metaArguments, type SingleTpuProps } from '../../tpu/tpu-props';
import type { Problems } from '../../validation/problems';
import { readArgument } from '../../validation/read-arguments';
import type { TpuGuards } from '../guards';

// Fails the deploy of a TPU that is merely slow. An error from the provider would taint it, and lose its queue position.
const NOT_PENDING = {
  condition: '${!self.pending}',
  errorMessage: 'The TPU is not ready yet. It is kept: deploy again to go on waiting, or destroy it.',
};

const USER_KEYED = ['labels', 'addedLabels', 'metadata'];

type Labels = Record<string, string>;

/** What a run reads and sets of a node. Its text is escaped for Terraform. */
export interface HostAttributes {
  readonly metadata?: Record<string, string>;
  readonly serviceAccount?: ServiceAccount;
  readonly autocheckpointEnabled?: unknown;
}

interface LabelledAttributes extends TpuGuards, HostAttributes, Pick<TpuModel, 'runUrl' | 'runId'> {
  labels?: Labels;
  addedLabels?: Labels;
  readonly nodeSpecs?: { readonly node: HostAttributes & { readonly labels?: Labels } }[];
  readonly deletionProtection?: unknown;
  readonly [name: string]: unknown;
}

/** A resource of TpuApiProvider. Its attributes are the construct's props in snake case. */
export class TpuApiResource extends TerraformResource {
  private readonly attributes: LabelledAttributes;

  constructor(
    scope: Construct,
    collection: Collection,
    props: SingleTpuProps & TpuGuards,
    attributes: object,
  ) {
    super(scope, 'Default', {
      // The provider keeps deletionProtection in state, where it outlasts the construct.
      ...metaArguments(props, { preventDestroy: false, postcondition: [NOT_PENDING] }),
      provider: props.provider?.alias === undefined ? undefined : props.provider,
      terraformResourceType: RESOURCE_TYPES[collection].bundled,
      terraformGeneratorMetadata: { providerName: 'tpuapi' },
    });
    needsApis(this, 'tpu', 'compute');
    const { name, project, zone, timeouts, deletionProtection, allowReplacement, expiresAfter } = props;
    const guards = { deletionProtection, allowReplacement, expiresAfter };
    this.attributes = { name, project, zone, timeouts, ...guards, ...attributes };
  }

  public get labelsInput(): Labels | undefined {
    const { labels, nodeSpecs, addedLabels } = this.attributes;
    return nodeSpecs ? { ...sharedLabels(nodeSpecs), ...addedLabels } : labels;
  }

  public get labels(): Labels {
    return this.labelsInput ?? {};
  }

  /** A node's labels change in place. A request cannot change, so only one that is created from now on gets new ones. */
  public set labels(labels: Labels) {
    readArgument(this.node.scope!.node.path, 'labels', labels, (_, problems) =>
      checkRoomForOwnLabels(labels, this.attributes, problems),
    );
    const { nodeSpecs } = this.attributes;
    if (!nodeSpecs) {
      this.attributes.labels = labels;
      return;
    }
    const own = sharedLabels(nodeSpecs);
    this.attributes.addedLabels = Object.fromEntries(
      Object.entries(labels).filter(([key, value]) => own[key] !== value),
    );
    this.lifecycle = mergeLifecycle(this.lifecycle, { ignoreChanges: ['added_labels'] });
  }

  /** Those of the node, or of each node spec. */
  public get hostAttributes(): HostAttributes[] {
    return this.attributes.nodeSpecs?.map(({ node }) => node) ?? [this.attributes];
  }

  public get isProtected(): boolean {
    return this.attributes.deletionProtection === true;
  }

  public get carriesRun(): boolean {
    return this.attributes.runUrl !== undefined;
  }

  public carryRun(run: Pick<TpuModel, 'runUrl' | 'runId'>, host: HostAttributes): void {
    const nodeSpecs = this.attributes.nodeSpecs?.map((spec) => ({
      ...spec,
      node: { ...spec.node, ...host },
    }));
    Object.assign(this.attributes, run, nodeSpecs ? { nodeSpecs } : host);
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    const key = instanceKey(this);
    return {
      ...(snakeCased(this.attributes) as object),
      owner_key: addressOf(this) + (key ? `[${key}]` : ''),
    };
  }
}

function sharedLabels([first, ...others]: NonNullable<LabelledAttributes['nodeSpecs']>): Labels {
  const entries = Object.entries(known(first.node.labels) ?? {});
  return Object.fromEntries(
    entries.filter(([key, value]) => others.every(({ node }) => node.labels?.[key] === value)),
  );
}

function snakeCased(value: unknown): unknown {
  if (typeof value !== 'object' || !isKnown(value)) return value;
  if (Array.isArray(value)) return value.map(snakeCased);
  const result: Record<string, unknown> = {};
  for (const key in value) {
    const inner = value[key as keyof object];
    if (inner !== undefined) result[snakeCase(key)] = USER_KEYED.includes(key) ? inner : snakeCased(inner);
  }
  return result;
}

export function checkRoomForOwnLabels(
  labels: Labels = {},
  { expiresAfter }: TpuGuards,
  problems: Problems,
): void {
  const added = expiresAfter === undefined ? [OWNER_LABEL] : [OWNER_LABEL, EXPIRY_LABEL];
  const taken = PROVIDER_LABELS.find((key) => key in labels);
  const count = Object.keys(labels).length;
  if (taken) {
    problems
      .at(taken)
      .refuse('INVALID_LABEL', labels[taken], 'The provider sets this label itself. Remove it.');
  } else if (count <= MAX_LABELS && count + added.length > MAX_LABELS) {
    const remedy = `Google takes ${MAX_LABELS} labels, and the provider adds ${added.join(' and ')}.`;
    problems.refuse('INVALID_LABEL', labels, `${remedy} Keep at most ${MAX_LABELS - added.length}.`);
  }
}
