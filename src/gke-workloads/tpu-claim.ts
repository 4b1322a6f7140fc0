import type { ITerraformDependable, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { defaultName } from '../app/default-name';
import { identity as identityReader, type ITpuIdentity, type ITpuStorage } from '../app/interfaces';
import { readProps } from '../app/read-props';
import type { ITpuCluster } from '../gke/cluster/cluster';
import { requireFeature } from '../gke/cluster/features';
import { anyCluster, clusterKey, readinessOf } from '../gke/common/cluster-details';
import { KEPT_BY_HELM } from '../gke/kubernetes/chart';
import { shownOnce } from '../gke/kubernetes/deliveries';
import type { Fields } from '../gke/kubernetes/fields';
import { checkHelmIsInstalled } from '../gke/kubernetes/helm-peer';
import { dnsLabel, dottedName } from '../gke/kubernetes/kubernetes-names';
import { KubernetesObjects } from '../gke/kubernetes/kubernetes-objects';
import { claimRelease, LONGEST_RELEASE_NAME } from '../gke/kubernetes/release-names';
import type { VolumeMounting } from '../surroundings/storage/mounting';
import { preventDestroy } from '../surroundings/storage/protection';
import { TpuVolumeBase } from '../surroundings/storage/volume-base';
import { dependOn } from '../terraform/dependencies';
import { withStringTokens } from '../terraform/tokens';
import { dependsOn } from '../validation/meta-arguments';
import { rfc1035Name } from '../validation/names';
import { readArgument } from '../validation/read-arguments';
import { integer, knownAtSynth, lowerCaseWord, matching, objectOf, plainFlag } from '../validation/readers';

/** The props of `TpuClaim`. */
export interface TpuClaimProps {
  /** The cluster of the workload that mounts it. */
  readonly cluster: ITpuCluster;
  /** The size in GiB. It grows in place once a pod has used it, and cannot shrink. */
  readonly sizeGb: number;
  /**
   * The disk type, which cannot change. Before v6e, TPUs need `pd-balanced`.
   * @default 'hyperdisk-balanced'
   */
  readonly type?: string;
  /**
   * The name of the PersistentVolumeClaim.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * The namespace of the workload that mounts it. It is created if it is missing, and never deleted.
   * @default 'default'
   */
  readonly namespace?: string;
  /**
   * Fails a destroy, and leaves the claim in the cluster if it is taken out of the code. To delete it, set this to false and deploy first.
   * @default true
   */
  readonly deletionProtection?: boolean;
  /**
   * Resources and constructs that must exist before this one.
   * @default - only the cluster
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** A PersistentVolumeClaim that exists already. */
export interface ExistingClaimProps {
  /** The cluster that it is in. */
  readonly cluster: ITpuCluster;
  /** The claim's name. */
  readonly name: string;
  /**
   * The claim's namespace.
   * @default 'default'
   */
  readonly namespace?: string;
}

const RELEASE_PREFIX = 'tpuclaim-';
const cluster = anyCluster<ITpuCluster>();

const claimProps = objectOf<TpuClaimProps>(
  {
    cluster,
    sizeGb: integer(4, 65_536),
    type: knownAtSynth(
      matching(/^(pd|hyperdisk)-[a-z-]+$/, 'hyperdisk-balanced or pd-balanced', lowerCaseWord),
    ),
    name: rfc1035Name(LONGEST_RELEASE_NAME - RELEASE_PREFIX.length),
    namespace: dnsLabel,
    deletionProtection: plainFlag,
    dependsOn,
  },
  { required: { cluster: 'cluster', sizeGb: '100' } },
);

const existingProps = objectOf<ExistingClaimProps>(
  { cluster, name: dottedName(253), namespace: dnsLabel },
  { required: { cluster: 'cluster', name: "'datasets'" } },
);

class ExistingClaim extends TpuVolumeBase {
  public readonly _mounting: VolumeMounting;

  constructor(scope: Construct, id: string, props: ExistingClaimProps) {
    super(scope, id);
    const { name, namespace = 'default', ...read } = readProps(this, props, existingProps);
    const inPods = { name, namespace, clusterKey: clusterKey(read.cluster) };
    this._mounting = { site: {}, inPods, prerequisites: [] };
  }
}

const ONE_HOST = {
  most: 1,
  advice: 'A claim is a disk for one. Run one copy with no surge, or use a bucket or a TpuFileSystem.',
};

/**
 * A disk for one pod at a time, which outlives it. GKE creates it in the zone of the first pod that mounts it.
 * @example
 * const cluster = new TpuCluster(this, 'cluster');
 * new VllmService(this, 'llm', {
 *   runOn: cluster.addNodePool('hosts', { acceleratorType: 'v6e-4' }),
 *   model: 'Qwen/Qwen3-32B',
 *   version: '0.32.0',
 *   cache: new TpuClaim(this, 'cache', { cluster, sizeGb: 100 }),
 * });
 */
export class TpuClaim extends KubernetesObjects implements ITpuStorage {
  /** A claim of any kind that exists. It is not looked up or checked, and a destroy leaves it as it was. */
  public static fromExisting(scope: Construct, id: string, props: ExistingClaimProps): ITpuStorage {
    return new ExistingClaim(scope, id, props);
  }

  public readonly resource?: TerraformResource;
  /** @internal */
  public readonly _mounting: VolumeMounting;
  private readonly claim: Required<Omit<TpuClaimProps, 'dependsOn'>>;

  constructor(scope: Construct, id: string, props: TpuClaimProps) {
    super(scope, id);
    const read = readProps(this, props, claimProps, (given, problems) => {
      const { name = defaultName(this), namespace = 'default' } = given;
      checkHelmIsInstalled(problems.at('cluster'), '');
      if (given.cluster)
        claimRelease(this, given.cluster, { name: RELEASE_PREFIX + name, namespace }, name, problems);
      return { type: 'hyperdisk-balanced', deletionProtection: true, ...given, name, namespace };
    });
    const { name, namespace, type } = (this.claim = read);
    const release = (this.resource = this._install({ ...read, name: RELEASE_PREFIX + name }, shownOnce));
    dependOn(release, readinessOf(read.cluster));
    requireFeature(read.cluster, 'pd', release);
    if (read.deletionProtection) preventDestroy(release);
    this._mounting = {
      site: { diskType: type, hostLimit: ONE_HOST },
      inPods: { name, namespace, clusterKey: clusterKey(read.cluster) },
      prerequisites: [release],
    };
  }

  public grantRead(identity: ITpuIdentity): void {
    readArgument(`${this.node.path}.grantRead`, 'identity', identity, identityReader);
  }

  public grantReadWrite(identity: ITpuIdentity): void {
    readArgument(`${this.node.path}.grantReadWrite`, 'identity', identity, identityReader);
  }

  /** @internal */
  protected _objects(): Fields[] {
    const { name, namespace, type, sizeGb, deletionProtection } = this.claim;
    const annotations = deletionProtection ? KEPT_BY_HELM : undefined;
    // A class's name is cluster-wide.
    const storageClassName = `${namespace}.${name}`;
    return [
      {
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: storageClassName, annotations },
        provisioner: 'pd.csi.storage.gke.io',
        parameters: { type },
        reclaimPolicy: 'Delete',
        volumeBindingMode: 'WaitForFirstConsumer',
        allowVolumeExpansion: true,
      },
      {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: { name, namespace, annotations },
        spec: {
          storageClassName,
          accessModes: ['ReadWriteOnce'],
          resources: { requests: { storage: withStringTokens(`${sizeGb}Gi`) } },
        },
      },
    ];
  }
}
