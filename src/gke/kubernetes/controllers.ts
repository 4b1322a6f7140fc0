import { TerraformElement, type TerraformResource } from 'cdktf';
import { dependOn } from '../../terraform/dependencies';
import { RawBlocks, removedBlock } from '../../terraform/raw-blocks';
import { type AnyCluster, detailsOf, readinessOf } from '../common/cluster-details';
import { HelmConnection } from './helm-connection';
import { isHelmInstalled } from './helm-peer';

const ID = 'JobSet';
const SHARED = 'SharedJobSet';
const PUBLISHED = { chart: 'oci://registry.k8s.io/jobset/charts/jobset', version: '0.10.1' };

/** The controller's release, which the first call adds. Undefined if someone else installs it. */
export function jobSetControllerOf(cluster: AnyCluster): TerraformResource | undefined {
  const { jobSet = {}, created } = detailsOf(cluster);
  if (jobSet.install === false) return undefined;
  const present = cluster.node.tryFindChild(ID) as TerraformResource | undefined;
  if (present) return present;
  const { chart = PUBLISHED.chart, version = chart === PUBLISHED.chart ? PUBLISHED.version : undefined } =
    jobSet;
  const release = HelmConnection.of(cluster, cluster).addRelease(cluster, ID, {
    name: 'jobset',
    namespace: 'jobset-system',
    createNamespace: true,
    chart,
    version,
    // Its webhook refuses every JobSet until it is ready.
    wait: true,
    timeout: 900,
    atomic: true,
    // A plan that mends access to the control plane forgets every release, so they must be adopted again. In a cluster
    // that exists the controller may be someone else's. Without a version, the provider would ask before there is a cluster.
    upgradeInstall: created !== undefined && version !== undefined,
  });
  dependOn(release, readinessOf(cluster));
  return release;
}

/**
 * Keeps the controller under the jobs of others, whatever jobs the app has. A cluster that exists may have its own, so
 * there it is not installed unasked: if the app's last job leaves, Terraform forgets the release.
 */
export function shareJobSetController(cluster: AnyCluster): void {
  const { jobSet = {}, created } = detailsOf(cluster);
  if (jobSet.install !== undefined || [ID, SHARED].some((id) => cluster.node.tryFindChild(id))) return;
  if (created && isHelmInstalled()) return void jobSetControllerOf(cluster);
  // Only an element in the release's place can tell its address.
  const from = `helm_release.${new TerraformElement(cluster, ID).friendlyUniqueId}`;
  cluster.node.tryRemoveChild(ID);
  new RawBlocks(cluster, SHARED, () => (cluster.node.tryFindChild(ID) ? {} : removedBlock(from)));
}
