import type { TerraformLocal } from 'cdktf';

export const jsonOf = (local: TerraformLocal): string => `jsonencode(local.${local.friendlyUniqueId})`;
