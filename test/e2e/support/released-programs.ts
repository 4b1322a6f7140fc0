/**
 * The programs behind fixtures/released. Neither they nor the fixtures may change: they stand for what users have
 * deployed with 8c24f48. Each takes the library as an argument, because it was recorded on the build of that release.
 */
import type * as Library from 'cdktf-google-tpu';

export interface ReleasedProgram {
  readonly googleVersion: string;
  build(library: typeof Library, stack): void;
}

const CLUSTER = 'projects/my-project/locations/us-east5/clusters/training';
const SHARED = { network: 'projects/host/global/networks/shared', subnetwork: 'tpu', sharedVpc: {} };
const IMAGES = 'projects/my-project/global/images';
const ROBOT = 'serviceAccount:service-123456789012@container-engine-robot.iam.gserviceaccount.com';

export const EXISTING = {
  'projects/host': {},
  'projects/host/global/networks/shared': {},
  'projects/host/regions/us-east5/subnetworks/tpu': { network: SHARED.network, ipCidrRange: '10.8.0.0/20' },
  'projects/host/iam/policy': {
    bindings: [
      { role: 'roles/container.hostServiceAgentUser', members: [ROBOT] },
      {
        role: 'roles/compute.networkUser',
        members: ['serviceAccount:123456789012@cloudservices.gserviceaccount.com', ROBOT],
      },
    ],
  },
  [CLUSTER]: { networkConfig: { defaultEnablePrivateNodes: true } },
  [`${CLUSTER}-shared`]: {
    networkConfig: { network: SHARED.network, subnetwork: 'projects/host/regions/us-east5/subnetworks/tpu' },
  },
  [`${IMAGES}/trainer-v1`]: { family: 'trainer' },
  [`${IMAGES}/server-v1`]: { family: 'server' },
  'projects/my-project/regions/us-east5/resourcePolicies/compact': { groupPlacementPolicy: {} },
  'projects/my-project/zones/us-east5-a/disks/corpus': { type: 'hyperdisk-ml' },
  'projects/my-project/secrets/hf-token': {},
  'projects/my-project/locations/us/repositories/images': {},
  'b/datasets': {},
};

const HOST = {
  labels: { team: 'ml' },
  metadata: { run: '7' },
  tags: ['worker'],
  shieldedInstanceConfig: { enableSecureBoot: true },
  bootDiskConfig: {
    diskSizeGb: 300,
    customerEncryptionKey: { kmsKeyName: 'projects/my-project/locations/us-east5/keyRings/r/cryptoKeys/k' },
  },
};

function surroundings({ NatMode, TpuApis, TpuBucket, TpuIdentity, TpuNetwork }: typeof Library, stack) {
  TpuApis.enable(stack);
  const second = new TpuNetwork(stack, 'second', { cidrBlock: '10.1.0.0/16', nat: NatMode.NONE, mtu: 1500 });
  const network = new TpuNetwork(stack, 'network', { extraNetworks: [second] });
  TpuNetwork.fromExisting(stack, 'old', { nat: NatMode.CREATE, createFirewallRules: true });
  TpuNetwork.fromExisting(stack, 'unused', SHARED);
  const identity = new TpuIdentity(stack, 'trainer');
  identity.grantSecretAccess('hf-token');
  identity.grantArtifactRegistryRead('us-docker.pkg.dev/my-project/images');
  identity.grantProjectRole('tpu.viewer');
  TpuBucket.fromName(stack, 'datasets', 'datasets').grantRead(identity);
  const bucket = { hierarchicalNamespace: true, forceDestroy: true, labels: { team: 'ml' } };
  new TpuBucket(stack, 'checkpoints', bucket).grantReadWrite(identity);
  return { network, identity };
}

