import {
  Accelerator,
  NatMode,
  ProviderVersions,
  TpuBucket,
  TpuIdentity,
  TpuNetwork,
  TpuNode,
  TpuNodePool,
  TpuSlice,
} from 'cdktf-google-tpu';
import { EXAMPLES } from '../../../examples';
import { D03, D05, D10, D11 } from '../../support/deployments';
import { GoogleStandIn } from '../support/google-stand-in';
import { googleProvider, useProjects } from '../support/project';

const world = useProjects();
const google = new GoogleStandIn().alreadyHas({
  'projects/my-project/locations/us-central1/clusters/toolkit': {},
});
let endpoints;
beforeAll(async () => (endpoints = await google.start()));
afterAll(() => google.stop());

const CAPACITIES = {
  demand: {},
  spot: { spot: true },
  reserved: { reservationName: 'ours' },
  flex: { flexStart: { maxRunDuration: '1d' } },
};
const SHAPES = [
  'v3-8',
  'v3-32',
  'v4-8',
  'v4-32',
  'v5e-4',
  'v5e-16',
  'v5p-8',
  'v5p-32',
  'v6e-8',
  'v6e-16',
  'tpu7x-8',
  'tpu7x-32',
].map(Accelerator.of);

async function validateAndPlan() {
  await world.project.run('validate');
  const plan = await world.project.plan();
  expect(new Set(Object.values(plan.actions))).toEqual(new Set(['create']));
  return {
    ...plan,
    count: (type) =>
      Object.keys(plan.actions).filter((address) => address.startsWith(`google_${type}.`)).length,
  };
}

describe.each(['6.49.2', '7.33.0'])('under google provider %s', (version) => {
  const hasGroups = version === '7.33.0';

  test('every generation plans on one and on several hosts, with each capacity type that it has', async () => {
    await world.project.writeBare((stack) => {
      googleProvider(stack, version, endpoints);
      for (const acceleratorType of SHAPES) {
        for (const [capacity, props] of Object.entries(CAPACITIES)) {
          if (capacity === 'flex' && ['v3', 'v4'].includes(acceleratorType.generation!)) continue;
          const shared = { acceleratorType, zone: acceleratorType.zones[0], ...props };
          new TpuNodePool(stack, `pool-${acceleratorType}-${capacity}`, { cluster: 'training', ...shared });
          const isOnCompute =
            ['v5p', 'v6e', 'tpu7x'].includes(acceleratorType.generation!) &&
            (hasGroups || acceleratorType.hosts === 1);
          if (isOnCompute) new TpuSlice(stack, `slice-${acceleratorType}-${capacity}`, shared);
        }
      }
    });
    const { count } = await validateAndPlan();
    expect(['container_node_pool', 'compute_instance', 'compute_instance_group_manager'].map(count)).toEqual([
      44,
      12,
      hasGroups ? 12 : 0,
    ]);
  });

  test('the private training example plans, and its TPU waits for its NAT, rules, grants and APIs', async () => {
    const { project } = world;
    await project.writeBare((stack) => ProviderVersions.google(stack, version), EXAMPLES['private-training']);
    const { json, after } = await validateAndPlan();
    const resources = Object.fromEntries(
      json.configuration.root_module.resources.map((each) => [each.address, each]),
    );
    const typesBefore = (address) =>
      resources[address].depends_on.map((each) => each.split('.')[0].replace('google_', '')).sort();
    expect(typesBefore('tpuapi_queued_resource.training')).toEqual([
      ...[
        'compute_firewall',
        'compute_firewall',
        'compute_router_nat',
        'project_iam_member',
        'project_iam_member',
      ],
      ...['project_service', 'project_service', 'service_account'],
      ...Array(2).fill('storage_bucket_iam_member'),
    ]);
    expect(typesBefore('google_compute_network.network')).toEqual(['project_service']);
    expect(after['google_storage_bucket.checkpoints']).toMatchObject({
      location: 'US-EAST5',
      force_destroy: false,
    });
  });

  test('the public GKE and Compute Engine deployments plan', async () => {
    await world.project.write((stack) => [
      googleProvider(stack, version, endpoints),
      D03(stack),
      D05(stack),
      D10(stack),
      D11(stack),
    ]);
    const { count } = await validateAndPlan();
    expect(['container_node_pool', 'compute_resource_policy', 'compute_instance'].map(count)).toEqual([
      11, 2, 1,
    ]);
  });

  test('every option of the surroundings and of a slice plans', async () => {
    await world.project.write((stack) => {
      googleProvider(stack, version, endpoints);
      const network = TpuNetwork.fromExisting(stack, 'old', {
        nat: NatMode.CREATE,
        createFirewallRules: true,
        extraNetworks: [new TpuNetwork(stack, 'new')],
      });
      const identity = TpuIdentity.fromEmail(stack, 'account', 'old@my-project.iam.gserviceaccount.com');
      identity.grantSecretAccess('hf-token');
      identity.grantSecretAccess('projects/vault/secrets/key');
      identity.grantArtifactRegistryRead('us-docker.pkg.dev/images/training');
      TpuBucket.fromName(stack, 'data', 'gs://datasets/').grantRead(identity);
      new TpuBucket(stack, 'later', { project: '${lower("MY-PROJECT")}' });
      if (!hasGroups)
        new TpuNode(stack, 'node', { acceleratorType: 'v3-8', tensorflowVersion: '2.12.0', network });
      new TpuSlice(stack, 'slice', {
        acceleratorType: hasGroups ? 'v6e-16' : 'v6e-4',
        network,
        identity,
        networkConfig: { enableExternalIps: true, canIpForward: true, queueCount: 4 },
        dataDisks: [
          { sourceDisk: '${lower("projects/my-project/zones/us-east5-a/disks/data")}', mode: 'READ_ONLY' },
        ],
        bootDiskConfig: {
          diskSizeGb: 200,
          customerEncryptionKey: { kmsKeyName: 'projects/p/locations/us-east5/keyRings/r/cryptoKeys/k' },
        },
        shieldedInstanceConfig: { enableSecureBoot: true },
        reservationName: '${lower("projects/owner/zones/us-east5-a/reservations/ours")}',
        startupScript: 'echo "${HOME}" %{x}',
        replaceOnScriptChange: true,
      });
    });
    const { after } = await validateAndPlan();
    expect(after['google_storage_bucket.later'].name).toBe('later-92f41e8f');
    expect(Object.values(after).find((each) => each.machine_type)).toMatchObject({
      metadata: { 'startup-script': 'echo "${HOME}" %{x}' },
      reservation_affinity: [{ specific_reservation: [{ values: ['projects/owner/reservations/ours'] }] }],
    });
  });
});
