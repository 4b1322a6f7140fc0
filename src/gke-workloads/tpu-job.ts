import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { Demand } from '../app/inventory';
import { readProps } from '../app/read-props';
import { checkClassScopes } from '../gke/cluster/class-scopes';
import { detailsOf } from '../gke/common/cluster-details';
import { FEATURES, unmetNeed } from '../gke/common/gke-version';
import { controllerOf } from '../gke/kubernetes/controllers';
import type { Fields } from '../gke/kubernetes/fields';
import { POD_TEMPLATE } from '../gke/kubernetes/patches/patches';
import { asWritten, type Escape } from '../gke/kubernetes/text';
import { cpuDetailsOf } from '../gke/node-pool/cpu-pool';
import { beforeSynth, dependOn } from '../terraform/dependencies';
import { argument } from '../tpu/gcloud-commands';
import type { Problems } from '../validation/problems';
import { checkJobSet, demandOfJobSet } from './check-jobset';
import { expectTeamGrants, grantScratch } from './grants';
import { HEAD_JOB, jobProps, priorityOf, sizeOfJob, type TpuJobProps } from './job-props';
import { asRevisions } from './job-release';
import { jobSetOf } from './job-set';
import type { Pathways } from './pathways-props';
import { checkAdmission } from './queues/admission';
import { teamDetailsOf } from './queues/team';
import { type ResolvedWorkload, resolveWorkload } from './resolve-workload';
import { dropOwnRules, hasOnlyOwnRules, outlastEviction } from './restarts';
import { TpuWorkload } from './tpu-workload';

/**
 * A program that runs to its end on every host of one or more slices, as a JobSet. A deploy does not wait for it.
 * @example
 * const pool = new TpuCluster(this, 'cluster').addNodePool('trillium', { acceleratorType: 'v6e-16' });
 * new TpuJob(this, 'train', {
 *   runOn: pool,
 *   image: 'us-docker.pkg.dev/my-project/images/trainer:1',
 *   command: ['python', 'train.py'],
 * });
 */
export class TpuJob extends TpuWorkload {
  public readonly resource?: TerraformResource;
  /** @internal */
  protected readonly _workload: ResolvedWorkload<TpuJobProps>;

  constructor(scope: Construct, id: string, given: TpuJobProps) {
    super(scope, id);
    this._workload = readProps(this, given, jobProps, (read, problems) => {
      const workload = resolveWorkload(this, read, problems, (nodes) => sizeOfJob(read, nodes, problems));
      if (workload && read.team && !problems.refused)
        checkAdmission(
          jobSetOf(workload, asWritten, (pod) => pod),
          workload,
          problems,
        );
      return workload;
    })!;
    const { props, nodes, hostNetwork } = this._workload;
    this.resource = this._deploy(
      'TpuJob',
      asRevisions({
        patches: this._patches,
        dropsRules: props.restartOnAnyFailure === undefined,
        hasPriority: priorityOf(props) !== undefined,
      }),
    );
    expectTeamGrants(this, this._workload);
    if (props.pathways) this.preparePathways(props.pathways);
    if (this.resource) this.awaitPlatform(this.resource);
    if (hostNetwork && nodes.pool === undefined) checkClassScopes(nodes.cluster!);
  }

  /** The command that follows the output of the first host. `kubectl` must point at the cluster. */
  public get logsCommand(): string {
    const first = this._workload.props.pathways
      ? `jobset.sigs.k8s.io/replicatedjob-name=${HEAD_JOB}`
      : 'jobset.sigs.k8s.io/job-index=0,batch.kubernetes.io/job-completion-index=0';
    return this._logsOf(`--selector=${argument(`jobset.sigs.k8s.io/jobset-name=${this.name},${first}`)}`);
  }

  /** @internal */
  protected _objects(escape: Escape): Fields[] {
    const patchPod = (pod: Fields): Fields => this._patches.applyTo(pod, POD_TEMPLATE, escape);
    return [jobSetOf(this._workload, escape, patchPod), ...this._companions()];
  }

  /** @internal */
  protected override _correct(object: Fields): void {
    super._correct(object);
    if (object.kind !== 'JobSet') return;
    if (this._workload.props.restartOnAnyFailure === undefined && hasOnlyOwnRules(object))
      dropOwnRules(object);
    const { cluster } = this._workload.nodes;
    if (!unmetNeed(cluster && detailsOf(cluster).version, [FEATURES.sleepHook])) outlastEviction(object);
  }

  /** @internal */
  protected _demandOf([jobSet]: Fields[]): Demand {
    return demandOfJobSet(jobSet, this._workload);
  }

  /** @internal */
  protected _joinedSlices({ slices = Infinity }: Demand): number {
    return this._workload.nodes.shape.hosts > 1 ? slices : 1;
  }

  /** @internal */
  protected override _check(objects: Fields[], problems: Problems): void {
    const isPatched = !this._patches.isEmpty;
    if (isPatched) checkJobSet(objects[0], this._workload, problems.at('JobSet'));
    super._check(objects, problems);
    if (isPatched && this._workload.props.team) checkAdmission(objects[0], this._workload, problems);
  }

  /** A team's queues have installed the controllers, in whichever app they are. */
  private awaitPlatform(release: TerraformResource): void {
    const { props, nodes } = this._workload;
    if (props.team) return dependOn(release, teamDetailsOf(props.team).prerequisites);
    dependOn(release, [controllerOf(nodes.cluster!, 'jobSet') ?? []].flat());
  }

  private preparePathways({ runOn }: Pathways): void {
    const { resource } = this;
    const accounts = grantScratch(this, this._workload, this.identity);
    const prerequisites = (): TerraformResource[] =>
      [cpuDetailsOf(runOn), ...accounts].flatMap((each) => each.prerequisites);
    if (resource) beforeSynth(this, () => dependOn(resource, prerequisites()));
  }
}
