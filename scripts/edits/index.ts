import { alerts } from './alerts';
import { cloudTpu } from './cloud-tpu';
import { computeEngine } from './compute-engine';
import type { EditRoute } from './format';
import { gke } from './gke';
import { gkeCluster } from './gke-cluster';
import { gkeWorkloads } from './gke-workloads';
import { runs } from './runs';
import { storage } from './storage';
import { surroundings } from './surroundings';
import { tpuNode } from './tpu-node';

/** In the order of docs/changes.md. */
export const EDIT_ROUTES: EditRoute[] = [
  cloudTpu,
  runs,
  computeEngine,
  gke,
  gkeCluster,
  gkeWorkloads,
  tpuNode,
  surroundings,
  storage,
  alerts,
];
