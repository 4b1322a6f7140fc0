/** Public deployments, as this library expresses them. None needs an override. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformLocal } from 'cdktf';
import {
  QueuedResource,
  TpuApiProvider,
  TpuBucket,
  TpuFleet,
  TpuIdentity,
  TpuNetwork,
  TpuNodePool,
  TpuSlice,
  TpuVm,
} from 'cdktf-google-tpu';

export const SCRIPTS = {
  agent: (project) => `#!/bin/bash\nagent start --name "\${HOSTNAME}" --project ${project}\n`,
  job: '#!/bin/bash\ntrain --log "slice_${SLICE_ID}_worker_${WORKER_ID}"\n',
};

/** vllm-project/ci-infra: a reserved TPU7x fleet on the Cloud TPU API. */
export function D01(stack, endpoint?) {
  new GoogleProvider(stack, 'google-central', {
    alias: 'central',
    project: 'my-project',
    zone: 'us-central1-c',
  });
  const provider = new TpuApiProvider(stack, 'tpu-central', { alias: 'central', endpoint });
  const project = new TerraformLocal(stack, 'project', 'prod').asString;
  for (const [acceleratorType, size, sizeGb] of [
    ['tpu7x-2', 12, 2048],
    ['tpu7x-8', 18, 4096],
    ['tpu7x-16', 2],
  ] as const) {
    new TpuFleet(stack, acceleratorType, {
      provider,
      acceleratorType,
      size,
      name: `ci-${project}-${acceleratorType}`,
      runtimeVersion: 'v2-alpha-tpu7-ubuntu2404',
      labels: { project },
      schedulingConfig: { reserved: true },
      networkConfig: { network: 'default', enableExternalIps: true },
      dataDisk: sizeGb && { sizeGb, type: 'hyperdisk-balanced' },
      startupScript: SCRIPTS.agent(project),
    });
  }
}

/** vllm-project/ci-infra: one autoscaled reserved GKE pool for each shape. */
export function D03(stack) {
  for (const [id, machineType, topology, maxSlices] of [
    ['one', 'ct6e-standard-1t', '1x1', 40],
    ['eight', 'ct6e-standard-8t', '2x4', 10],
    ['ironwood', 'tpu7x-standard-4t', '2x2x2', 1],
  ] as const) {
    new TpuNodePool(stack, id, {
      cluster: 'ci',
      location: 'us-central1',
      zone: id === 'ironwood' ? 'us-central1-c' : 'us-central1-b',
      machineType,
      topology,
      autoscaling: { minSlices: 0, maxSlices },
      reservationName: 'ci-reservation',
      autoRepair: true,
      autoUpgrade: true,
      serviceAccount: { email: 'nodes@my-project.iam.gserviceaccount.com' },
      workloadMetadataMode: 'GKE_METADATA',
      enableImageStreaming: true,
      sysctls: { 'net.core.somaxconn': '4096' },
      nodeLabels: { 'ci.example.com/shape': topology },
      taints: [{ key: 'google.com/tpu', value: 'present', effect: 'NO_SCHEDULE' }],
      metadata: { 'disable-legacy-endpoints': 'true' },
    });
  }
}

/** tensorflow/tpu: four 64-host v5e pools under one existing compact policy. */
export function D05(stack, own = {}) {
  new TpuNodePool(stack, 'batch', {
    cluster: 'training',
    location: 'us-east5',
    zone: 'us-east5-b',
    machineType: 'ct5lp-hightpu-4t',
    topology: '16x16',
    sliceCount: 4,
    placementPolicyName: 'compact',
    autoUpgrade: false,
    enableGvnic: true,
    enableImageStreaming: true,
    enablePrivateNodes: true,
    bootDiskConfig: { sourceImage: 'COS_CONTAINERD', diskType: 'pd-balanced', diskSizeGb: 100 },
    nodeLabels: { env: 'batch' },
    tags: ['gke-node'],
    ...own,
  });
}

