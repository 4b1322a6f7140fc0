import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { Demand } from '../../app/inventory';
import { readProps } from '../../app/read-props';
import { EXPOSURE_RELEASE_PREFIX } from '../../contract/helm-releases';
import { requireFeature } from '../../gke/cluster/features';
import { controllerOf } from '../../gke/kubernetes/controllers';
import { copyOf, type Fields, plain, valueAt } from '../../gke/kubernetes/fields';
import { POD_TEMPLATE } from '../../gke/kubernetes/patches/patches';
import type { Escape } from '../../gke/kubernetes/text';
import { dependOn } from '../../terraform/dependencies';
import { isKnown, withStringTokens } from '../../terraform/tokens';
import { argument } from '../../tpu/gcloud-commands';
import type { Problems } from '../../validation/problems';
import type { Reader } from '../../validation/readers';
import { type Pod, podsOf } from '../pod';
import { resolveWorkload } from '../resolve-workload';
import { TpuWorkload } from '../tpu-workload';
import { autoscalingObjects } from './autoscaling';
import { checkPatchedService, checkServedPorts } from './check-service';
import {
  copiesOf,
  disruptionBudgetOf,
  isMultiHost,
  serverPod,
  serversOf,
  type Service,
  serviceNameOf,
  serviceOf,
} from './copies';
import { Exposure, isExposureObject } from './exposure';
import { metricsAdapterOf } from './metrics-adapter';
import { completePodLife } from './pod-life';
import { readyHookOf, rollBackUnlessReady } from './ready-hook';
import { sizeOfService } from './resolve-service';
import { secondsIn } from './rollout-props';
import { DEFAULT_PORT, serviceProps, type TpuServiceProps } from './service-props';

/** Google takes minutes to build or remove a load balancer. */
const EXPOSURE_TIMEOUT_SECONDS = 1200;

/**
 * A server with one copy on each slice: a Deployment on single hosts, and a LeaderWorkerSet on several.
 * @example
 * const pool = new TpuCluster(this, 'cluster').addNodePool('hosts', { acceleratorType: 'v6e-4' });
 * new TpuService(this, 'llm', {
 *   runOn: pool,
 *   image: 'us-docker.pkg.dev/my-project/images/server:1',
 *   readinessPath: '/health',
 * });
 */
export class TpuService extends TpuWorkload {
  public readonly resource?: TerraformResource;
  /** @internal */
  protected readonly _workload: Service;
  private readonly exposure?: Exposure;

  constructor(scope: Construct, id: string, props: TpuServiceProps) {
    super(scope, id);
    this._workload = readProps(this, props, this._reader(), (read, problems) =>
      resolveWorkload(this, read, problems, (nodes) => ({
        ...sizeOfService(read, nodes, problems),
        needsCluster: read.expose !== undefined || read.autoscaling !== undefined,
      })),
    )!;
    const { expose, autoscaling, rollout } = this._workload.props;
    const cluster = this._workload.nodes.cluster!;
    this.exposure = expose && new Exposure(this, this._workload);
    const release = (this.resource = this._deploy('TpuService'));
    this.exposure?.prepare(release && this.installExposure(release));
    if (!release) return;
    if (isMultiHost(this._workload))
      dependOn(release, [controllerOf(cluster, 'leaderWorkerSet') ?? []].flat());
    if (autoscaling) {
      requireFeature(cluster, 'prometheus', release);
      dependOn(release, [metricsAdapterOf(cluster) ?? []].flat());
    }
    if (rollout?.waitUntilReady) rollBackUnlessReady(release, secondsIn(rollout.waitUntilReady));
  }

  /** The service's address inside the cluster. */
  public get url(): string {
    const { port = DEFAULT_PORT } = this._workload.props;
    const host = `${serviceNameOf(this._workload)}.${this.namespace}.svc.cluster.local`;
    return withStringTokens(`http://${host}:${port}`);
  }

  /** Where to connect, as a URL: the load balancer or the gateway of `expose`, and without one `url`. */
  public get address(): string {
    return this.exposure?.url ?? this.url;
  }

