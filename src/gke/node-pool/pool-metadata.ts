/**
 * Makes a new shape replace a pool. The provider would plan it in place, which GKE cannot do, but it does replace a pool
 * whose metadata changes. So each pool gets a marker, a metadata key named after its shape, which is in `ignore_changes`.
 * After a change of shape the old key is no longer ignored, and its removal replaces the pool. A pool that was deployed
 * without a marker plans no change, because the new key is ignored.
 */
import { Fn, type TerraformResource, Token } from 'cdktf';
import { POOL_SHAPE_KEY } from '../../contract/labels';
import { beforeSynth } from '../../terraform/dependencies';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { isKnown } from '../../terraform/tokens';
import type { ResolvedPool } from './resolve-pool';

function shapeMarker({ shape: { machineType, hosts, topology } }: ResolvedPool): string {
  return `${POOL_SHAPE_KEY}${machineType}${hosts > 1 ? `-${topology}` : ''}`;
}

/** Runs at synth, because a user who assigns `resource.lifecycle` would otherwise drop this entry and replace the pool. */
export function ignoreShapeMarker(resource: TerraformResource, pool: ResolvedPool): void {
  const ignoreChanges = [`node_config[0].metadata["${shapeMarker(pool)}"]`];
  beforeSynth(resource, () => (resource.lifecycle = mergeLifecycle(resource.lifecycle, { ignoreChanges })));
}

export function poolMetadata(pool: ResolvedPool): Record<string, string> {
  const { metadata = {} } = pool;
  // GKE adds the first key, and the provider would replace the pool to remove it.
  const added = { 'disable-legacy-endpoints': 'true', [shapeMarker(pool)]: 'true' };
  return isKnown(metadata) ? { ...added, ...metadata } : Token.asStringMap(Fn.merge([added, metadata]));
}