/** GoogleCloudPlatform/ml-auto-solutions: short-lived requests for nightly tests. */
export function D06(stack) {
  const run = '0a1b2c3d-0a1b-4c3d-8a1b-0a1b2c3d4e5f';
  for (const [test, acceleratorType, zone, runtimeVersion, nodeCount] of [
    ['torchbench_BERT_pytorch', 'v4-8', 'us-central2-b', 'tpu-vm-tf-nightly-pod'],
    ['maxtext_inference_offline_run', 'v5litepod-8', 'us-east1-c', 'tpu-vm-tf-2.16.0-pod-pjrt', 2],
    ['sparse_core', 'v5p-8', 'us-east5-a', 'tpu-vm-tf-v5p-alpha-sc'],
    ['resnet', 'v5litepod-4', 'us-west4-b', 'v2-alpha-tpuv5-lite'],
  ] as const) {
    const name = `${test}-${acceleratorType}-${run}`;
    const node = {
      acceleratorType,
      runtimeVersion,
      description: 'nightly',
      networkConfig: {
        network: nodeCount ? 'default' : 'projects/my-project/global/networks/tests',
        subnetwork: 'default',
        enableExternalIps: true,
      },
      metadata: { 'ssh-keys': 'ml-auto-solutions:ssh-rsa AAAA', 'startup-script': '' },
      labels: { ttl: 7200 as never },
      schedulingConfig: { preemptible: true, reserved: false },
    };
    new QueuedResource(stack, test, {
      name,
      zone,
      nodeSpecs: [
        nodeCount ? { multisliceParams: { nodeCount, nodeIdPrefix: name }, node } : { nodeId: name, node },
      ],
      guaranteed: {},
      queueingPolicy: { validUntilDuration: '3600s' },
      waitUntilActive: true,
    });
  }
}

/** AI-Hypercomputer/maxtext: two single-host slices whose script ends by deleting their request. */
export function D07(stack) {
  const name = 'maxtext_2026-12-25-09-30';
  const serviceAccount = { email: 'job@my-project.iam.gserviceaccount.com' };
  const node = {
    acceleratorType: 'v4-8',
    autocheckpointEnabled: true,
    startupScript: SCRIPTS.job,
    serviceAccount,
  };
  const nodeSpecs = [{ multisliceParams: { nodeCount: 2, nodeIdPrefix: name }, node }];
  new QueuedResource(stack, 'job', {
    name,
    zone: 'us-central2-b',
    reservationName: '-',
    nodeSpecs,
    waitUntilActive: true,
  });
}

/** GoogleCloudPlatform/cluster-toolkit: two NICs, TPU7x on queued flex-start, and reserved v6e. */
export function D10(stack) {
  const second = new TpuNetwork(stack, 'second', { region: 'us-central1', cidrBlock: '10.1.0.0/16' });
  const network = new TpuNetwork(stack, 'first', { region: 'us-central1', extraNetworks: [second] });
  const identity = new TpuIdentity(stack, 'nodes');
  new TpuBucket(stack, 'checkpoints', {
    location: 'us-central1',
    hierarchicalNamespace: true,
    forceDestroy: true,
  }).grantReadWrite(identity);
  const shared = {
    cluster: 'toolkit',
    location: 'us-central1',
    network,
    identity,
    sliceCount: 2,
    autoUpgrade: true,
  };
  new TpuNodePool(stack, 'flex', {
    ...shared,
    zone: 'us-central1-c',
    machineType: 'tpu7x-standard-4t',
    topology: '2x2x2',
    flexStart: {},
    queuedProvisioning: true,
    autoRepair: false,
  });
  new TpuNodePool(stack, 'reserved', {
    ...shared,
    zone: 'us-central1-b',
    machineType: 'ct6e-standard-4t',
    topology: '4x4',
    bootDiskConfig: { diskType: 'hyperdisk-balanced', diskSizeGb: 200 },
    reservationName: 'ours/reservationBlocks/block-1',
  });
}

/** GoogleCloudPlatform/cloud-foundation-fabric: one TPU, direct, queued or on Compute Engine, in a Shared VPC. */
export function D11(stack) {
  const host = 'https://www.googleapis.com/compute/v1/projects/host-project';
  const network = TpuNetwork.fromExisting(stack, 'shared', {
    network: `${host}/global/networks/shared`,
    subnetwork: `${host}/regions/us-east5/subnetworks/tpu`,
    sharedVpc: { serviceProjectNumber: '123456789012' },
  });
  const machine = {
    acceleratorType: 'ct6e-standard-1t',
    network,
    labels: { stage: 'dev' },
    metadata: { a: 'b' },
    serviceAccount: { email: 'vm@my-project.iam.gserviceaccount.com' },
  };
  const node = { ...machine, schedulingConfig: { preemptible: false } };
  new TpuVm(stack, 'direct', { ...node, dataDisks: [{ sourceDisk: 'data', mode: 'READ_ONLY' }] });
  new QueuedResource(stack, 'queued', { nodeSpecs: [{ node }] });
  new TpuSlice(stack, 'instance', machine);
}
