/** The edits that would replace a cluster, and every TPU in it. They are refused at plan. */
import type { KeptAttribute } from '../../terraform/kept-attributes';

const advice =
  'GKE cannot change that, and a new cluster would lose every TPU in this one. Undo the edit, or add a second TpuCluster and move the work there.';

// The provider reads a path back where it was given a name.
const normalize = (operand: string): string => `basename(${operand})`;

export const FIXED_IN_A_CLUSTER: KeptAttribute[] = [
  { prop: 'name', path: ['name'] },
  { prop: 'project', path: ['project'] },
  { prop: 'location', path: ['location'] },
  { prop: 'network', path: ['network'], normalize },
  { prop: "network's subnet", path: ['subnetwork'], normalize },
  { prop: 'podCidrBlock', path: ['ip_allocation_policy', 'cluster_ipv4_cidr_block'] },
  { prop: 'podRangeName', path: ['ip_allocation_policy', 'cluster_secondary_range_name'] },
  { prop: 'serviceRangeName', path: ['ip_allocation_policy', 'services_secondary_range_name'] },
  { prop: 'defaultMaxPodsPerNode', path: ['default_max_pods_per_node'] },
].map((setting) => ({ ...setting, advice }));
