/** The roles that Google's own accounts need in the host project. They depend on what joins the network. */
import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { projectLookup } from '../../app/default-location';
import { defaultName } from '../../app/default-name';
import type { ITpuNetwork } from '../../app/interfaces';
import { google } from '../../terraform/bindings';
import { ForgottenResource } from '../../terraform/raw-blocks';
import { addressOf } from '../../terraform/stack-index';
import type { TpuNetworkOptions } from './network-props';

/** What creates a TPU's hosts. An `instance` needs no grant, since the deployer's own account creates it. */
export type HostCreator = 'cloud-tpu' | 'instance' | 'instance-group' | 'gke';

const TPU_AGENT = 'ServiceAgent';
const FORGOTTEN_TPU_AGENT = 'ForgottenServiceAgent';

export class SharedVpcGrants {
  private readonly grants = new Map<string, TerraformResource>();
  private readonly creators = new Set<HostCreator>();
  private readonly projectNumber: string;

  /** The Cloud TPU service agent gets its role until a TPU joins, since the network may serve TPUs of another app. */
  constructor(
    private readonly network: ITpuNetwork & Construct,
    private readonly options: TpuNetworkOptions,
  ) {
    this.projectNumber =
      options.sharedVpc?.serviceProjectNumber ?? projectLookup(network, options.provider).number;
    this.grantTpuAgent();
  }

  public get resources(): TerraformResource[] {
    return [...this.grants.values()];
  }

  public admit(creator: HostCreator): void {
    this.creators.add(creator);
    if (this.creators.has('cloud-tpu')) this.grantTpuAgent();
    else this.forgetTpuAgent();
    if (creator === 'instance-group' || creator === 'gke')
      this.grantSubnet('GroupsUseSubnet', `${this.projectNumber}@cloudservices`);
    if (creator !== 'gke') return;
    const gkeAgent = `service-${this.projectNumber}@container-engine-robot.iam`;
    this.grantSubnet('GkeUsesSubnet', gkeAgent);
    this.grantProject('GkeUsesHost', gkeAgent, 'roles/container.hostServiceAgentUser', this.ownBinding);
  }

  private grantTpuAgent(): void {
    this.network.node.tryRemoveChild(FORGOTTEN_TPU_AGENT);
    this.grantProject(TPU_AGENT, `service-${this.projectNumber}@gcp-sa-tpu.iam`, 'roles/tpu.xpnAgent');
  }

  // A project that never enabled the Cloud TPU API has no such agent, so the grant would fail. A grant that is
  // deployed already leaves the state without being revoked, since TPUs outside this app may rely on it.
  private forgetTpuAgent(): void {
    const grant = this.grants.get(TPU_AGENT);
    if (!grant) return;
    new ForgottenResource(this.network, FORGOTTEN_TPU_AGENT, addressOf(grant));
    this.network.node.tryRemoveChild(TPU_AGENT);
    this.grants.delete(TPU_AGENT);
  }

  // An IAM condition makes this a separate binding, so a destroy cannot revoke the same role that a cluster relies on.
  private get ownBinding(): { title: string; expression: string } {
    return { title: `cdktf-tpu-${defaultName(this.network)}`, expression: 'true' };
  }

  private grantProject(id: string, account: string, role: string, condition?: typeof this.ownBinding): void {
    if (this.grants.has(id)) return;
    const config = { ...this.memberConfig(account), role, condition };
    this.grants.set(id, new (google.ProjectIamMember())(this.network, id, config));
  }

  private grantSubnet(id: string, account: string): void {
    if (this.grants.has(id)) return;
    const { subnetworkId: subnetwork, region } = this.network;
    const config = {
      ...this.memberConfig(account),
      subnetwork,
      region,
      role: 'roles/compute.networkUser',
      condition: this.ownBinding,
    };
    this.grants.set(id, new (google.ComputeSubnetworkIamMember())(this.network, id, config));
  }

  private memberConfig(
    account: string,
  ): Pick<TpuNetworkOptions, 'provider' | 'dependsOn'> & { project: string; member: string } {
    const { project, provider, dependsOn } = this.options;
    return {
      provider,
      dependsOn,
      project: project!,
      member: `serviceAccount:${account}.gserviceaccount.com`,
    };
  }
}
