import { sortedSet } from '../../formats/objects';
import { labels } from '../../validation/labels';
import { rfc1035Name } from '../../validation/names';
import {
  choice,
  listOf,
  lowerCaseWord,
  matching,
  notEmpty,
  objectOf,
  plainFlag,
  refine,
  word,
} from '../../validation/readers';
import { cidr, resourceLink } from '../../validation/values';
import { clusterOptionFields, type ClusterOptions } from '../common/cluster-options';
import { cpuNodeFields } from '../common/cpu-nodes';
import { gkeVersion } from '../common/gke-version';
import { maxPodsPerNode } from '../node-pool/node-tuning';
import {
  type MaintenanceExclusion,
  maintenanceExclusions,
  type MaintenanceWindow,
  maintenanceWindow,
} from './maintenance';

/** The CPU nodes that run Kubernetes' own pods and the JobSet controller. */
export interface SystemPool {
  /**
   * The machine type of the CPU nodes.
   * @default 'e2-standard-4'
   */
  readonly machineType?: string;
  /**
   * The fewest nodes, in all zones together.
   * @default - 2, or `maxNodes` if that is less
   */
  readonly minNodes?: number;
  /**
   * The most nodes, in all zones together.
   * @default - 10, or `minNodes` if that is more
   */
  readonly maxNodes?: number;
  /**
   * The zones of the CPU nodes.
   * @default - the cluster's zone, or three that GKE picks in its region
   */
  readonly zones?: string[];
}

/** The props of `TpuCluster`. */
export interface TpuClusterProps extends ClusterOptions {
  /**
   * The cluster's name, of up to 40 characters.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * `RAPID`, `REGULAR`, `STABLE` or `EXTENDED`.
   * @default 'REGULAR'
   */
  readonly releaseChannel?: string;
  /**
   * The oldest version for the control plane, such as `1.34`. Pools and classes are checked against it.
   * @default - the channel's default version
   */
  readonly minMasterVersion?: string;
  /**
   * The hours in which GKE may upgrade the cluster and its nodes, which restarts the jobs on them.
   * @default - any hour
   */
  readonly maintenanceWindow?: MaintenanceWindow;
  /**
   * Times in which it may not, such as the weeks of a training run.
   * @default - none
   */
  readonly maintenanceExclusions?: MaintenanceExclusion[];
  /**
   * The OAuth scopes, such as `cloud-platform`, of the nodes that GKE creates for compute classes from now on.
   * @default - `cloud-platform` for a new cluster, as its pools have; a deployed one keeps its own
   */
  readonly autoprovisioningScopes?: string[];
  /**
   * The CPU nodes.
   * @default - see each field
   */
  readonly systemPool?: SystemPool;
  /**
   * The only IPv4 blocks from which the control plane's addresses can be reached. Include Terraform's own.
   * @default - any address for a new cluster; a deployed one keeps its list
   */
  readonly authorizedNetworks?: string[];
  /**
   * The Google group `gke-security-groups@YOUR-DOMAIN`. The groups in it can then be a team's `members`.
   * @default - none for a new cluster; a deployed one keeps its own
   */
  readonly securityGroup?: string;
  /**
   * The IPv4 range that GKE adds to the subnet for pods.
   * @default - a /14 that GKE picks
   */
  readonly podCidrBlock?: string;
  /**
   * A secondary range that the subnet has already, for pods. A Shared VPC needs one.
   * @default - see `podCidrBlock`
   */
  readonly podRangeName?: string;
  /**
   * A secondary range that the subnet has already, for services.
   * @default - a range that Google manages
   */
  readonly serviceRangeName?: string;
  /**
   * The most pods on a node of a pool that does not say.
   * @default - 32 for a new cluster, so that a /14 holds 4,096 nodes
   */
  readonly defaultMaxPodsPerNode?: number;
  /**
   * Google Cloud labels.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Refuses to destroy the cluster, even once the construct is removed from the code.
   * @default false
   */
  readonly deletionProtection?: boolean;
  /**
   * Calls `TpuApis.enable` on the stack.
   * @default true
   */
  readonly enableApis?: boolean;
}

/** A cluster that exists already. It must have Workload Identity for `identity`, and the Cloud Storage FUSE driver for `mounts`. */
export interface ExistingClusterProps extends ClusterOptions {
  /** The cluster's name, or its `projects/…/locations/…/clusters/…` path. */
  readonly name: string;
  /**
   * The version of its control plane, such as `1.34`.
   * @default - unknown, so pools and classes are not checked against it
   */
  readonly version?: string;
}

const scope = refine(word, (name) =>
  name.includes('/') ? name : `https://www.googleapis.com/auth/${name.toLowerCase()}`,
);

export const clusterProps = objectOf<TpuClusterProps>(
  {
    name: rfc1035Name(40),
    ...clusterOptionFields,
    releaseChannel: choice(['RAPID', 'REGULAR', 'STABLE', 'EXTENDED']),
    minMasterVersion: gkeVersion,
    maintenanceWindow,
    maintenanceExclusions,
    autoprovisioningScopes: refine(listOf(scope), notEmpty('Name at least one, or leave it out.')),
    systemPool: objectOf<SystemPool>(cpuNodeFields(1)),
    authorizedNetworks: refine(listOf(cidr()), sortedSet),
    securityGroup: matching(
      /^gke-security-groups@[^@\s]+$/,
      'gke-security-groups@YOUR-DOMAIN',
      lowerCaseWord,
    ),
    podCidrBlock: cidr(),
    podRangeName: rfc1035Name(63),
    serviceRangeName: rfc1035Name(63),
    defaultMaxPodsPerNode: maxPodsPerNode,
    labels,
    deletionProtection: plainFlag,
    enableApis: plainFlag,
  },
  {
    misplacedProps: {
      zone: 'Give each pool or class its zone. For a zonal cluster, set location.',
      region: 'Use location.',
      acceleratorType: 'TPUs are added with addNodePool, or with a TpuComputeClass.',
    },
  },
);

export const existingClusterProps = objectOf<ExistingClusterProps>(
  {
    name: refine(resourceLink, (value, problems) =>
      /^(projects\/[^/]+\/(locations|zones)\/[^/]+\/clusters\/)?[a-z][-a-z0-9]*$/.test(value)
        ? value
        : problems.refuse(
            'INVALID_NAME',
            value,
            "Pass the cluster's name, or projects/PROJECT/locations/LOCATION/clusters/NAME.",
          ),
    ),
    ...clusterOptionFields,
    version: gkeVersion,
  },
  { required: { name: "'training'" } },
);
