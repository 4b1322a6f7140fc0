import { CapacityOptions } from './capacity-options';
import { ComputeSlice } from './compute-slice';
import { Fleet } from './fleet';
import { GkeMultislice } from './gke-multislice';
import { GkeWorkloads } from './gke-workloads';
import { Multislice } from './multislice';
import { PrivateTraining } from './private-training';
import { Serving } from './serving';
import { Platform, SpeechTeam } from './shared-cluster';
import { LegacyNode } from './tpu-node';
import { TrainingRun } from './training-run';

export const EXAMPLES = {
  multislice: Multislice,
  'capacity-options': CapacityOptions,
  'private-training': PrivateTraining,
  'training-run': TrainingRun,
  fleet: Fleet,
  'compute-slice': ComputeSlice,
  'gke-multislice': GkeMultislice,
  'gke-workloads': GkeWorkloads,
  serving: Serving,
  platform: Platform,
  'speech-team': SpeechTeam,
  'tpu-node': LegacyNode,
};
