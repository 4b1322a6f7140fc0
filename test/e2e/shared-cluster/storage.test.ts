/** Each kind of storage under a job, a service and a TPU VM, on the default provider. Each test goes on from the one before. */
import {
  FileSystemType,
  StartupScript,
  TpuApiProvider,
  TpuClaim,
  TpuCluster,
  TpuDisk,
  TpuFileSystem,
  TpuJob,
  TpuService,
  TpuVm,
} from 'cdktf-google-tpu';
import { IMAGE } from '../../support/gke';
import { plannedActions, useGoogleOnce } from '../support/google-project';
import { defineGkeKinds, GkeServices, withoutSchema } from '../support/kubernetes/gke-services';
import { useLiveCluster } from '../support/kubernetes/live-cluster';

const cluster = useLiveCluster('jobSet');
const { plane } = cluster;
const world = useGoogleOnce({ 'projects/my-project/global/snapshots/llama': { diskSizeGb: '200' } });
const job = cluster.job('train');
let gke: GkeServices;

beforeAll(async () => {
  cluster.serve(world.google);
  await defineGkeKinds(plane, withoutSchema);
  (gke = new GkeServices(plane, world.google)).start();
});
afterAll(() => gke.stop());

const write = (growth: number, deletionProtection?: boolean) =>
  world.write(
    (stack) => {
      new TpuApiProvider(stack, 'tpu', { endpoint: world.emulator.endpoint });
      const ours = new TpuCluster(stack, 'cluster', cluster.charts);
      const network = ours.network!;
      const own = (name: string, sizeGb: number) => ({ name, sizeGb: sizeGb * growth, deletionProtection });
      const shared = [
        new TpuFileSystem(stack, 'home', { ...own('home', 1024), network }),
        new TpuFileSystem(stack, 'data', { ...own('data', 9000), network, type: FileSystemType.LUSTRE }),
        new TpuDisk(stack, 'weights', { ...own('weights', 200), snapshot: 'llama' }),
      ].map((storage) => ({ storage, mountPath: `/mnt/${storage.node.id}` }));
      new TpuJob(stack, 'train', {
        name: 'train',
        runOn: ours.addNodePool('slice', { name: 'slice', acceleratorType: 'v6e-16' }),
        image: IMAGE,
        volumes: shared,
      });
      new TpuService(stack, 'serve', {
        name: 'serve',
        runOn: ours.addNodePool('host', { name: 'host', acceleratorType: 'v6e-4' }),
        image: IMAGE,
        rollout: { drainFor: '0s' },
        volumes: [
          {
            storage: new TpuClaim(stack, 'cache', { ...own('cache', 100), cluster: ours }),
            mountPath: '/cache',
          },
        ],
      });
      const steps = shared.map(({ storage, mountPath }) => StartupScript.mount(storage, { mountPath }));
      new TpuVm(stack, 'dev', {
        acceleratorType: 'v6e-16',
        network,
        startupScript: StartupScript.compose(steps),
      });
    },
    { version: '6.49.2' },
  );

const atGoogle = (collection: string) => world.google.all(collection).at(-1)![1];
const runningPods = () =>
  plane.until(async () => {
    const pods = await plane.list('/api/v1/namespaces/default/pods?fieldSelector=status.phase%3DRunning');
    return pods.length === 5 ? pods.map(({ metadata }) => metadata.uid) : undefined;
  });

