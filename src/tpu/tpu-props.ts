import {
  type FileProvisioner,
  type IResolvable,
  type ITerraformDependable,
  type ITerraformIterator,
  type LocalExecProvisioner,
  type RemoteExecProvisioner,
  type SSHProvisionerConnection,
  TerraformCount,
  type TerraformMetaArguments,
  type TerraformProvider,
  type TerraformResourceLifecycle,
  type WinrmProvisionerConnection,
} from 'cdktf';
import type { Construct } from 'constructs';
import { defaultName } from '../app/default-name';
import { isIterator } from '../terraform/cdktf-internals';
import { type LifecycleAdditions, mergeLifecycle } from '../terraform/lifecycle';
import { isKnown, known } from '../terraform/tokens';
import { LIMITS } from '../validation/limits';
import { dependsOn, googleProvider, lifecycle } from '../validation/meta-arguments';
import { tpuName } from '../validation/names';
import type { Problems } from '../validation/problems';
import {
  instance,
  integer,
  listOf,
  objectOf,
  plainData,
  plainFlag,
  type Readers,
} from '../validation/readers';
import { project, timeout, zone } from '../validation/values';

/** How long Terraform waits, as durations such as `90m` or `2d`. */
export interface TpuTimeouts {
  /**
   * The time allowed for a create, any wait for capacity included.
   * @default - 1h on the Cloud TPU API (24h with `waitUntilActive`); 24h for a pool, a slice of several hosts or a
   * flex-start host; otherwise the provider's
   */
  readonly create?: string;
  /**
   * The time allowed for a change in place.
   * @default - 1h through `TpuApiProvider`, otherwise the provider's
   */
  readonly update?: string;
  /**
   * The time allowed for a delete, any wait for PROVISIONING to end included.
   * @default - 4h through `TpuApiProvider`, otherwise the provider's
   */
  readonly delete?: string;
}

/** The props that all TPU constructs share. */
export interface TpuProps {
  /**
   * The name in Google Cloud. Changing it replaces the TPU.
   * @default - the construct's id and a hash of its path, so moving the construct changes it
   */
  readonly name?: string;
  /**
   * The project's id.
   * @default - the provider's
   */
  readonly project?: string;
  /**
   * The zone, such as `us-east5-a`.
   * @default - the provider's
   */
  readonly zone?: string;
  /**
   * How long Terraform waits.
   * @default - see each field
   */
  readonly timeouts?: TpuTimeouts;
  /**
   * Refuses to destroy or replace the TPU. Only `TpuApiProvider` keeps refusing once the construct is removed
   * from the code, and only it takes a token here.
   * @default false
   */
  readonly deletionProtection?: boolean | IResolvable;
  /**
   * The provider that carries it.
   * @default - the stack's one provider that can
   */
  readonly provider?: TerraformProvider;
  /**
   * Resources and constructs that must exist before this one.
   * @default - only what its props refer to, and its `network` and `identity`
   */
  readonly dependsOn?: ITerraformDependable[];
  /**
   * Terraform's `lifecycle`. The construct may add to it.
   * @default - Terraform's defaults
   */
  readonly lifecycle?: TerraformResourceLifecycle;
}

/** The props of every TPU construct that is a single Terraform resource. */
export interface SingleTpuProps extends TpuProps {
  /**
   * Terraform's `count`. A default name gets the index.
   * @default - one TPU
   */
  readonly count?: number | TerraformCount;
  /**
   * Terraform's `for_each`. A default name gets the key.
   * @default - one TPU
   */
  readonly forEach?: ITerraformIterator;
  /**
   * Terraform's provisioners.
   * @default - none
   */
  readonly provisioners?: Array<FileProvisioner | LocalExecProvisioner | RemoteExecProvisioner>;
  /**
   * How provisioners connect.
   * @default - none
   */
  readonly connection?: SSHProvisionerConnection | WinrmProvisionerConnection;
}

export const tpuFields: Readers<TpuProps> = {
  name: tpuName,
  project,
  zone,
  timeouts: objectOf<TpuTimeouts>({ create: timeout, update: timeout, delete: timeout }),
  deletionProtection: plainFlag,
  provider: googleProvider,
  dependsOn,
  lifecycle,
};

export const singleTpuFields: Readers<SingleTpuProps> = {
  ...tpuFields,
  count: (value, problems) =>
    TerraformCount.isTerraformCount(value) ? value : integer(0, LIMITS.copies.most)(value, problems),
  forEach: instance(isIterator, 'a TerraformIterator'),
  provisioners: listOf(
    plainData((value) => 'type' in value, "a provisioner, such as { type: 'local-exec', command: '…' }"),
  ),
  connection: plainData((value) => 'host' in value, "a connection, such as { type: 'ssh', host: '…' }"),
};

/** `deletionProtection` becomes `prevent_destroy`, unless `added` says otherwise. */
export function metaArguments(props: SingleTpuProps, added: LifecycleAdditions = {}): TerraformMetaArguments {
  const { provider, dependsOn, count, forEach, connection } = props;
  // Terraform refuses an empty list of them.
  const provisioners = props.provisioners?.length ? props.provisioners : undefined;
  const lifecycle = mergeLifecycle(props.lifecycle, {
    preventDestroy: props.deletionProtection === true,
    ...added,
  });
  return { provider, dependsOn, count, forEach, provisioners, connection, lifecycle };
}

/** How many TPUs the meta-arguments make, if that is known. */
export function copiesOf({ count, forEach }: SingleTpuProps): number | undefined {
  if (forEach) return undefined;
  return known(TerraformCount.isTerraformCount(count) ? count.toTerraform() : (count ?? 1));
}

/** The expression that tells the copies of a `count` or `for_each` apart. */
export function instanceKey({
  count,
  forEach,
}: Pick<SingleTpuProps, 'count' | 'forEach'>): string | undefined {
  if (forEach) return '${each.key}';
  return count === undefined ? undefined : '${count.index}';
}

export function nameOf(construct: Construct, props: SingleTpuProps, problems: Problems): string {
  if (props.forEach && props.count !== undefined) {
    problems
      .at('count')
      .refuse('CONFLICTING_PROPS', props.count, 'It excludes forEach. Keep one of the two.');
  }
  const key = instanceKey(props);
  if (props.name === undefined) return key ? `${defaultName(construct)}-${key}` : defaultName(construct);
  if (key && isKnown(props.name) && (copiesOf(props) ?? 2) > 1) {
    const remedy = `All copies get it, and in one zone only the first can be created. Put ${key} in it, or leave it out.`;
    problems.at('name').warn('NAME_SHARED_BY_COPIES', props.name, remedy);
  }
  return props.name;
}
