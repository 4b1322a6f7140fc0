/** What GKE's nodes need of the account that they run as. */
import type { ITpuIdentity } from '../../app/interfaces';
import type { TpuIdentity } from '../../surroundings/identity/tpu-identity';

/** An account that exists gets no role but those that the user grants. */
export function grantNodeRoles(
  identity: ITpuIdentity | undefined,
  { project, streamsImages }: { readonly project?: string; readonly streamsImages?: boolean },
): void {
  const roles = [
    'roles/container.defaultNodeServiceAccount',
    ...(streamsImages ? ['roles/serviceusage.serviceUsageConsumer'] : []),
  ];
  for (const role of roles) (identity as Partial<TpuIdentity> | undefined)?._grantIn?.(project, role);
}
