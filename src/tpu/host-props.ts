import type { IResolvable } from 'cdktf';
import { identity, type ITpuIdentity, type ITpuNetwork, network } from '../app/interfaces';
import { startupScript, type StartupScript } from '../surroundings/startup/startup-script';
import { description, labels, metadata, tags } from '../validation/labels';
import { LIMITS } from '../validation/limits';
import {
  choice,
  flag,
  integer,
  listOf,
  matching,
  objectOf,
  type Readers,
  refine,
  stringsOf,
  word,
} from '../validation/readers';
import { accountEmail, linkTo, networkLink, resourceLink, subnetworkLink } from '../validation/values';

/** One network interface of each host. */
export interface NetworkConfig {
  /**
   * The VPC's name, path or self link.
   * @default - `default`
   */
  readonly network?: string;
  /**
   * The subnetwork's name, path or self link.
   * @default - the one that Google picks in the network
   */
  readonly subnetwork?: string;
  /**
   * Gives each host an external address. gcloud's default is the opposite.
   * @default false
   */
  readonly enableExternalIps?: boolean | IResolvable;
  /**
   * Lets hosts send and receive packets for other addresses.
   * @default false
   */
  readonly canIpForward?: boolean | IResolvable;
  /**
   * The interface's queues.
   * @default - Google's choice
   */
  readonly queueCount?: number;
}

/** The account that hosts run as. */
export interface ServiceAccount {
  /**
   * The account's email address.
   * @default - the `identity`, or else the project's default Compute Engine account
   */
  readonly email?: string;
  /**
   * OAuth scopes.
   * @default - every Cloud API
   */
  readonly scope?: string[];
}

/** An existing disk to attach. */
export interface AttachedDisk {
  /** The disk's name, path or self link. It must be in the TPU's zone. */
  readonly sourceDisk: string;
  /**
   * `READ_WRITE`, or `READ_ONLY`, which a disk on several hosts needs.
   * @default 'READ_WRITE'
   */
  readonly mode?: string;
}

/** A Cloud KMS key. */
export interface CustomerEncryptionKey {
  /** `projects/…/locations/…/keyRings/…/cryptoKeys/…` */
  readonly kmsKeyName: string;
}

/** The boot disk of each host. */
export interface BootDiskConfig {
  /**
   * The disk's size in GB.
   * @default 100
   */
  readonly diskSizeGb?: number;
  /**
   * The key that encrypts it.
   * @default - a key that Google manages
   */
  readonly customerEncryptionKey?: CustomerEncryptionKey;
}

/** The boot disk of each host on Compute Engine or GKE. */
export interface ComputeBootDiskConfig extends BootDiskConfig {
  /**
   * The disk's type, such as `hyperdisk-balanced`.
   * @default - the generation's
   */
  readonly diskType?: string;
  /**
   * An image's path on Compute Engine, or an image type such as `COS_CONTAINERD` on GKE.
   * @default - the generation's TPU image, or GKE's default
   */
  readonly sourceImage?: string;
}

/** Shielded VM options. */
export interface ShieldedInstanceConfig {
  /**
   * Boots only signed software.
   * @default false
   */
  readonly enableSecureBoot?: boolean | IResolvable;
  /**
   * Gives each host a virtual TPM. GKE's nodes always have one, and the Cloud TPU API has no such setting.
   * @default - Google's choice, which is true on Compute Engine
   */
  readonly enableVtpm?: boolean | IResolvable;
  /**
   * Compares each boot with a baseline. The Cloud TPU API has no such setting.
   * @default - Google's choice, which is true on Compute Engine and GKE
   */
  readonly enableIntegrityMonitoring?: boolean | IResolvable;
}

