import { type ITpuNetwork, network } from '../../app/interfaces';
import { parseBlock } from '../../formats/cidr';
import { LIMITS } from '../../validation/limits';
import { rfc1035Name } from '../../validation/names';
import {
  choice,
  integer,
  knownAtSynth,
  listOf,
  objectOf,
  plainFlag,
  type Readers,
  refine,
  word,
} from '../../validation/readers';
import { supportFields, type SupportProps } from '../../validation/support-props';
import { cidr, networkLink, region, subnetworkLink } from '../../validation/values';

/** How hosts without an external address reach the internet. */
export enum NatMode {
  /** A Cloud NAT is created for the subnet. */
  CREATE = 'CREATE',
  /** A NAT that is managed elsewhere covers the subnet. */
  EXISTING = 'EXISTING',
  /** The hosts have no way to the internet. A private TPU on such a network gets a warning. */
  NONE = 'NONE',
}

/** A network in a host project that TPUs of another project use. */
export interface SharedVpc {
  /**
   * The number, not the id, of the project that holds the TPUs.
   * @default - that of the provider's project, looked up
   */
  readonly serviceProjectNumber?: string;
}

/** The props that a created and an existing network share. `project` is the one that holds the network. */
export interface TpuNetworkOptions extends SupportProps {
  /**
   * The name of what is created, and the network tag of the TPUs.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * The subnet's region.
   * @default - that of an existing subnet's path, or else the provider's, or else that of the stack's TPUs
   */
  readonly region?: string;
  /**
   * The subnet's IPv4 range.
   * @default - `10.0.0.0/16`; for an existing subnet unknown, and then its size is not checked
   */
  readonly cidrBlock?: string;
  /**
   * The way out to the internet.
   * @default - `CREATE`; for an existing network `EXISTING`
   */
  readonly nat?: NatMode;
  /**
   * Networks for the second and later NICs of each host.
   * @default - one NIC
   */
  readonly extraNetworks?: ITpuNetwork[];
  /**
   * Gives Google's agents the roles in the host project that the TPUs on this network need; `{}` is enough. The projects
   * must be linked already.
   * @default - the TPUs are in the network's project
   */
  readonly sharedVpc?: SharedVpc;
  /**
   * The range from which each `TpuNode` gets its /29.
   * @default - `10.64.0.0/10`, or `172.16.0.0/12` if the subnet overlaps that
   */
  readonly nodeRange?: string;
  /**
   * The range of the proxy-only subnet, a /26 or wider, which is created once a service has a gateway.
   * @default - `192.168.254.0/23`; an existing network must have such a subnet in the region already
   */
  readonly proxyCidrBlock?: string;
}

/** The props of `TpuNetwork`. */
export interface TpuNetworkProps extends TpuNetworkOptions {
  /**
   * The largest packet, in bytes.
   * @default 8896
   */
  readonly mtu?: number;
}

/** A network that exists already. */
export interface ExistingNetworkProps extends TpuNetworkOptions {
  /**
   * The VPC's name, path or self link.
   * @default 'default'
   */
  readonly network?: string;
  /**
   * The subnetwork's name, path or self link.
   * @default - the one named like the VPC, as in an auto-mode network
   */
  readonly subnetwork?: string;
  /**
   * Adds the rules for SSH through IAP, for traffic between workers, and for file systems and gateways.
   * @default false
   */
  readonly createFirewallRules?: boolean;
  /**
   * Adds private services access once a file system needs it: Lustre does, and Filestore on a Shared VPC.
   * @default - false: the network must have it already
   */
  readonly createServicePeering?: boolean;
}

const optionFields: Readers<TpuNetworkOptions> = {
  name: rfc1035Name(63 - '-workers'.length),
  region,
  cidrBlock: cidr(),
  nat: knownAtSynth(choice(Object.values(NatMode))),
  extraNetworks: listOf(network, LIMITS.interfaces.most - 1),
  sharedVpc: objectOf<SharedVpc>({
    serviceProjectNumber: (value, problems) =>
      refine(word, (number) =>
        /^\d+$/.test(number)
          ? number
          : problems.refuse(
              'INVALID_VALUE',
              number,
              "Pass the project's number, which `gcloud projects describe` shows.",
            ),
      )(typeof value === 'number' ? String(value) : value, problems),
  }),
  nodeRange: knownAtSynth(cidr()),
  proxyCidrBlock: refine(cidr(), (block, problems) =>
    parseBlock(block)!.prefix > 26
      ? problems.refuse('INVALID_CIDR', block, 'It is smaller than a /26. Widen it.')
      : block,
  ),
  ...supportFields,
};

export const networkProps = objectOf<TpuNetworkProps>({ ...optionFields, mtu: integer(1300, 8896) });

export const existingNetworkProps = objectOf<ExistingNetworkProps>({
  network: networkLink,
  subnetwork: subnetworkLink,
  createFirewallRules: plainFlag,
  createServicePeering: plainFlag,
  ...optionFields,
});
