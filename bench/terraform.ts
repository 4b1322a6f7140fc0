/** Plans and applies by real Terraform, against the emulator. */
import { join } from 'node:path';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TpuNode } from '@cdktf/provider-google/lib/tpu-node';
import { App, LocalBackend, TerraformStack } from 'cdktf';
import { ProviderVersions, QueuedResource, TpuApiProvider, TpuFleet } from 'cdktf-google-tpu';
import { TpuEmulator, type TpuEmulatorOptions } from 'cdktf-google-tpu/testing';
import { bundleForProvider } from '../scripts/support/bundle';
import type { Sandbox } from '../scripts/support/sandbox';
import { binary, offerProvider } from '../scripts/support/tools';
import { PROVIDER_FOLDER } from '../src/contract/stack-folder';
import { type Benchmark, compare, type Sample, type Work } from './pairs';

const LOCATION = { project: 'my-project', zone: 'us-east5-a' };
const IDS = Array.from({ length: 200 }, (_, index) => `tpu${index}`);

interface Project {
  readonly folder: string;
  terraform(...args: string[]): Promise<Sample>;
}

export async function initialized(
  sandbox: Sandbox,
  build: (stack: TerraformStack) => unknown,
): Promise<Project> {
  const app = new App({ outdir: sandbox.folder() });
  const stack = new TerraformStack(app, 'bench');
  const statePath = join(app.outdir, 'terraform.tfstate');
  new LocalBackend(stack, { path: statePath });
  build(stack);
  app.synth();
  const folder = join(app.outdir, 'stacks/bench');
  const terraform = async (...args: string[]): Promise<Sample> => {
    const start = performance.now();
    await sandbox.run(binary('terraform'), args, { cwd: folder });
    return { milliseconds: performance.now() - start };
  };
  await terraform('init');
  return { folder, terraform };
}

export async function onEmulator<T>(
  options: TpuEmulatorOptions,
  work: (emulator: TpuEmulator) => Promise<T>,
): Promise<T> {
  const emulator = await TpuEmulator.start(options);
  return work(emulator).finally(() => emulator.stop());
}

export function addFleet(stack: TerraformStack, size: number, { endpoint }: TpuEmulator): TpuFleet {
  new TpuApiProvider(stack, 'tpu', { ...LOCATION, endpoint });
  return new TpuFleet(stack, 'fleet', { size, acceleratorType: 'v6e-1' });
}

function firstPlan(hasPostcondition: boolean): Benchmark['run'] {
  return (sandbox) =>
    onEmulator({}, async (emulator) => {
      const plan = async (size: number): Promise<Work> => {
        const { terraform } = await initialized(sandbox, (stack) => {
          const { resource } = addFleet(stack, size, emulator);
          if (!hasPostcondition) resource.lifecycle = undefined;
        });
        return () => terraform('plan');
      };
      return compare({ pairs: 5, ours: await plan(1000), baseline: await plan(100), timeTarget: 12 });
    });
}

function noChangePlan(sandbox: Sandbox, { isIdle = false } = {}): Promise<string> {
  offerProvider(sandbox.home, 'google6');
  const deployed = async (build: (stack: TerraformStack) => void): Promise<Project> => {
    const project = await initialized(sandbox, build);
    await project.terraform('apply', '-auto-approve', '-parallelism=100');
    return project;
  };
  const plan = ({ terraform }: Project): Promise<Sample> => terraform('plan', '-detailed-exitcode');
  return onEmulator({ latencyMs: 100 }, async ({ endpoint, calls }) => {
    const ours = await deployed((stack) => {
      new TpuApiProvider(stack, 'tpu', { ...LOCATION, endpoint });
      IDS.forEach((id) => new QueuedResource(stack, id, { acceleratorType: 'v6e-4', waitUntilActive: true }));
    });
    const googles = await deployed((stack) => {
      new GoogleProvider(stack, 'google', { ...LOCATION, tpuCustomEndpoint: `${endpoint}/v1/` });
      ProviderVersions.google(stack, '6.49.2');
      IDS.forEach(
        (name) => new TpuNode(stack, name, { name, acceleratorType: 'v3-8', tensorflowVersion: '2.12.0' }),
      );
    });
    const service = join(ours.folder, PROVIDER_FOLDER, 'service.cjs');
    if (isIdle) await bundleForProvider(join(__dirname, 'idle-service.ts'), service);
    const before = calls.length;
    await plan(ours);
    const made = calls.length - before;
    const result = await compare({
      pairs: 9,
      ours: () => plan(ours),
      baseline: () => plan(googles),
      timeTarget: 0.5,
    });
    return `${result}; ${made} API calls`;
  });
}

function fleetApply(createsPerMinute?: number): Benchmark['run'] {
  return (sandbox) => {
    const apply = (size: number) => (): Promise<Sample> =>
      onEmulator({ stepMs: 20_000, createsPerMinute }, async (emulator) => {
        const { terraform } = await initialized(sandbox, (stack) => addFleet(stack, size, emulator));
        return terraform('apply', '-auto-approve', '-parallelism=100');
      });
    return compare({ pairs: 3, ours: apply(100), baseline: apply(1), timeTarget: 2 });
  };
}

export const TERRAFORM: Benchmark[] = [
  { title: 'First plan of a fleet of 1000, against 100', run: firstPlan(true) },
  {
    title: 'First plan of a fleet of 1000, against 100, both without their postcondition',
    run: firstPlan(false),
  },
  {
    title: "No-change plan of 200 requests at 100 ms a call, against the google provider's of 200 nodes",
    run: noChangePlan,
  },
  {
    title: "The floor of that plan: a provider that does nothing, against the google provider's",
    run: (sandbox) => noChangePlan(sandbox, { isIdle: true }),
  },
  { title: 'Apply of a fleet of 100 that take 20 s each, against one', run: fleetApply() },
  {
    title: 'Apply of a fleet of 100 that take 20 s each, against one, at 91 creates a minute',
    run: fleetApply(91),
  },
];
