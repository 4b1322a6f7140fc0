/** The marks that the library leaves on what it creates, and by which the provider and the command know it again. */

/** The label by which the bundled provider recognizes the nodes that it created. */
export const OWNER_LABEL = 'cdktf-tpu-owner';
export const PROTECTION_LABEL = 'cdktf-tpu-protected';
export const EXPIRY_LABEL = 'cdktf-tpu-expires-after';
export const PROVIDER_LABELS = [OWNER_LABEL, PROTECTION_LABEL, EXPIRY_LABEL];
export const MAX_LABELS = 64;
/** The start of a metadata key that every node pool of this library has. */
export const POOL_SHAPE_KEY = 'cdktf-tpu-shape-';
