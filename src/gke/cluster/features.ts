/** What a cluster needs switched on for a workload. A new cluster gets it, and one that exists is checked at plan. */
import type { TerraformResource } from 'cdktf';
import { expressionOver } from '../../terraform/expressions';
import { attributeAt } from '../../terraform/kept-attributes';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { literal } from '../../terraform/literal';
import { type AnyCluster, detailsOf } from '../common/cluster-details';

interface Feature {
  readonly what: string;
  readonly path: readonly string[];
  readonly accepted: readonly (string | boolean)[];
  /** The flag of `gcloud container clusters update`. */
  readonly flag: string;
  /** A new cluster has it anyway. */
  readonly isDefault?: boolean;
}

const driver = (what: string, block: string, flag: string, isDefault = false): Feature => ({
  what: `the ${what} driver`,
  path: ['addons_config', `${block}_csi_driver_config`, 'enabled'],
  accepted: [true],
  flag,
  isDefault,
});

const FEATURES = {
  pd: driver(
    'persistent disk',
    'gce_persistent_disk',
    '--update-addons=GcePersistentDiskCsiDriver=ENABLED',
    true,
  ),
  filestore: driver('Filestore', 'gcp_filestore', '--update-addons=GcpFilestoreCsiDriver=ENABLED'),
  lustre: driver('Lustre', 'lustre', '--update-addons=LustreCsiDriver=ENABLED'),
  gateway: {
    what: 'the Gateway API',
    path: ['gateway_api_config', 'channel'],
    accepted: ['CHANNEL_STANDARD', 'CHANNEL_EXPERIMENTAL'],
    flag: '--gateway-api=standard',
  },
  prometheus: {
    what: 'Managed Service for Prometheus',
    path: ['monitoring_config', 'managed_prometheus', 'enabled'],
    accepted: [true],
    flag: '--enable-managed-prometheus',
    isDefault: true,
  },
} satisfies Record<string, Feature>;

/** `release` is what would be installed in vain without it. */
export function requireFeature(
  cluster: AnyCluster,
  name: keyof typeof FEATURES,
  release: TerraformResource | undefined,
): void {
  const { what, path, accepted, flag, isDefault }: Feature = FEATURES[name];
  const { created, source } = detailsOf(cluster);
  if (created && !isDefault) created.resource.addOverride(path.join('.'), accepted[0]);
  // Another stack's output would fail for a block that the cluster lacks.
  if (created || !release || !cluster.node.scopes.includes(release.cdktfStack)) return;
  const condition = expressionOver(
    source.getStringAttribute(attributeAt(path)),
    (operand) => `contains(${JSON.stringify(accepted)}, try(${operand}, false))`,
  );
  const errorMessage = literal(
    `${release.node.scope!.node.path} needs ${what}, which ${cluster.node.path} lacks. Run gcloud container clusters update with ${flag}.`,
  );
  release.lifecycle = mergeLifecycle(release.lifecycle, { precondition: [{ condition, errorMessage }] });
}
