import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { readProps } from '../../app/read-props';
import { RESOURCE_TYPES } from '../../contract/resource-types';
import type { Accelerator } from '../../hardware/accelerator';
import { argument, commandFlag, tpuVmSsh, tpuVmSshToAll } from '../../tpu/gcloud-commands';
import { SingleTpuConstruct } from '../../tpu/tpu-construct';
import type { ITpuHosts } from '../../tpu/tpu-hosts';
import { copiesOf, nameOf, singleTpuFields, type SingleTpuProps } from '../../tpu/tpu-props';
import { objectOf } from '../../validation/readers';
import { NOT_IN_A_NODE } from '../node/node-config';
import { bundledResourceFor } from '../providers/google-beta';
import { providerChoiceFields } from '../providers/provider-choice';
import { NetworkEndpointList } from './network-endpoints';
import { createVm, resolveVm, type TpuVmConfig, tpuVmFields, workerIpsAttribute } from './vm-resource';

/** The props of `TpuVm`. Description, labels, metadata, tags, data disks and the external address change in place. */
export interface TpuVmProps extends TpuVmConfig, SingleTpuProps {}

const tpuVmProps = objectOf<TpuVmProps>(
  { ...tpuVmFields, ...singleTpuFields, ...providerChoiceFields },
  { misplacedProps: NOT_IN_A_NODE },
);

/**
 * One slice, created directly through the Cloud TPU API. Without capacity it fails, or tries its next capacity option.
 * @example
 * new TpuVm(this, 'dev', { acceleratorType: 'v6e-4', spot: true });
 */
export class TpuVm extends SingleTpuConstruct implements ITpuHosts {
  /**
   * The Terraform type of the VM that was made last, for cdktf's matchers.
   * @deprecated It depends on the order of your tests. Pass `TpuTesting.typeOf(construct)` to the matcher.
   */
  public static tfResourceType: string = RESOURCE_TYPES.nodes.bundled;

  /** A `tpuapi_node`, or the generated `google_tpu_v2_vm` on google-beta. */
  public readonly resource: TerraformResource;
  /** The slice's hardware. A capacity option may name another. */
  public readonly accelerator: Accelerator;
  private readonly isPrivate: boolean;
  private readonly workerIpsAttribute: string;

  constructor(scope: Construct, id: string, props: TpuVmProps) {
    super(scope, id);
    const vm = readProps(this, props, tpuVmProps, (read, problems) =>
      resolveVm(this, { props: read, name: nameOf(this, read, problems), copies: copiesOf(read) }, problems),
    );
    this.resource = createVm(this, 'TpuVm', vm, [vm.name]);
    this.accelerator = vm.accelerator;
    TpuVm.tfResourceType = this.resource.terraformResourceType;
    this.isPrivate = vm.isPrivate;
    this.workerIpsAttribute = workerIpsAttribute(vm, '.*.');
  }

  /** Google's state, such as `READY` or `PREEMPTED`. */
  public get state(): string {
    return this.resource.getStringAttribute('state');
  }

  /** The capacity type that was granted: `RESERVED`, `SPOT` or `ON_DEMAND`. google-beta lacks it. */
  public get capacityType(): string {
    return bundledResourceFor(this, 'capacityType').getStringAttribute('capacity_type');
  }

  /** The accelerator type that was granted, such as `v5litepod-32`. google-beta lacks it. */
  public get grantedAcceleratorType(): string {
    return bundledResourceFor(this, 'grantedAcceleratorType').getStringAttribute('granted_accelerator_type');
  }

  /** `HEALTHY`, or what is wrong, such as `UNHEALTHY_MAINTENANCE` or `REPAIRING`. Empty once it has ended. */
  public get health(): string {
    return this.resource.getStringAttribute('health');
  }

  /** Each worker's addresses. */
  public get networkEndpoints(): NetworkEndpointList {
    return new NetworkEndpointList(this.resource, 'network_endpoints', false);
  }

  /** Each worker's internal address, in worker order. */
  public get workerIps(): string[] {
    return this.resource.getListAttribute(this.workerIpsAttribute);
  }

  /** The command that opens a shell on worker 0, through IAP if the TPU is private. */
  public get sshCommand(): string {
    return tpuVmSsh(this.name, this, this.isPrivate);
  }

  /** The shell line that runs `command` on every worker at once. */
  public allWorkersCommand(command: string): string {
    return `${tpuVmSshToAll(this, this.isPrivate)}${commandFlag(this, command)} ${argument(this.name)}`;
  }
}
