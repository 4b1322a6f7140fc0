/** The controllers that the library installs in a cluster, each as a Helm release below it. */
import { TerraformElement, type TerraformResource } from 'cdktf';
import { keysOf } from '../../formats/objects';
import { beforeSynth, dependOn } from '../../terraform/dependencies';
import { RawBlocks, removedBlock } from '../../terraform/raw-blocks';
import { type AnyCluster, detailsOf, readinessOf } from '../common/cluster-details';
import { KEPT_BY_HELM } from './chart';
import { HelmConnection } from './helm-connection';
import { isHelmInstalled } from './helm-peer';
import { patchChart } from './post-renderer';

export const KUEUE_NAMESPACE = 'kueue-system';

/** By the cluster's prop for it. The `id` is part of the release's address, and so is frozen. */
const CONTROLLERS = {
  jobSet: {
    id: 'JobSet',
    name: 'jobset',
    namespace: 'jobset-system',
    chart: 'oci://registry.k8s.io/jobset/charts/jobset',
    version: '0.10.1',
    group: 'jobset.x-k8s.io',
    values: undefined,
  },
  kueue: {
    id: 'Kueue',
    name: 'kueue',
    namespace: KUEUE_NAMESPACE,
    chart: 'oci://registry.k8s.io/kueue/charts/kueue',
    version: '0.17.8',
    group: 'kueue.x-k8s.io',
    // The chart's own limit, 512Mi, is too little to watch the pods of a large cluster.
    values: [
      JSON.stringify({ controllerManager: { manager: { resources: { limits: { memory: '4Gi' } } } } }),
    ],
  },
  leaderWorkerSet: {
    id: 'LeaderWorkerSet',
    name: 'lws',
    namespace: 'lws-system',
    chart: 'oci://registry.k8s.io/lws/charts/lws',
    version: '0.10.0',
    group: 'leaderworkerset.x-k8s.io',
    values: undefined,
  },
};

export type Controller = keyof typeof CONTROLLERS;
export const ALL_CONTROLLERS = keysOf(CONTROLLERS);
export const CONTROLLER_GROUPS = new Map(ALL_CONTROLLERS.map((each) => [CONTROLLERS[each].group, each]));

export const installedController = (
  cluster: AnyCluster,
  controller: Controller,
): TerraformResource | undefined =>
  cluster.node.tryFindChild(CONTROLLERS[controller].id) as TerraformResource | undefined;

/** The controller's release, which the first call adds. Undefined if someone else installs it. */
export function controllerOf(cluster: AnyCluster, controller: Controller): TerraformResource | undefined {
  const { id, name, namespace, values, ...published } = CONTROLLERS[controller];
  const { [controller]: options = {}, created } = detailsOf(cluster);
  if (options.install === false) return undefined;
  const present = installedController(cluster, controller);
  if (present) return present;
  const { chart = published.chart, version = chart === published.chart ? published.version : undefined } =
    options;
  const release = HelmConnection.of(cluster, cluster).addRelease(cluster, id, {
    name,
    namespace,
    createNamespace: true,
    chart,
    version,
    values,
    // Its webhook refuses every object of its kinds until it is ready.
    wait: true,
    timeout: 900,
    atomic: true,
    // The provider drops a release that it cannot reach from the state, so an install must be able to take it over. In a
    // cluster that exists the controller may be someone else's. Without a version, the provider would ask before there is a cluster.
    upgradeInstall: created !== undefined && version !== undefined,
  });
  dependOn(release, readinessOf(cluster));
  if (controller === 'kueue') prepareKueue(cluster, release);
  return release;
}

function prepareKueue(cluster: AnyCluster, release: TerraformResource): void {
  // While Kueue starts, its webhook would refuse the Deployments of the other controllers.
  const others = ALL_CONTROLLERS.filter((each) => each !== 'kueue');
  beforeSynth(release, () =>
    dependOn(
      release,
      others.flatMap((each) => installedController(cluster, each) ?? []),
    ),
  );
  // Kubernetes recreates an aggregated role whose parts are deleted with it, and an uninstall would wait for it for ever.
  const fields = { metadata: { annotations: KEPT_BY_HELM } };
  const roles = ['kueue-batch-admin-role', 'kueue-batch-user-role'];
  patchChart(
    release,
    roles.map((name) => ({ kind: 'ClusterRole', name, fields, isOptional: true })),
  );
}

/**
 * Keeps a controller under the workloads of others, whatever workloads the app has. A cluster that exists may have its
 * own, so there it is not installed unasked: if the app's last workload leaves, Terraform forgets the release.
 */
export function shareController(cluster: AnyCluster, controller: Controller): void {
  const { [controller]: options = {}, created } = detailsOf(cluster);
  if (options.install !== undefined) return;
  if (created && isHelmInstalled()) controllerOf(cluster, controller);
  else forgetController(cluster, controller);
}

/** Unless the app installs the controller, Terraform leaves one that it once installed as it is. */
export function forgetController(cluster: AnyCluster, controller: Controller): void {
  const { id } = CONTROLLERS[controller];
  const sharedId = `Shared${id}`;
  if ([id, sharedId].some((each) => cluster.node.tryFindChild(each))) return;
  // Only an element in the release's place can tell its address.
  const from = `helm_release.${new TerraformElement(cluster, id).friendlyUniqueId}`;
  cluster.node.tryRemoveChild(id);
  new RawBlocks(cluster, sharedId, () => (cluster.node.tryFindChild(id) ? {} : removedBlock(from)));
}
