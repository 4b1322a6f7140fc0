/** Written again in test/python/test_every_construct.py and in EveryConstruct.java. */
import { join } from 'node:path';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { GcsBackend, TerraformOutput, TerraformStack, TerraformVariable, Testing } from 'cdktf';
import * as tpu from 'cdktf-google-tpu';
import { ROOT } from '../../../scripts/support/root';

export function everyConstruct() {
  const stack = new TerraformStack(Testing.app(), 'app');
  new GoogleProvider(stack, 'google', { project: 'my-project', zone: 'us-east5-a' });
  new tpu.TpuApiProvider(stack, 'provider', { defaultLabels: { team: 'ml' } });
  tpu.ProviderVersions.google(stack, '6.49.2');
  tpu.TpuApis.enable(stack);
  tpu.TpuChecks.acknowledge(stack, 'TPU_NODE_ENDED', 'It exists.');

  const network = new tpu.TpuNetwork(stack, 'network', { nat: tpu.NatMode.CREATE, mtu: 8896 });
  const identity = new tpu.TpuIdentity(stack, 'identity');
  const bucket = new tpu.TpuBucket(stack, 'bucket', { name: 'checkpoints' });
  bucket.grantReadWrite(identity);
  tpu.TpuBucket.fromName(stack, 'corpus', 'corpus').grantRead(identity);
  const reservation = new tpu.TpuReservation(stack, 'reservation', { name: 'research', chips: 256 });
  new tpu.TpuBudget(stack, 'budget', { maxChips: 512 });

  const request = new tpu.QueuedResource(stack, 'request', {
    acceleratorType: tpu.AcceleratorType.V6E_16,
    sliceCount: 2,
    network,
    identity,
    startupScript: tpu.StartupScript.compose([
      tpu.StartupScript.mountBucket(bucket, { mountPath: '/mnt/checkpoints' }),
      'echo "${HOSTNAME} héllo"',
    ]),
    capacityOptions: [{ reservationName: reservation.reservationName }, { spot: true, waitFor: '20m' }],
  });
  new tpu.TpuRun(stack, 'run', {
    runOn: request,
    bucket,
    code: join(ROOT, 'examples/training-run'),
    requirements: 'requirements.txt',
    command: ['python', 'train.py', '${HOME}'],
    secrets: { HF_TOKEN: 'hf-token' },
    whenDone: tpu.WhenDone.KEEP,
  });
  const vm = new tpu.TpuVm(stack, 'vm', {
    acceleratorType: tpu.Accelerator.fromTopology('v6e', '2x2'),
    networkConfigs: [{ enableExternalIps: true }],
    dependsOn: [request],
  });
  new tpu.TpuFleet(stack, 'fleet', { acceleratorType: 'v6e-1', size: 3, dataDisk: { sizeGb: 100 } });
  new tpu.TpuNode(stack, 'node', {
    acceleratorType: 'v3-8',
    tensorflowVersion: '2.12.0',
    zone: 'europe-west4-a',
  });
  new tpu.TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4', network, spot: true });
  new tpu.TpuNodePool(stack, 'pool', {
    cluster: 'training',
    acceleratorType: 'v6e-16',
    taints: [{ key: 'team', value: 'ml', effect: 'NO_SCHEDULE' }],
  });

  const cluster = new tpu.TpuCluster(stack, 'cluster', { network });
  const job = new tpu.TpuJob(stack, 'job', {
    runOn: cluster.addNodePool('trillium', { acceleratorType: 'v6e-16', sliceCount: 2 }),
    image: 'python:3.12',
    command: ['echo', '${HOME}'],
    mounts: [{ bucket, mountPath: '/checkpoints' }],
  });
  job.patchPod({ spec: { enableServiceLinks: null, priority: 7, newer: 1 } }, { newerFields: ['newer'] });
  new tpu.TpuService(stack, 'service', {
    runOn: new tpu.TpuComputeClass(stack, 'class', {
      cluster,
      acceleratorType: 'v6e-8',
      capacityOptions: [{ spot: true }, {}],
    }),
    image: 'vllm/vllm-tpu:latest',
    secrets: { HF_TOKEN: { name: 'hugging-face', key: 'token' } },
  });
  const files = new tpu.TpuFileSystem(stack, 'files', {
    network,
    sizeGb: 9000,
    type: tpu.FileSystemType.LUSTRE,
  });
  const llm = new tpu.VllmService(stack, 'llm', {
    runOn: cluster.addNodePool('serving', { acceleratorType: 'v6e-16', sliceCount: 3 }),
    model: '/weights',
    version: '0.32.0',
    cache: files,
    volumes: [{ storage: new tpu.TpuDisk(stack, 'weights', { snapshot: 'llama' }), mountPath: '/weights' }],
    autoscaling: { maxReplicas: 2, metric: 'vllm:kv_cache_usage_perc', target: 0.7 },
    rollout: { surge: 1, waitUntilReady: '30m' },
    expose: { type: tpu.ExposeType.GATEWAY, public: true },
  });
  new tpu.TpuClaim(stack, 'claim', { cluster, sizeGb: 100 });

  const shared = tpu.TpuNodePool.fromExisting(stack, 'shared', {
    cluster,
    name: 'shared',
    acceleratorType: 'v6e-16',
    sliceCount: 2,
  });
  const queues = new tpu.TpuQueues(stack, 'queues', { cluster, pools: [shared], priorities: { high: 1000 } });
  new tpu.TpuJob(stack, 'one-client', {
    runOn: shared,
    team: queues.addTeam('speech', { quotas: [{ pool: shared, chips: 16 }], identity }),
    priority: 'high',
    image: 'python:3.12',
    resources: { cpu: 8, memory: '32Gi' },
    pathways: { runOn: cluster.addCpuPool('head', { maxNodes: 2 }), bucket },
  });
  cluster.addManifests('extras', [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { HOME_DIR: '${HOME}' } },
  ]);
  cluster
    .addHelmChart('ray', { chart: './ray', values: { replica_count: 2 } })
    .patchObject('Deployment', 'ray', { spec: { replicas: 3 } });

  const alerts = new tpu.TpuAlerts(stack, 'alerts', {
    notify: { emails: ['team@example.com'] },
    idleFor: '1h',
  });

  new GcsBackend(stack, { bucket: 'state', prefix: 'research' });
  new TerraformVariable(stack, 'team', { default: 'ml' });
  const keeper = new tpu.TpuKeeper(stack, 'keeper', {
    every: '10m',
    notify: { emails: ['team@example.com'] },
  });

  new TerraformOutput(stack, 'endpoint', { value: llm.address });
  new TerraformOutput(stack, 'log', { value: keeper.logsCommand });
  new TerraformOutput(stack, 'dashboard', { value: alerts.dashboardUrl });
  new TerraformOutput(stack, 'workers', { value: request.workerIps });
  new TerraformOutput(stack, 'address', { value: vm.networkEndpoints.get(0).ipAddress });
  new TerraformOutput(stack, 'chips', { value: tpu.TpuReport.of(stack).chips });
  return tpu.TpuTesting.synth(stack).json;
}
