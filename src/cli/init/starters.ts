/** What `--template` chooses between. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Route } from '../../contract/route';
import { call, create, type Creation, reference, type Sketch, type Statement, struct } from './sketch';
import type { StateLocation } from './state-location';

export interface StackSettings {
  readonly project?: string;
  readonly zone: string;
  readonly acceleratorType: string;
  readonly state?: StateLocation;
}

export interface Starter {
  readonly route: Route;
  readonly summary: string;
  sketch(settings: StackSettings): Sketch;
  /** By path, besides the program. */
  files?(packageRoot: string): Record<string, string>;
}

const RUN_EXAMPLE = 'examples/training-run';
const JAX_IMAGE = 'us-docker.pkg.dev/cloud-tpu-images/jax-ai-image/tpu:latest';

const SPOT_THEN_ON_DEMAND = {
  comment: 'Spot if it can be had within ten minutes, and otherwise on demand.',
  capacityOptions: [struct('CapacityOption', { spot: true, waitFor: '10m' }), struct('CapacityOption')],
};

const located = ({ project }: StackSettings, value: Statement['value']): Statement => ({
  comment: project ? undefined : 'The project comes from GOOGLE_PROJECT, unless you name it here.',
  value,
});

const backend = ({ state }: StackSettings): Statement[] =>
  state ? [{ value: create('GcsBackend', undefined, { ...state }) }] : [];

const withGoogle = (settings: StackSettings): Statement[] => [
  ...backend(settings),
  located(
    settings,
    call(
      'TpuProviders',
      'addGoogle',
      [],
      struct('GoogleProviderOptions', { project: settings.project, zone: settings.zone }),
    ),
  ),
  { value: call('ProviderVersions', 'google', ['~> 7.33']) },
  { value: call('TpuApis', 'enable', []) },
];

const output = (id: string, variable: string, attribute: string): Statement => ({
  value: call('TpuOutputs', 'command', [id, reference(variable, attribute)]),
});

const cluster = ({ acceleratorType }: StackSettings): Statement[] => [
  { variable: 'cluster', value: create('TpuCluster', 'cluster') },
  {
    comment: 'The pool has a TPU only while a pod needs one.',
    variable: 'pool',
    value: call(
      'cluster',
      'addNodePool',
      ['tpus'],
      struct('TpuNodePoolOptions', {
        acceleratorType,
        autoscaling: struct('SliceAutoscaling', { maxSlices: 1 }),
      }),
    ),
  },
];

const tpu: Starter = {
  route: 'cloud-tpu',
  summary: 'one small TPU to log in to',
  sketch: (settings) => [
    [
      ...backend(settings),
      located(settings, create('TpuApiProvider', 'tpu', { project: settings.project, zone: settings.zone })),
    ],
    [
      {
        comment: SPOT_THEN_ON_DEMAND.comment,
        variable: 'dev',
        value: create('QueuedResource', 'dev', {
          acceleratorType: settings.acceleratorType,
          networkConfig: struct('NetworkConfig', { enableExternalIps: true }),
          capacityOptions: SPOT_THEN_ON_DEMAND.capacityOptions,
          waitUntilActive: true,
        }),
      },
      output('ssh', 'dev', 'sshCommand'),
    ],
  ],
};

const KEEPER: Statement = {
  comment: 'It brings a preempted TPU back, and releases it when the job has ended.',
  value: create('TpuKeeper', 'keeper'),
};

const run: Starter = {
  route: 'cloud-tpu',
  summary: 'a JAX job on a TPU VM, which resumes after a preemption',
  sketch: (settings) => [
    [...withGoogle(settings), { value: create('TpuApiProvider', 'tpu-api') }],
    [
      {
        comment: SPOT_THEN_ON_DEMAND.comment,
        variable: 'tpu',
        value: create('QueuedResource', 'tpu', {
          acceleratorType: settings.acceleratorType,
          network: create('TpuNetwork', 'network'),
          capacityOptions: SPOT_THEN_ON_DEMAND.capacityOptions,
        }),
      },
      {
        comment: 'A destroy stops at the bucket, which keeps the code, the logs and the checkpoints.',
        variable: 'train',
        value: create('TpuRun', 'train', {
          runOn: reference('tpu'),
          bucket: create('TpuBucket', 'bucket'),
          code: 'src',
          python: '3.11',
          requirements: 'requirements.txt',
          command: ['python', 'train.py', '--steps', '200'],
        }),
      },
      ...(settings.state ? [KEEPER] : []),
      output('logs', 'train', 'logsCommand'),
    ],
  ],
  files(packageRoot) {
    const folder = join(packageRoot, RUN_EXAMPLE);
    const names = readdirSync(folder).filter((name) => /\.(py|txt)$/.test(name));
    return Object.fromEntries(names.map((name) => [`src/${name}`, readFileSync(join(folder, name), 'utf8')]));
  },
};

/** A cluster with one workload, which `variable` holds. */
const onCluster = (summary: string, variable: string, workload: Creation): Starter => ({
  route: 'gke',
  summary,
  sketch: (settings) => [
    withGoogle(settings),
    [
      ...cluster(settings),
      { variable, value: workload },
      output('credentials', 'cluster', 'credentialsCommand'),
      output('logs', variable, 'logsCommand'),
    ],
  ],
});

const job = onCluster(
  'a GKE cluster with a JAX job',
  'job',
  create('TpuJob', 'hello', {
    runOn: reference('pool'),
    image: JAX_IMAGE,
    command: ['python', '-c', 'import jax; print(jax.devices())'],
  }),
);

const service = onCluster(
  'a GKE cluster that serves a small model with vLLM',
  'llm',
  create('VllmService', 'llm', { runOn: reference('pool'), model: 'Qwen/Qwen3-0.6B', version: '0.32.0' }),
);

export const STARTERS = { tpu, run, job, service };
