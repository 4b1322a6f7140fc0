import { Fn, type IResolvable, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { segmentAfter } from '../../formats/resource-paths';
import { google } from '../../terraform/bindings';
import { baseName, expressionOver } from '../../terraform/expressions';
import { isKnown } from '../../terraform/tokens';
import { type ClusterSource, detailsOf, isTpuCluster } from '../common/cluster-details';
import type { ResolvedPool } from './resolve-pool';

/** The provider sends `enable_private_nodes` with any `network_config`, and as false unless it is given. */
export function needsClusterPrivacy({ props }: ResolvedPool): boolean {
  const hasFurtherNics =
    (props.network?.extraNetworks.length ?? 0) > 0 || props.acceleratorNetworkProfile !== undefined;
  return props.enablePrivateNodes === undefined && hasFurtherNics;
}

/** Whether the cluster's nodes are private by default. */
export function clusterPrivacy(scope: Construct, pool: ResolvedPool): IResolvable {
  const { cluster } = pool.props;
  const source =
    typeof cluster === 'string'
      ? lookUp(scope, pool)
      : isTpuCluster(cluster)
        ? detailsOf(cluster).source
        : (cluster as ClusterSource);
  return Token.asAny(
    Fn.try([source.interpolationForAttribute('private_cluster_config[0].enable_private_nodes'), false]),
  );
}

function lookUp(scope: Construct, { props, cluster, location, placement }: ResolvedPool): ClusterSource {
  // As in the pool itself, a cluster's path outranks the project and location that stand beside it.
  const fromPath = (collection: string, otherwise: string | undefined): string | undefined => {
    if (isKnown(cluster)) return segmentAfter(collection, cluster) ?? otherwise;
    const segment = expressionOver(
      cluster,
      (path) => `try(regex("${collection}/([^/]+)", ${path})[0], null)`,
    );
    return otherwise === undefined ? segment : Fn.coalesce([segment, otherwise]);
  };
  return new (google.DataGoogleContainerCluster())(scope, 'Cluster', {
    provider: props.provider,
    dependsOn: props.dependsOn,
    project: fromPath('projects', placement.project),
    location: fromPath('locations', location),
    name: baseName(cluster),
  });
}
