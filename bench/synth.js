/** `node bench/synth.js KIND COUNT OUTDIR`: one whole synth, which prints its peak memory. */
const { App, TerraformStack } = require('cdktf');

const LOCATION = { project: 'my-project', zone: 'europe-west4-a' };
const labels = { team: 'ml' };
const google = (path) => require(`@cdktf/provider-google/lib/${path}`);
const beta = (path) => require(`@cdktf/provider-google-beta/lib/${path}`);

function withGoogle(stack) {
  new (google('provider').GoogleProvider)(stack, 'google', LOCATION);
}

function withBeta(stack) {
  withGoogle(stack);
  new (beta('provider').GoogleBetaProvider)(stack, 'google-beta', LOCATION);
}

function library(stack, { isCloudTpu }) {
  const tpu = require('cdktf-google-tpu');
  withGoogle(stack);
  if (isCloudTpu) new tpu.TpuApiProvider(stack, 'tpu');
  else tpu.ProviderVersions.google(stack, '~> 7.28');
  return tpu;
}

const scopes = ['https://www.googleapis.com/auth/cloud-platform'];
const node = { acceleratorType: 'v6e-16', runtimeVersion: 'v2-alpha-tpuv6e' };

/** Each sets the stack up, and returns what adds one TPU to it. */
const KINDS = {
  TpuVm(stack) {
    const { TpuVm } = library(stack, { isCloudTpu: true });
    return (name) => new TpuVm(stack, name, { name, ...node, labels });
  },
  'TpuVm by hand'(stack) {
    withBeta(stack);
    const { GoogleTpuV2Vm } = beta('google-tpu-v2-vm');
    return (name) => new GoogleTpuV2Vm(stack, name, { name, ...node, labels });
  },
  QueuedResource(stack) {
    const { QueuedResource } = library(stack, { isCloudTpu: true });
    return (name) => new QueuedResource(stack, name, { name, ...node });
  },
  'QueuedResource by hand'(stack) {
    withBeta(stack);
    const { GoogleTpuV2QueuedResource } = beta('google-tpu-v2-queued-resource');
    const parent = `projects/${LOCATION.project}/locations/${LOCATION.zone}`;
    return (name) =>
      new GoogleTpuV2QueuedResource(stack, name, {
        name,
        tpu: { nodeSpec: [{ parent, nodeId: name, node }] },
      });
  },
  TpuSlice(stack) {
    const { TpuSlice } = library(stack, { isCloudTpu: false });
    return (name) => new TpuSlice(stack, name, { name, acceleratorType: 'v6e-16', labels });
  },
  'TpuSlice by hand'(stack) {
    withGoogle(stack);
    const { ComputeInstanceGroupManager } = google('compute-instance-group-manager');
    const { ComputeInstanceTemplate } = google('compute-instance-template');
    const { ComputeResourcePolicy } = google('compute-resource-policy');
    return (name) => {
      const template = new ComputeInstanceTemplate(stack, `${name}-template`, {
        name,
        machineType: 'ct6e-standard-4t',
        labels,
        disk: [
          {
            boot: true,
            autoDelete: true,
            sourceImage:
              'projects/ubuntu-os-accelerator-images/global/images/family/ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e',
            diskSizeGb: 100,
            diskType: 'hyperdisk-balanced',
          },
        ],
        networkInterface: [{ network: 'default', nicType: 'GVNIC' }],
        scheduling: { onHostMaintenance: 'TERMINATE', automaticRestart: true, provisioningModel: 'STANDARD' },
        serviceAccount: { scopes },
      });
      const policy = new ComputeResourcePolicy(stack, `${name}-policy`, {
        name,
        region: 'europe-west4',
        workloadPolicy: { type: 'HIGH_THROUGHPUT', acceleratorTopology: '4x4' },
      });
      const group = new ComputeInstanceGroupManager(stack, name, {
        name,
        baseInstanceName: name,
        targetSize: 4,
        version: [{ instanceTemplate: template.selfLinkUnique }],
        resourcePolicies: { workloadPolicy: policy.selfLink },
        instanceLifecyclePolicy: { defaultActionOnFailure: 'DO_NOTHING' },
      });
      group.addOverride('target_size_policy', { mode: 'BULK' });
    };
  },
  TpuNodePool(stack) {
    const { TpuNodePool } = library(stack, { isCloudTpu: false });
    const cluster = 'projects/my-project/locations/europe-west4/clusters/training';
    return (name) => new TpuNodePool(stack, name, { name, cluster, acceleratorType: 'v6e-16', labels });
  },
  'TpuNodePool by hand'(stack) {
    withGoogle(stack);
    const { ContainerNodePool } = google('container-node-pool');
    return (name) =>
      new ContainerNodePool(stack, name, {
        name,
        cluster: 'training',
        location: 'europe-west4',
        nodeLocations: [LOCATION.zone],
        nodeCount: 4,
        placementPolicy: { type: 'COMPACT', tpuTopology: '4x4' },
        nodeConfig: {
          machineType: 'ct6e-standard-4t',
          resourceLabels: labels,
          oauthScopes: scopes,
          gvnic: { enabled: true },
        },
      });
  },
  'a grant each'(stack) {
    const { TpuBucket, TpuIdentity, TpuVm } = library(stack, { isCloudTpu: true });
    const identity = new TpuIdentity(stack, 'trainer');
    return (name) => {
      TpuBucket.fromName(stack, `${name}-data`, `${name}-data`).grantRead(identity);
      new TpuVm(stack, name, { name, ...node, identity });
    };
  },
};

const [kind, count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const add = KINDS[kind](new TerraformStack(app, 'bench'));
for (let index = 0; index < count; index++) add(`tpu-${index}`);
app.synth();
console.log(process.resourceUsage().maxRSS);
