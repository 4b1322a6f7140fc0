import { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { EXPIRY_LABEL, MAX_LABELS, OWNER_LABEL, PROVIDER_LABELS } from '../../contract/labels';
import { type Collection, RESOURCE_TYPES } from '../../contract/resource-types';
import { snakeCase } from '../../formats/snake-case';
import { needsApis } from '../../surroundings/apis/needs-apis';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { addressOf } from '../../terraform/stack-index';
import { isKnown, known } from '../../terraform/tokens';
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

interface LabelledAttributes extends TpuGuards {
  labels?: Labels;
  addedLabels?: Labels;
  readonly nodeSpecs?: { readonly node: { readonly labels?: Labels } }[];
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
