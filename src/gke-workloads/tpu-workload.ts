import type { TerraformResource } from 'cdktf';
import type { ITpuIdentity } from '../app/interfaces';
import { type Demand, entryOf, type TpuEntry } from '../app/inventory';
import { VOLUMES_RELEASE_PREFIX } from '../contract/helm-releases';
import { requireFeature } from '../gke/cluster/features';
import { readinessOf } from '../gke/common/cluster-details';
import { type Fields, mentions } from '../gke/kubernetes/fields';
import { CONTAINER, KubernetesObjects } from '../gke/kubernetes/kubernetes-objects';
import { type PatchOptions, POD_TEMPLATE } from '../gke/kubernetes/patches/patches';
import type { Delivery } from '../gke/kubernetes/release';
import { checkSite } from '../surroundings/storage/check-site';
import { beforeSynth, dependOn } from '../terraform/dependencies';
import { isInTree } from '../terraform/tree-state';
import { argument } from '../tpu/gcloud-commands';
import type { Problems } from '../validation/problems';
import { type Account, createAccount, serviceAccountOf } from './account';
import { CACHE_VOLUME, checkBucketVolumes, completeBucketVolumes } from './bucket-volumes';
import { Command } from './check-command';
import { checkPod, checkTpuPod } from './check-pod';
import { isVolumeObject, volumeObjects } from './claimed-volumes';
import { checkDemand, recordWorkload } from './demand';
import { mountsProp } from './mounts';
import { chipsOf, mainOf, podsOf, problemsAt, WORKER_TEMPLATE } from './pod';
import { labelsOf } from './pod-template';
import { needsAccount, type ResolvedWorkload } from './resolve-workload';

const DECIDES_DEMAND = /^(replicas|maxReplicas|replicatedJobs|labels)$/;

/** The base class of `TpuJob` and `TpuService`. */
export abstract class TpuWorkload extends KubernetesObjects {
  /** @internal */
  protected abstract readonly _workload: ResolvedWorkload;
  private account?: Account;
  private kind = '';

  /** The name of its Kubernetes objects. */
  public get name(): string {
    return this._workload.name;
  }

  /** The namespace of its Kubernetes objects. */
  public get namespace(): string {
    return this._workload.namespace;
  }

  /** The account that the pods act as, given or created, for further grants. A team's is on the team. */
  public get identity(): ITpuIdentity | undefined {
    return this.account?.identity;
  }

  /** Like `patch`, for the template of its pods. Their container is named `main`. */
  public patchPod(fields: { [key: string]: unknown }, options?: PatchOptions): void {
    this._addPatch('patchPod', [{ kind: POD_TEMPLATE }], { kind: POD_TEMPLATE, fields, options });
  }

  /**
   * What its objects ask for, once they are patched.
   * @internal
   */
  protected abstract _demandOf(objects: Fields[]): Demand;

  /**
   * The slices that one run of its command can use.
   * @internal
   */
  protected abstract _joinedSlices(demand: Demand): number;

  /**
   * Makes the grants and, unless the user applies the manifests, the release.
   * @internal
   */
  protected _deploy(kind: string, delivery?: Delivery): TerraformResource | undefined {
    const { props, nodes, release, slices, queue } = this._workload;
    const account = (this.account = needsAccount(props)
      ? createAccount(this, nodes.cluster!, this._workload)
      : undefined);
    const resource =
      props.deploy === false
        ? undefined
        : this._install({ ...release, cluster: nodes.cluster!, dependsOn: props.dependsOn }, delivery);
    this.prepareVolumes(resource);
    this.kind = kind;
    this.record({ slices, queue }, resource);
    // The program may make grants after it has constructed the workload.
    const prerequisites = (): TerraformResource[] => [
      ...nodes.prerequisites.filter(isInTree),
      ...(account ? [...account.bindings, ...account.identity.prerequisites] : []),
    ];
    if (resource) beforeSynth(this, () => dependOn(resource, prerequisites()));
    return resource;
  }

  /** @internal */
  protected override _recount(patch: Fields): void {
    if (mentions(patch, (text) => DECIDES_DEMAND.test(text)))
      this.record(this._demandOf(this._render()), this.resource);
  }