export const RELEASED: Record<string, ReleasedProgram> = {
  'many-props': {
    googleVersion: '7.33.0',
    build(library, stack) {
      const { TpuNodePool, TpuSlice } = library;
      const full = { ...HOST, ...surroundings(library, stack) };
      for (const [id, acceleratorType] of [
        ['host', 'v6e-8'],
        ['hosts', 'v6e-16'],
        ['ironwood', 'tpu7x-16'],
      ]) {
        new TpuSlice(stack, id, { acceleratorType });
        new TpuSlice(stack, `${id}-full`, {
          ...full,
          acceleratorType,
          flexStart: { maxRunDuration: '2d' },
          description: 'kept',
          startupScript: 'echo "${HOME}"',
          networkConfig: { enableExternalIps: true, canIpForward: true, queueCount: 4 },
          dataDisks: [{ sourceDisk: 'corpus', mode: 'READ_ONLY' }],
          waitUntilActive: true,
          timeouts: { delete: '1h' },
          deletionProtection: true,
        });
        new TpuNodePool(stack, `pool-${id}`, { cluster: CLUSTER, acceleratorType });
        new TpuNodePool(stack, `pool-${id}-full`, {
          ...full,
          cluster: 'training',
          location: 'us-east5',
          acceleratorType,
          reservationName: 'ours',
          autoscaling: { minSlices: 1, maxSlices: 2 },
          autoUpgrade: false,
          nodeLabels: { queue: 'batch' },
          taints: [{ key: 'team', value: 'ml', effect: 'NoSchedule' }],
          enableImageStreaming: true,
          enableGvnic: true,
          workloadMetadataMode: 'GKE_METADATA',
          sysctls: { 'net.core.somaxconn': '4096' },
          timeouts: { update: '2h' },
        });
      }
      for (const [id, sourceImage] of Object.entries({
        family: `${IMAGES}/family/trainer`,
        dated: `${IMAGES}/trainer-v1`,
        short: 'my-project/trainer',
        token: `\${lower("${IMAGES}/family/TRAINER")}`,
      })) {
        const bootDiskConfig = { sourceImage };
        new TpuSlice(stack, `image-${id}`, { acceleratorType: 'v5p-8', spot: true, bootDiskConfig });
      }
      new TpuSlice(stack, 'reserved', { acceleratorType: 'v6e-16', reservationName: 'ours' });
      new TpuNodePool(stack, 'queued', {
        cluster: CLUSTER,
        acceleratorType: 'tpu7x-16',
        queuedProvisioning: true,
      });
      new TpuNodePool(stack, 'placed', {
        cluster: CLUSTER,
        acceleratorType: 'v5p-32',
        sliceCount: 2,
        spot: true,
        placementPolicyName: 'compact',
        enablePrivateNodes: true,
        bootDiskConfig: { sourceImage: 'cos_containerd' },
      });
      const overridden = new TpuNodePool(stack, 'overridden', { cluster: CLUSTER, acceleratorType: 'v6e-4' });
      overridden.resource.addOverride('node_config.disk_size_gb', 500);
    },
  },

  'startup-steps': {
    googleVersion: '7.33.0',
    build({ StartupScript, TpuBucket, TpuIdentity, TpuNodePool, TpuSlice }, stack) {
      const identity = new TpuIdentity(stack, 'trainer');
      const bucket = new TpuBucket(stack, 'checkpoints');
      bucket.grantReadWrite(identity);
      identity.grantSecretAccess('hf-token');
      const steps = {
        identity,
        dataDisks: [{ sourceDisk: 'corpus', mode: 'READ_ONLY' }],
        startupScript: StartupScript.compose([
          StartupScript.mountBucket(bucket, { mountPath: '/checkpoints' }),
          StartupScript.mountDisk({ mountPath: '/corpus', readOnly: true }),
          StartupScript.fetchSecret({ secret: 'hf-token', environmentVariable: 'HF_TOKEN' }),
          'pip install "jax[tpu]"',
        ]),
      };
      for (const acceleratorType of ['v6e-4', 'v6e-16']) {
        new TpuSlice(stack, acceleratorType, { ...steps, acceleratorType });
        new TpuSlice(stack, `${acceleratorType}-replaced`, {
          ...steps,
          acceleratorType,
          replaceOnScriptChange: true,
        });
        new TpuNodePool(stack, `${acceleratorType}-pool`, {
          cluster: CLUSTER,
          acceleratorType,
          identity,
          enableImageStreaming: true,
        });
      }
    },
  },

  'provider-6': {
    googleVersion: '6.49.2',
    build({ TpuNetwork, TpuNode, TpuNodePool, TpuSlice }, stack) {
      const node = { acceleratorType: 'v3-8', tensorflowVersion: '2.12.0', zone: 'us-central1-a' };
      new TpuNode(stack, 'node', {
        ...node,
        description: 'kept',
        labels: { team: 'ml' },
        schedulingConfig: { preemptible: true },
        network: new TpuNetwork(stack, 'network', { region: 'us-central1' }),
      });
      new TpuNode(stack, 'shared-node', {
        ...node,
        useServiceNetworking: true,
        network: TpuNetwork.fromExisting(stack, 'shared', { ...SHARED, region: 'us-central1' }),
      });
      new TpuSlice(stack, 'host', { ...HOST, acceleratorType: 'v6e-4' });
      new TpuNodePool(stack, 'pool', { cluster: CLUSTER, acceleratorType: 'v6e-16' });
    },
  },

  'shared-vpc': {
    googleVersion: '7.33.0',
    build({ TpuNetwork, TpuNodePool, TpuSlice }, stack) {
      const slice = { acceleratorType: 'v6e-16', network: TpuNetwork.fromExisting(stack, 'shared', SHARED) };
      new TpuSlice(stack, 'hosts', slice);
      new TpuNodePool(stack, 'pool', { ...slice, cluster: `${CLUSTER}-shared` });
    },
  },
};
