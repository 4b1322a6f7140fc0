/** The three ways to a TPU: the Cloud TPU API, Compute Engine and GKE. */
export const ROUTES = ['cloud-tpu', 'compute', 'gke'] as const;
export type Route = (typeof ROUTES)[number];