/** The settings of a TPU's hosts that the Cloud TPU API, Compute Engine and GKE all take. */
export interface HostProps {
  /**
   * A `TpuNetwork` to join. The TPU gets its firewall tag, and waits for its NAT and rules.
   * @default - see `networkConfig`
   */
  readonly network?: ITpuNetwork;
  /**
   * A `TpuIdentity` to run as. The TPU waits for its grants.
   * @default - see `serviceAccount`
   */
  readonly identity?: ITpuIdentity;
  /**
   * The account and scopes to run with. Beside `identity`, only `scope` may be set.
   * @default - the default Compute Engine account, with every scope
   */
  readonly serviceAccount?: ServiceAccount;
  /**
   * Google Cloud labels.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Instance metadata. Values arrive byte for byte, with their tokens resolved.
   * @default - none
   */
  readonly metadata?: { [key: string]: string };
  /**
   * Network tags, for firewall rules.
   * @default - only that of the `network`
   */
  readonly tags?: string[];
  /**
   * Shielded VM options.
   * @default - no secure boot
   */
  readonly shieldedInstanceConfig?: ShieldedInstanceConfig;
}

/** The settings of hosts that are VMs of your own: those of the Cloud TPU API and of Compute Engine, but not GKE's nodes. */
export interface VmProps extends HostProps {
  /**
   * Up to 512 characters.
   * @default - none
   */
  readonly description?: string;
  /**
   * The script that each host runs as root at every boot. A string arrives byte for byte, with its tokens resolved.
   * @default - none
   */
  readonly startupScript?: string | StartupScript;
  /**
   * The one network interface. Beside `network`, it may not name a network or subnetwork.
   * @default - the `default` network, with no external address
   */
  readonly networkConfig?: NetworkConfig;
  /**
   * Several network interfaces, in place of `networkConfig` and `network`.
   * @default - one interface
   */
  readonly networkConfigs?: NetworkConfig[];
  /**
   * Existing disks to attach. `StartupScript.mountDisk` mounts them.
   * @default - none
   */
  readonly dataDisks?: AttachedDisk[];
}

const networkConfig = objectOf<NetworkConfig>({
  network: networkLink,
  subnetwork: subnetworkLink,
  enableExternalIps: flag,
  canIpForward: flag,
  queueCount: integer(0, 128),
});

export const bootDiskFields: Readers<BootDiskConfig> = {
  diskSizeGb: integer(10, LIMITS.diskGb.most),
  customerEncryptionKey: objectOf<CustomerEncryptionKey>(
    {
      kmsKeyName: matching(
        /^projects\/[^/]+\/locations\/[^/]+\/keyRings\/[^/]+\/cryptoKeys\/[\w/-]+$/,
        'projects/P/locations/L/keyRings/R/cryptoKeys/K',
        resourceLink,
      ),
    },
    { required: { kmsKeyName: "'projects/p/locations/l/keyRings/r/cryptoKeys/k'" } },
  ),
};

export const hostFields: Readers<HostProps> = {
  network,
  identity,
  serviceAccount: objectOf<ServiceAccount>({ email: accountEmail, scope: stringsOf(word) }),
  labels,
  metadata,
  tags,
  shieldedInstanceConfig: refine(
    objectOf<ShieldedInstanceConfig>({
      enableSecureBoot: flag,
      enableVtpm: flag,
      enableIntegrityMonitoring: flag,
    }),
    (config) => (Object.keys(config).length > 0 ? config : undefined),
  ),
};

export const vmFields: Readers<VmProps> = {
  ...hostFields,
  description,
  startupScript,
  networkConfig,
  networkConfigs: listOf(networkConfig, LIMITS.interfaces.most),
  dataDisks: listOf(
    objectOf<AttachedDisk>(
      {
        sourceDisk: linkTo('disks', 'projects/PROJECT/zones/ZONE/disks/NAME'),
        mode: choice(['READ_WRITE', 'READ_ONLY']),
      },
      { required: { sourceDisk: "'projects/p/zones/z/disks/d'" } },
    ),
    LIMITS.disks.most,
  ),
};