test('all four deploy with their drivers, reach the pods and the hosts, and plan no change', async () => {
  await write(1);
  await world.project.cdktf('deploy');
  await runningPods();
  const [[ip], { mountPoint }] = [atGoogle('filestores').networks[0].ipAddresses, atGoogle('lustres')];
  const disk = 'projects/my-project/zones/us-east5-a/disks/weights';
  const volumes = await plane.list('/api/v1/persistentvolumes');
  const [{ spec }] = await job.runs(4);
  const sourceAt = (path: string) => {
    const { name } = spec.containers[0].volumeMounts.find(({ mountPath }) => mountPath === path);
    const { claimName } = spec.volumes.find((each) => each.name === name).persistentVolumeClaim;
    return volumes.find((each) => each.spec.claimRef.name === claimName).spec.csi;
  };
  expect(['/mnt/home', '/mnt/data', '/mnt/weights'].map(sourceAt)).toEqual([
    {
      driver: 'filestore.csi.storage.gke.io',
      volumeHandle: 'modeInstance/us-east5-a/home/share',
      volumeAttributes: { ip, volume: 'share' },
    },
    {
      driver: 'lustre.csi.storage.gke.io',
      volumeHandle: 'my-project/us-east5-a/data',
      volumeAttributes: { ip: mountPoint.split('@')[0], filesystem: 'share' },
    },
    { driver: 'pd.csi.storage.gke.io', volumeHandle: disk, fsType: 'ext4', readOnly: true },
  ]);
  expect(atGoogle('clusters').addonsConfig).toMatchObject({
    gcpFilestoreCsiDriverConfig: { enabled: true },
    lustreCsiDriverConfig: { enabled: true },
  });
  const [node] = world.emulator.nodes as any[];
  expect(node.dataDisks).toEqual([{ sourceDisk: disk, mode: 'READ_ONLY' }]);
  for (const remote of [`${ip}:/share`, mountPoint])
    expect(node.metadata['startup-script']).toContain(`remote='${remote}'`);
  await world.project.expectNoChange();
});

test('another app finds the file systems, and its plan refuses a cluster that lacks a driver', async () => {
  const addonsConfig = { gcpFilestoreCsiDriverConfig: { enabled: true } };
  world.google.alreadyHas({ 'projects/my-project/locations/us-east5/clusters/plain': { addonsConfig } });
  const app = world.another();
  const build = (stack) => {
    const plain = TpuCluster.fromExisting(stack, 'plain', { name: 'plain' });
    const runOn = plain.addNodePool('host', { acceleratorType: 'v6e-4' });
    for (const [name, type] of Object.entries({
      home: FileSystemType.FILESTORE,
      data: FileSystemType.LUSTRE,
    })) {
      const storage = TpuFileSystem.fromExisting(stack, `${name}-files`, { name, type });
      new TpuService(stack, name, { runOn, image: IMAGE, volumes: [{ storage, mountPath: '/mnt' }] });
    }
  };
  await world.writeTo(app, build, { version: '6.49.2' });
  const output = await app.fail('plan');
  expect([output.match(/Error: /g)!.length, /app\/\w+ needs .*?ENABLED/.exec(output)![0]]).toEqual([
    1,
    'app/data needs the Lustre driver, which app/plain lacks. Run gcloud container clusters update with --update-addons=LustreCsiDriver=ENABLED',
  ]);
  expect(output).toContain(atGoogle('filestores').networks[0].ipAddresses[0]);
});

test('each grows in place, and no pod or TPU notices', async () => {
  const before = [await runningPods(), world.emulator.nodes];
  await write(2);
  expect(await plannedActions(world.project)).toEqual([
    'compute_disk.weights: update',
    'filestore_instance.home: update',
    'helm_release.cache: update',
    'lustre_instance.data: update',
  ]);
  await world.project.run('apply', 'plan');
  const claim = await plane.call('GET', '/api/v1/namespaces/default/persistentvolumeclaims/cache');
  expect([
    atGoogle('filestores').fileShares[0].capacityGb,
    atGoogle('lustres').capacityGib,
    atGoogle('disks').sizeGb,
    claim.body.spec.resources.requests.storage,
  ]).toEqual(['2048', '18000', '400', '200Gi']);
  expect([await runningPods(), world.emulator.nodes]).toEqual(before);
});

test('a destroy is refused for each and touches nothing, until the protection is lifted', async () => {
  const writes = world.google.writes.length;
  const refusal = await world.project.fail('destroy');
  expect(refusal.match(/(?<=Resource )(google|helm)\S+(?= has lifecycle.prevent_destroy)/g)!.sort()).toEqual([
    'google_compute_disk.weights',
    'google_filestore_instance.home',
    'google_lustre_instance.data',
    'helm_release.cache',
  ]);
  expect([world.google.writes.length, world.emulator.nodes.length]).toEqual([writes, 1]);

  await write(2, false);
  await world.project.run('apply');
  await world.project.cdktf('destroy');
  expect([...world.google.resources.keys()].filter((path) => !path.endsWith('/iam/policy'))).toEqual([]);
  await plane.until(async () => (await plane.list('/api/v1/persistentvolumeclaims')).length === 0);
  expect(await plane.list('/apis/storage.k8s.io/v1/storageclasses')).toEqual([]);
});
