import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { Demand } from '../app/inventory';
import { readProps } from '../app/read-props';
import { checkClassScopes } from '../gke/cluster/class-scopes';
import { controllerOf } from '../gke/kubernetes/controllers';
import type { Fields } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import { POD_TEMPLATE } from '../gke/kubernetes/patches/patches';
import type { Escape } from '../gke/kubernetes/text';
import { dependOn } from '../terraform/dependencies';
import { argument } from '../tpu/gcloud-commands';
import type { Problems } from '../validation/problems';
import { checkJobSet, demandOfJobSet } from './check-jobset';
import { editInPlace, EXCLUSIVE_TOPOLOGY, QUEUE_LABEL } from './job-metadata';
import { jobProps, REPLICATED_JOB, sizeOfJob, type TpuJobProps } from './job-props';
import { labelsOf, METRICS_PORT, podTemplate } from './pod-template';
import { type ResolvedWorkload, resolveWorkload } from './resolve-workload';
import { TpuWorkload } from './tpu-workload';

const PORTS = [
  { name: 'tpu-runtime', containerPort: 8471 },
  { name: 'megascale', containerPort: 8080 },
  METRICS_PORT,
];

// Without this, the scheduler spreads the pods of one slice over several, and none can start.
const ONE_POOL_FOR_EACH_SLICE = {
  [EXCLUSIVE_TOPOLOGY]: 'cloud.google.com/gke-nodepool',
};

// As in xpk, a program that a signal ended, or that exits with 42, was interrupted.
const INTERRUPTED = [42, ...Array.from({ length: 129 }, (_, index) => 127 + index)];
const POD_FAILURE_POLICY = {
  rules: [
    { action: 'Count', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
    { action: 'FailJob', onExitCodes: { containerName: CONTAINER, operator: 'NotIn', values: INTERRUPTED } },
  ],
};
const NO_RESTART_AFTER_A_BUG = [
  { name: 'failedByItself', action: 'FailJobSet', onJobFailureReasons: ['PodFailurePolicy'] },
];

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

  constructor(scope: Construct, id: string, props: TpuJobProps) {
    super(scope, id);
    this._workload = readProps(this, props, jobProps, (read, problems) =>
      resolveWorkload(this, read, problems, (nodes) => sizeOfJob(read, nodes, problems)),
    )!;
    const { nodes, hostNetwork } = this._workload;
    this.resource = this._deploy('TpuJob', {
      onRevision: (revision) => editInPlace(revision, this._patches, () => this._render()[0]),
    });
    const controller = this.resource && controllerOf(nodes.cluster!, 'jobSet');
    if (controller) dependOn(this.resource!, [controller]);
    if (hostNetwork && nodes.mostSlices === undefined) checkClassScopes(nodes.cluster!);
  }

  /** The command that follows the output of the first host. `kubectl` must point at the cluster. */
  public get logsCommand(): string {
    const firstHost = 'jobset.sigs.k8s.io/job-index=0,batch.kubernetes.io/job-completion-index=0';
    return this._logsOf(`--selector=${argument(`jobset.sigs.k8s.io/jobset-name=${this.name},${firstHost}`)}`);
  }

  /** @internal */
  protected _objects(escape: Escape): Fields[] {
    const { props, nodes, slices } = this._workload;
    const { hosts } = nodes.shape;
    const { maxRestarts = nodes.isInterruptible ? 20 : 4, restartOnAnyFailure } = props;
    const pod = podTemplate(
      this._workload,
      { container: { ports: PORTS }, spec: { restartPolicy: 'Never' } },
      escape,
    );
    const job = {
      completionMode: 'Indexed',
      parallelism: hosts,
      completions: hosts,
      // A slice cannot go on without one of its hosts.
      backoffLimit: 0,
      podFailurePolicy: restartOnAnyFailure ? undefined : POD_FAILURE_POLICY,
      template: this._patches.applyTo(pod, POD_TEMPLATE, escape),
    };
    const jobSet = {
      apiVersion: 'jobset.x-k8s.io/v1alpha2',
      kind: 'JobSet',
      metadata: {
        ...this._metadata(),
        labels: { ...labelsOf(this.name), [QUEUE_LABEL]: props.queueName },
        annotations: hosts > 1 ? ONE_POOL_FOR_EACH_SLICE : undefined,
      },
      spec: {
        failurePolicy: { maxRestarts, rules: restartOnAnyFailure ? undefined : NO_RESTART_AFTER_A_BUG },
        replicatedJobs: [{ name: REPLICATED_JOB, replicas: slices, template: { spec: job } }],
      },
    };
    return [jobSet, ...this._serviceAccounts()];
  }

  /** @internal */
  protected _demandOf(jobSet: Fields): Demand {
    return demandOfJobSet(jobSet, this._workload);
  }

  /** @internal */
  protected override _check(objects: Fields[], problems: Problems): void {
    if (!this._patches.isEmpty) checkJobSet(objects[0], this._workload, problems.at('JobSet'));
    super._check(objects, problems);
  }
}
