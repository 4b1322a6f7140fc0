import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { readProps } from '../../app/read-props';
import { type Review, StackChecks } from '../../app/stack-checks';
import { QUEUES_RELEASE } from '../../contract/helm-releases';
import { clusterKey, detailsOf, readinessOf } from '../../gke/common/cluster-details';
import { checkGkeVersion, FEATURES } from '../../gke/common/gke-version';
import { type ITpuNodes, nodeDetailsOf } from '../../gke/common/tpu-nodes';
import { controllerOf, forgetController, KUEUE_NAMESPACE } from '../../gke/kubernetes/controllers';
import { shownOnce } from '../../gke/kubernetes/deliveries';
import type { Fields } from '../../gke/kubernetes/fields';
import { checkHelmIsInstalled } from '../../gke/kubernetes/helm-peer';
import { supply } from '../../gke/kubernetes/install-order';
import { KubernetesObjects } from '../../gke/kubernetes/kubernetes-objects';
import { dependOn } from '../../terraform/dependencies';
import { isInTree, TreeState } from '../../terraform/tree-state';
import { Problems } from '../../validation/problems';
import { sharedObjects } from './kueue-objects';
import { checkPools, queuesProps, type TpuQueuesProps, type TpuTeamOptions } from './queue-props';
import { chipsIn, isSamePool } from './quotas';
import { DEFAULT_PRIORITY, teamName } from './team';
import { JOBS_CLUSTER_ROLE } from './team-access';
import { TpuTeam } from './tpu-team';

const RELEASE = { name: QUEUES_RELEASE, namespace: KUEUE_NAMESPACE };

/** The app's queues, by their cluster. */
const QUEUES = new TreeState<Map<string, Construct>>('queuesByCluster');

/**
 * Shares a cluster's pools among teams through Kueue: each has guaranteed chips, borrows idle ones and gives them back.
 * @example
 * const cluster = new TpuCluster(this, 'cluster');
 * const pool = cluster.addNodePool('trillium', { acceleratorType: 'v6e-16', sliceCount: 4 });
 * const queues = new TpuQueues(this, 'queues', { cluster, pools: [pool], priorities: { high: 1000 } });
 * queues.addTeam('speech', { chips: 32, members: ['user:speech-lead@example.com'] });
 */
export class TpuQueues extends KubernetesObjects {
  public readonly resource?: TerraformResource;
  private readonly props: TpuQueuesProps;
  private readonly priorities: Record<string, number>;
  private readonly teams = new Map<string, TpuTeam>();
  /** The chips of each pool that no team is guaranteed. */
  private readonly free: Map<ITpuNodes, number>;

  constructor(scope: Construct, id: string, props: TpuQueuesProps) {
    super(scope, id);
    this.props = readProps(this, props, queuesProps, (read, problems) => {
      checkPools(read, problems);
      if (read.deploy !== false) checkHelmIsInstalled(problems.at('deploy'));
      if (read.cluster) checkGkeVersion(read.cluster, [FEATURES.queues], problems);
      if (read.cluster) this.claim(read, problems.at('cluster'));
      return read;
    });
    this.priorities = { [DEFAULT_PRIORITY]: 0, ...this.props.priorities };
    this.free = new Map(this.props.pools.map((pool) => [pool, chipsIn(pool)]));
    this.resource = this.props.deploy === false ? undefined : this.deploy();
    StackChecks.addToApp(this, (review) => isInTree(this) && this.warnOfBypass(review));
  }

  /** Adds a team, with a namespace, a queue and a service account of its name. */
  public addTeam(name: string, options?: TpuTeamOptions): TpuTeam {
    const problems = Problems.root(`${this.node.path}.addTeam`);
    const clean = teamName(name, problems.at('name'))!;
    if (this.teams.has(clean))
      problems.at('name').refuse('DUPLICATE_NAME', name, 'The queues have that team already. Rename one.');
    problems.throwIfRefused();
    const queues = {
      construct: this,
      cluster: this.props.cluster,
      release: this.resource,
      free: this.free,
      priorities: Object.keys(this.priorities),
      isPatched: (): boolean =>
        ['ClusterQueue', 'Cohort'].some((kind) => this._patches.touch(kind, 'spec', 'resourceGroups')),
    };
    const team = TpuTeam._in(queues, clean, options);
    this.teams.set(clean, team);
    for (const { pool, chips } of team._quotas) this.free.set(pool, this.free.get(pool)! - chips);
    this._forgetObjects();
    return team;
  }

  /** @internal */
  protected _objects(): Fields[] {
    return [
      ...sharedObjects(this.free, this.priorities),
      JOBS_CLUSTER_ROLE,
      ...[...this.teams.values()].flatMap((team) => team._objects),
    ];
  }

  private claim({ cluster }: TpuQueuesProps, problems: Problems): void {
    const { root } = this.node;
    const all = QUEUES.get(root) ?? QUEUES.set(root, new Map());
    const other = all.get(clusterKey(cluster));
    if (other && isInTree(other))
      problems.refuse(
        'DUPLICATE_NAME',
        cluster,
        `${other.node.path} has its queues. Add the pools and teams to that.`,
      );
    else all.set(clusterKey(cluster), this);
  }

  private deploy(): TerraformResource {
    const { cluster, pools, dependsOn } = this.props;
    // Only Kueue can lift the finalizers of its objects, so it must not leave before they are gone.
    const release = this._install({ ...RELEASE, cluster, dependsOn, wait: true }, shownOnce);
    dependOn(release, [
      ...readinessOf(cluster),
      ...(['jobSet', 'kueue'] as const).flatMap((each) => controllerOf(cluster, each) ?? []),
      ...pools.flatMap((pool) => nodeDetailsOf(pool).prerequisites),
    ]);
    // An uninstall of Kueue would take its kinds with it, and so every queue.
    if (detailsOf(cluster).kueue?.install === false) forgetController(cluster, 'kueue');
    supply(cluster, { release, hasNamespace: (name) => this.teams.has(name), hasGroup: () => false });
    return release;
  }

  private warnOfBypass(review: Review): void {
    for (const { construct, runsOn } of review.ownTpus) {
      const { namespace = '' } = construct as { namespace?: string };
      const pool = runsOn && this.props.pools.find((each) => isSamePool(each, runsOn.nodes as ITpuNodes));
      if (!pool || runsOn.queue !== undefined || this.teams.has(namespace)) continue;
      const remedy = `${this.node.path} gives out all of that pool, and will not see this take part of it. Run it in a team, or on another pool.`;
      review.problemsOf(construct).at('runOn').warn('QUEUE_BYPASSED', pool, remedy);
    }
  }
}