  /** @internal */
  protected override _correct(object: Fields): void {
    for (const { pod } of podsOf(object)) completeBucketVolumes(pod, this._workload.nodes.shape);
  }

  /** @internal */
  protected override _check(objects: Fields[], root: Problems): void {
    const [object] = objects;
    const { props, nodes, slices, queue, claimed } = this._workload;
    const isPatched = !this._patches.isEmpty;
    const demand = this._demandOf(objects);
    if (demand.slices !== slices || demand.queue !== queue)
      checkDemand(this, props.runOn, demand, root.at(`The patched ${object.kind}'s number of slices`));
    for (const { storage } of claimed) checkSite(storage, this.mounters, root.at('volumes'));
    podsOf(object).forEach(({ pod, path }, index) => {
      const problems = problemsAt(root.at(object.kind as string), path);
      // A patch may add pods without TPUs after ours, such as a coordinator. Pathways has its own before them.
      const hasTpus = 'pathways' in props ? index === 1 : index === 0 || chipsOf(pod) !== 0;
      if (isPatched) checkPod(pod, this._workload, problems);
      if (isPatched && hasTpus) checkTpuPod(pod, this._workload, problems);
      // What follows would only repeat what was said of the leader.
      if (path.at(-1) === WORKER_TEMPLATE) return;
      checkBucketVolumes(pod, nodes.shape, this._patches.mention(CACHE_VOLUME), root.at(mountsProp(props)));
      const main = mainOf(pod);
      if (main && hasTpus)
        new Command(main).checkDevices(nodes.shape, this._joinedSlices(demand), root.at('command'));
    });
  }

  /** @internal */
  protected _metadata(): Fields {
    return { name: this.name, namespace: this.namespace, labels: labelsOf(this.name) };
  }

  /**
   * The account and the claims of its pods.
   * @internal
   */
  protected _companions(): Fields[] {
    return [
      ...(this.identity ? [serviceAccountOf(this._metadata(), this.identity)] : []),
      ...this._workload.claimed.flatMap((each) => volumeObjects(each, this._metadata())),
    ];
  }

  /** @internal */
  protected _installBeside(id: string, prefix: string, has: (own: Fields) => boolean): TerraformResource {
    const { release, nodes } = this._workload;
    return this._installPart(id, { ...release, name: prefix + this.name, cluster: nodes.cluster! }, has);
  }

  /** @internal */
  protected _logsOf(target: string): string {
    return `kubectl logs --namespace=${argument(this.namespace)} ${target} --container=${CONTAINER} --tail=-1 --follow`;
  }

  /** The claims have their own release. In a job's, each edit would delete them under its pods, and a growth would restart it. */
  private prepareVolumes(release: TerraformResource | undefined): void {
    const { claimed, nodes } = this._workload;
    const drivers = new Set(claimed.flatMap(({ source }) => source?.driver ?? []));
    const volumes =
      release && drivers.size > 0
        ? this._installBeside('Volumes', VOLUMES_RELEASE_PREFIX, isVolumeObject)
        : undefined;
    if (nodes.cluster) drivers.forEach((driver) => requireFeature(nodes.cluster!, driver, volumes));
    if (volumes) dependOn(volumes, readinessOf(nodes.cluster!));
    if (release)
      dependOn(release, [volumes ?? [], ...claimed.map(({ mounting }) => mounting.prerequisites)].flat());
  }

  /** With Pathways the program, which has the mounts, runs on no TPU. */
  private get mounters(): TpuEntry {
    const entry = entryOf(this)!;
    if (!('pathways' in this._workload.props)) return entry;
    const places = entry.places.map((each) => ({
      ...each,
      groups: each.groups.map(({ network }) => ({ network })),
    }));
    return { ...entry, places };
  }

  private record({ slices, queue }: Demand, resource: TerraformResource | undefined): void {
    recordWorkload(
      { construct: this, kind: this.kind, resources: resource ? [resource] : [] },
      this._workload.props.runOn,
      { slices, queue: queue && `${this.namespace}/${queue}` },
      this.identity,
    );
  }
}
