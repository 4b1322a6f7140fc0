import { identity, type ITpuIdentity, type ITpuNetwork, network } from '../../app/surroundings';
import { zones } from '../../tpu/capacity-options';
import { labels } from '../../validation/labels';
import { supportFields, type SupportProps } from '../../validation/meta-arguments';
import { rfc1035Name } from '../../validation/names';
import {
  choice,
  type Fields,
  integer,
  knownAtSynth,
  listOf,
  lowerCaseWord,
  notEmpty,
  objectOf,
  plainFlag,
  refine,
  word,
} from '../../validation/readers';
import { cidr, location, resourceLink } from '../../validation/values';
import { gkeVersion } from '../gke-version';
import { maxPodsPerNode } from '../node-tuning';
import {
  type MaintenanceExclusion,
  maintenanceExclusions,
  type MaintenanceWindow,
  maintenanceWindow,
} from './maintenance';

/** The way to a cluster's control plane. Each asks for a login. */
export enum ControlPlaneEndpoint {
  /** Its external address. */
  PUBLIC = 'PUBLIC',
  /** Its internal address, so Terraform must run in its network. */
  PRIVATE = 'PRIVATE',
  /** Its DNS name, which IAM guards. */
  DNS = 'DNS',
}

/** The controller that runs `TpuJob`s. */
export interface JobSetController {
  /**
   * False leaves it to someone else, and true installs it even if no job is deployed.
   * @default - it is installed while the app deploys a `TpuJob` to the cluster, and stays if `connectFrom` shares it
   */
  readonly install?: boolean;
  /**
   * Its Helm chart: an `oci://` address, a URL or a folder.
   * @default 'oci://registry.k8s.io/jobset/charts/jobset'
   */
  readonly chart?: string;
  /**
   * The chart's version.
   * @default - 0.10.1 for the default chart, and the newest for any other
   */
  readonly version?: string;
}

/** The CPU nodes that run Kubernetes' own pods and the JobSet controller. */
export interface SystemPool {
  /**
   * Their machine type.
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
   * Their zones.
   * @default - the cluster's zone, or three that GKE picks in its region
   */
  readonly zones?: string[];
}

/** What a created and an existing cluster both take. */
export interface ClusterOptions extends SupportProps {
  /**
   * The cluster's region, or for a zonal cluster its zone.
   * @default - that of an existing cluster's path, or else the provider's region, or else that of the stack's TPUs
   */
  readonly location?: string;
  /**
   * The cluster's network. Its pools get the firewall tag, and a NIC on each extra network.
   * @default - a new `TpuNetwork`; for an existing cluster unknown, and pools get neither
   */
  readonly network?: ITpuNetwork;
  /**
   * The account that nodes run as, unless their pool or class has its own. Grant it the repositories of your images.
   * @default - a new `TpuIdentity` that may also pull the project's images; for an existing cluster, the default
   * Compute Engine account
   */
  readonly identity?: ITpuIdentity;
  /**
   * How Terraform and `credentialsCommand` reach the control plane. A new cluster opens no other way from outside.
   * @default ControlPlaneEndpoint.PUBLIC
   */
  readonly controlPlaneEndpoint?: ControlPlaneEndpoint;
  /**
   * Logs in to the control plane with `gke-gcloud-auth-plugin`, which must be installed and renews its token.
   * @default - false: with the Google provider's token, which is kept in the state and lasts an hour from the plan
   */
  readonly useAuthPlugin?: boolean;
  /**
   * The JobSet controller.
   * @default - see each field
   */
  readonly jobSet?: JobSetController;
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
  /** Its name, or its `projects/…/locations/…/clusters/…` path. */
  readonly name: string;
  /**
   * The version of its control plane, such as `1.34`.
   * @default - unknown, so pools and classes are not checked against it
   */
  readonly version?: string;
}

const sortedSet = (items: string[]): string[] => [...new Set(items)].sort();

const scope = refine(word, (name) =>
  name.includes('/') ? name : `https://www.googleapis.com/auth/${name.toLowerCase()}`,
);

const optionFields: Fields<ClusterOptions> = {
  location,
  network,
  identity,
  controlPlaneEndpoint: knownAtSynth(choice(Object.values(ControlPlaneEndpoint))),
  useAuthPlugin: plainFlag,
  jobSet: objectOf<JobSetController>({
    install: plainFlag,
    chart: word,
    version: refine(word, (version) => version.replace(/^v(?=\d)/, '')),
  }),
  ...supportFields,
};

export const clusterProps = objectOf<TpuClusterProps>(
  {
    name: rfc1035Name(40),
    ...optionFields,
    releaseChannel: choice(['RAPID', 'REGULAR', 'STABLE', 'EXTENDED']),
    minMasterVersion: gkeVersion,
    maintenanceWindow,
    maintenanceExclusions,
    autoprovisioningScopes: refine(listOf(scope), notEmpty('Name at least one, or leave it out.')),
    systemPool: objectOf<SystemPool>({
      machineType: lowerCaseWord,
      minNodes: knownAtSynth(integer(1, 1000)),
      maxNodes: knownAtSynth(integer(1, 1000)),
      zones: refine(zones, sortedSet),
    }),
    authorizedNetworks: refine(listOf(cidr()), sortedSet),
    podCidrBlock: cidr(),
    podRangeName: rfc1035Name(63),
    serviceRangeName: rfc1035Name(63),
    defaultMaxPodsPerNode: maxPodsPerNode,
    labels,
    deletionProtection: plainFlag,
    enableApis: plainFlag,
  },
  {
    elsewhere: {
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
    ...optionFields,
    version: gkeVersion,
  },
  { required: { name: "'training'" } },
);
