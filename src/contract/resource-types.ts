/** The Terraform types that stand for a TPU of the Cloud TPU API, by Google's collection. */
export const RESOURCE_TYPES = {
  nodes: { bundled: 'tpuapi_node', beta: 'google_tpu_v2_vm' },
  queuedResources: { bundled: 'tpuapi_queued_resource', beta: 'google_tpu_v2_queued_resource' },
} as const;

export type Collection = keyof typeof RESOURCE_TYPES;

/** Whether a type, or an address, is one of the bundled provider's. */
export const isBundled = (type: string): boolean => type.startsWith('tpuapi_');
