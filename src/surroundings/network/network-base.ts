import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { isBare, refuseAbstract } from '../../app/abstract';
import type { ITpuNetwork } from '../../app/interfaces';
import { readProps } from '../../app/read-props';
import { StackChecks } from '../../app/stack-checks';
import { referenceToAll, resourcesOf } from '../../terraform/dependencies';
import type { Problems } from '../../validation/problems';
import type { Reader } from '../../validation/readers';
import { NetworkAdditions } from './additions';
import { checkRanges, nodeBlockFor, subnetHasRoom } from './address-plan';
import { createNatAndFirewall } from './nat-and-firewall';
import { type ExistingNetworkProps, NatMode, type TpuNetworkOptions } from './network-props';
import { type HostCreator, SharedVpcGrants } from './shared-vpc';

/** The base class of a created and an existing network. */
export abstract class TpuNetworkBase extends Construct implements ITpuNetwork, ITerraformDependable {
  public abstract readonly networkId: string;
  public abstract readonly subnetworkId: string;
  public abstract readonly region: string;
  public abstract readonly workerTag?: string;
  /** @internal */
  public _additions?: NetworkAdditions;
  private options: TpuNetworkOptions = {};
  private natAndFirewall: TerraformResource[] = [];
  private sharedVpcGrants?: SharedVpcGrants;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    if (isBare(new.target, TpuNetworkBase))
      refuseAbstract(this, new.target, 'a TpuNetwork, or TpuNetwork.fromExisting');
  }

  public get cidrBlock(): string | undefined {
    return this.options.cidrBlock;
  }

  public get extraNetworks(): ITpuNetwork[] {
    return this.options.extraNetworks ?? [];
  }

  public get missingEgress(): string[] {
    return this.options.nat === NatMode.NONE ? ['Cloud NAT'] : [];
  }

  public get prerequisites(): TerraformResource[] {
    return [
      ...this.natAndFirewall,
      ...(this.sharedVpcGrants?.resources ?? []),
      ...this.extraNetworks.flatMap((extra) => extra.prerequisites),
    ];
  }

  /** A reference for `dependsOn`, which waits for the network, its subnet, its NAT and its firewall rules. */
  public get fqn(): string {
    return referenceToAll(this, () => [...new Set([...resourcesOf(this), ...this.prerequisites])]);
  }

  public nodeBlock(key: string): string {
    return nodeBlockFor(key, this.options);
  }

  /**
   * Makes the grants that a TPU needs to join this network and its extra ones.
   * @internal
   */
  public _admit(creator: HostCreator): void {
    this.sharedVpcGrants?.admit(creator);
    this.extraNetworks.forEach((extra) => admit(extra, creator));
  }

  /** @internal */
  protected _read<P extends TpuNetworkOptions>(
    props: unknown,
    reader: Reader<P>,
    defaults: (read: P, problems: Problems) => ExistingNetworkProps,
  ): P {
    return (this.options = readProps(this, props, reader, (read, problems) => {
      const options = { ...defaults(read, problems), ...read };
      checkRanges(options, problems);
      if (options.sharedVpc && options.project === undefined && !problems.at('project').refused) {
        problems
          .at('project')
          .refuse(
            'MISSING_PROP',
            undefined,
            'sharedVpc needs the host project, which holds the network. Set it.',
          );
      }
      return options;
    }));
  }

  /** @internal */
  protected _addNatAndFirewall(name: string): void {
    this.natAndFirewall = createNatAndFirewall(this, name, this.options);
    this._additions = new NetworkAdditions(this, name, this.options);
    if (this.options.sharedVpc) this.sharedVpcGrants = new SharedVpcGrants(this, this.options);
    StackChecks.of(this).add(subnetHasRoom(this));
  }
}

/** Undefined for a user's own implementation of `ITpuNetwork`. */
export const additionsOf = (network: ITpuNetwork | undefined): NetworkAdditions | undefined =>
  (network as Partial<TpuNetworkBase> | undefined)?._additions;

/** Makes the Shared VPC grants that a TPU needs. It does nothing for a user's own implementation of `ITpuNetwork`. */
export function admit(network: ITpuNetwork, creator: HostCreator): void {
  (network as Partial<TpuNetworkBase>)._admit?.(creator);
}
