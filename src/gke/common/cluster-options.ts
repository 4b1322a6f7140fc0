import { identity, type ITpuIdentity, type ITpuNetwork, network } from '../../app/interfaces';
import {
  choice,
  knownAtSynth,
  objectOf,
  plainFlag,
  type Readers,
  refine,
  word,
} from '../../validation/readers';
import { supportFields, type SupportProps } from '../../validation/support-props';
import { location } from '../../validation/values';

/** The way to a cluster's control plane. Each asks for a login. */
export enum ControlPlaneEndpoint {
  /** The control plane's external address. */
  PUBLIC = 'PUBLIC',
  /** The control plane's internal address, so Terraform must run in its network. */
  PRIVATE = 'PRIVATE',
  /** The control plane's DNS name, which IAM guards. */
  DNS = 'DNS',
}

/** The controller that runs `TpuJob`s. */
export interface JobSetController {
  /**
   * Whether the library installs the controller. False leaves that to someone else, and true installs it even if no job is deployed.
   * @default - it is installed while the app deploys a `TpuJob` to the cluster, and stays if `connectFrom` shares it
   */
  readonly install?: boolean;
  /**
   * The controller's Helm chart: an `oci://` address, a URL or a folder.
   * @default 'oci://registry.k8s.io/jobset/charts/jobset'
   */
  readonly chart?: string;
  /**
   * The chart's version.
   * @default - 0.10.1 for the default chart, and the newest for any other
   */
  readonly version?: string;
}

/** The controller behind `TpuQueues`. */
export interface KueueController {
  /**
   * Whether the library installs Kueue. False leaves that to someone else, and true installs it even without queues.
   * @default - it is installed while the app deploys queues, or manifests of Kueue's kinds, to the cluster
   */
  readonly install?: boolean;
  /**
   * Kueue's Helm chart: an `oci://` address, a URL or a folder.
   * @default 'oci://registry.k8s.io/kueue/charts/kueue'
   */
  readonly chart?: string;
  /**
   * The chart's version.
   * @default - 0.17.8 for the default chart, and the newest for any other
   */
  readonly version?: string;
}

/** The controller that runs a `TpuService` on slices of several hosts. */
export interface LeaderWorkerSetController {
  /**
   * Whether the library installs the controller. False leaves that to someone else, and true installs it even if no service needs it.
   * @default - it is installed while the app deploys such a service to the cluster
   */
  readonly install?: boolean;
  /**
   * The controller's Helm chart: an `oci://` address, a URL or a folder.
   * @default 'oci://registry.k8s.io/lws/charts/lws'
   */
  readonly chart?: string;
  /**
   * The chart's version.
   * @default - 0.10.0 for the default chart, and the newest for any other
   */
  readonly version?: string;
}

/** The props that a created and an existing cluster share. */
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
  /**
   * The Kueue controller.
   * @default - see each field
   */
  readonly kueue?: KueueController;
  /**
   * The LeaderWorkerSet controller.
   * @default - see each field
   */
  readonly leaderWorkerSet?: LeaderWorkerSetController;
  /**
   * Installs Google's custom metrics adapter while a service has `autoscaling`. Set it to false if the cluster has one.
   * @default true
   */
  readonly installMetricsAdapter?: boolean;
}

const chartVersion = refine(word, (version) => version.replace(/^v(?=\d)/, ''));

const controller = objectOf<JobSetController>({ install: plainFlag, chart: word, version: chartVersion });

export const clusterOptionFields: Readers<ClusterOptions> = {
  location,
  network,
  identity,
  controlPlaneEndpoint: knownAtSynth(choice(Object.values(ControlPlaneEndpoint))),
  useAuthPlugin: plainFlag,
  jobSet: controller,
  kueue: controller,
  leaderWorkerSet: controller,
  installMetricsAdapter: plainFlag,
  ...supportFields,
};