  /** The command that follows the output of one copy. `kubectl` must point at the cluster. */
  public get logsCommand(): string {
    return this._logsOf(
      argument(isMultiHost(this._workload) ? `pod/${this.name}-0` : `deployment/${this.name}`),
    );
  }

  /** @internal */
  protected _reader(): Reader<TpuServiceProps> {
    return serviceProps;
  }

  /** @internal */
  protected _objects(escape: Escape): Fields[] {
    const service = this._workload;
    const { autoscaling, rollout } = service.props;
    const metadata = this._metadata();
    const pod = copyOf(this._patches.applyTo(serverPod(service, escape), POD_TEMPLATE, escape));
    if (!this.hasFirstForm) this.completePod(pod as unknown as Pod);
    const copies = copiesOf(service, metadata, pod, escape);
    if (!this.hasFirstForm) this.leaveCountOpen(copies);
    return [
      copies,
      serviceOf(service, { ...metadata, name: serviceNameOf(service) }),
      ...this._companions(),
      ...(this.hasFirstForm || rollout?.disruptionBudget === false
        ? []
        : [disruptionBudgetOf(service, metadata)]),
      ...(autoscaling ? autoscalingObjects(autoscaling, copies, metadata, serversOf(service)) : []),
      ...(rollout?.waitUntilReady ? readyHookOf(copies, secondsIn(rollout.waitUntilReady)) : []),
      ...(this.exposure?.objects(metadata) ?? []),
    ];
  }

  /** @internal */
  protected override _newerObjects(): Fields[] {
    return this.takesAmendments ? [disruptionBudgetOf(this._workload, this._metadata())] : [];
  }

  /** @internal */
  protected override _correct(object: Fields): void {
    super._correct(object);
    if (object.kind !== 'Deployment') return;
    this.leaveCountOpen(object);
    if (this.takesAmendments) podsOf(object).forEach(({ pod }) => this.completePod(pod));
  }

  /** @internal */
  protected _demandOf([copies, ...others]: Fields[]): Demand {
    const scaler = others.find(({ kind }) => kind === 'HorizontalPodAutoscaler');
    const most = plain(valueAt(scaler ?? copies, ['spec', scaler ? 'maxReplicas' : 'replicas']) ?? 1);
    const { surge = 0 } = this._workload.props.rollout ?? {};
    return { slices: most === undefined ? undefined : Math.max(0, Number(most)) + surge };
  }

  /** @internal */
  protected _joinedSlices(): number {
    return 1;
  }

  /** @internal */
  protected override _check(objects: Fields[], problems: Problems): void {
    super._check(objects, problems);
    if (!this._patches.isEmpty) checkPatchedService(objects, problems);
    checkServedPorts(objects, problems.at('command'));
  }

  /** Whether a released version could have deployed it. Terraform must then see that form, and the chart amends it. */
  private get hasFirstForm(): boolean {
    const { autoscaling, rollout, probes, expose } = this._workload.props;
    return !isMultiHost(this._workload) && !(autoscaling ?? rollout ?? probes ?? expose);
  }

  /** The chart finds a service's amendments by its name, which must not be a token. */
  private get takesAmendments(): boolean {
    return this.hasFirstForm && isKnown(this.name) && isKnown(this.namespace);
  }

  private completePod(pod: Pod): void {
    completePodLife(pod, {
      workload: this._workload,
      patches: this._patches,
      isAmendment: this.hasFirstForm,
    });
  }

  private leaveCountOpen(copies: Fields): void {
    const isCounted =
      this._workload.props.replicas !== undefined ||
      this._patches.touch(copies.kind as string, 'spec', 'replicas');
    if (!isCounted) delete (copies.spec as Fields | undefined)?.replicas;
  }

  /** Unlike the pods' release it waits, so that a deploy ends with a load balancer and a destroy can free the address. */
  private installExposure(pods: TerraformResource): TerraformResource {
    const release = this._installBeside('Exposure', EXPOSURE_RELEASE_PREFIX, isExposureObject);
    release.addOverride('wait', true);
    release.addOverride('timeout', EXPOSURE_TIMEOUT_SECONDS);
    dependOn(release, [pods]);
    return release;
  }
}
