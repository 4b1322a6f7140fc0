import type { ContainerCluster } from '@cdktf/provider-google/lib/container-cluster';
import type { ContainerNodePool } from '@cdktf/provider-google/lib/container-node-pool';
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultProject, defaultRegion } from '../../app/default-location';
import { defaultName } from '../../app/default-name';
import type { ITpuIdentity } from '../../app/interfaces';
import { readProps } from '../../app/read-props';
import { StackChecks } from '../../app/stack-checks';
import { TpuApis } from '../../surroundings/apis/tpu-apis';
import { TpuIdentity } from '../../surroundings/identity/tpu-identity';
import { admit } from '../../surroundings/network/network-base';
import { TpuNetwork } from '../../surroundings/network/tpu-network';
import { google } from '../../terraform/bindings';
import { beforeSynth, dependOn } from '../../terraform/dependencies';
import { keepAttributes } from '../../terraform/kept-attributes';
import { googleProviderFor } from '../../terraform/providers';
import { ALL_SCOPES } from '../../tpu/host-settings';
import type { SupportProps } from '../../validation/support-props';
import type { ClusterDetails } from '../common/cluster-details';
import { regionOf } from '../common/locate';
import { grantNodeRoles } from '../common/node-account';
import { keepClassScopes } from './class-scopes';
import type { ITpuCluster } from './cluster';
import { TpuClusterBase } from './cluster-base';
import { checkNewCluster } from './cluster-checks';
import { clusterConfig, type ResolvedCluster, systemPoolConfig } from './cluster-config';
import { clusterProps, type ExistingClusterProps, type TpuClusterProps } from './cluster-props';
import { ExistingCluster } from './existing-cluster';
import { FIXED_IN_A_CLUSTER } from './fixed-settings';
import { podRangeHasRoom } from './pod-range';

/**
 * A GKE Standard cluster that is ready for TPUs: private nodes, Workload Identity, bucket mounts and a CPU pool.
 * @example
 * const cluster = new TpuCluster(this, 'cluster');
 * cluster.addNodePool('trillium', { acceleratorType: 'v6e-16', spot: true });
 */
export class TpuCluster extends TpuClusterBase {
  /** The Terraform type, for cdktf's matchers such as `toHaveResource`. */
  public static readonly tfResourceType: string = 'google_container_cluster';

  /** A cluster that exists. It is looked up at plan, and a destroy leaves it as it was. */
  public static fromExisting(scope: Construct, id: string, props: ExistingClusterProps): ITpuCluster {
    return new ExistingCluster(scope, id, props);
  }

  /** The cluster. */
  public readonly resource: ContainerCluster;
  /** The pool of CPU nodes. */
  public readonly systemPool: ContainerNodePool;
  /** @internal */
  public readonly _details: ClusterDetails;

  constructor(scope: Construct, id: string, props: TpuClusterProps = {}) {
    super(scope, id);
    const read = readProps(this, props, clusterProps, (given, problems) => {
      const located = {
        ...given,
        project: given.project ?? googleProviderFor(this, given.provider)?.project,
        location: given.location ?? defaultRegion(this, given.provider, 'location'),
      };
      checkNewCluster(located, problems);
      return located;
    });
    const { provider, dependsOn, project = defaultProject(this, provider), location } = read;
    const support = { project, provider, dependsOn };
    const cluster: ResolvedCluster = {
      ...read,
      project,
      name: read.name ?? defaultName(this),
      network: read.network ?? new TpuNetwork(this, 'Network', { ...support, region: regionOf(location) }),
      identity: read.identity ?? this.createIdentity(support),
    };
    const { network, identity } = cluster;
    const resource = (this.resource = new (google.ContainerCluster())(
      this,
      'Default',
      clusterConfig(cluster),
    ));
    keepAttributes(resource, () => FIXED_IN_A_CLUSTER);
    if (!read.autoprovisioningScopes) keepClassScopes(resource, [identity.email, ...ALL_SCOPES]);
    this.systemPool = new (google.ContainerNodePool())(
      this,
      'SystemPool',
      systemPoolConfig(cluster, resource.id),
    );
    const created = { resource, systemPool: this.systemPool };
    this._details = { ...cluster, source: resource, created, version: read.minMasterVersion };

    admit(network, 'gke');
    grantNodeRoles(identity, { project });
    // The program may make grants after it has constructed the cluster.
    beforeSynth(this, () => dependOn(resource, [...network.prerequisites, ...identity.prerequisites]));
    if (read.enableApis !== false) TpuApis.enable(TerraformStack.of(this));
    StackChecks.of(this).add(podRangeHasRoom(this, read));
    this._connect();
  }

  /** Sets a raw Terraform attribute on the cluster, unchecked. */
  public addOverride(path: string, value: unknown): void {
    this.resource.addOverride(path, value);
  }

  private createIdentity(support: SupportProps): ITpuIdentity {
    const identity = new TpuIdentity(this, 'Nodes', support);
    identity.grantProjectRole('roles/artifactregistry.reader');
    return identity;
  }
}
