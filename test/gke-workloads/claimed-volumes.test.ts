import {
  StartupScript,
  TpuBucket,
  TpuClaim,
  TpuCluster,
  TpuDisk,
  TpuFileSystem,
  TpuNetwork,
} from 'cdktf-google-tpu';
import { addClass, addJob, addPool, addService, newCluster, objectOf, podOf } from '../support/gke';
import { all, expectFindings, expectRefusal, json, newStack } from '../support/stack';

const addFiles = (cluster, props = {}) =>
  new TpuFileSystem(cluster.node.scope, 'files', { network: cluster.network, sizeGb: 9216, ...props });
const addClaim = (cluster, props = {}) =>
  new TpuClaim(cluster.node.scope, 'claim', { cluster, sizeGb: 100, ...props });
const at = (storage, options = {}) => ({ volumes: [{ storage, mountPath: '/data', ...options }] });

test('storage that is mounted twice is one volume, and needs no account', () => {
  const cluster = newCluster();
  const storage = addFiles(cluster);
  const job = addJob(addPool(cluster), {
    volumes: [
      { storage, mountPath: '/out', folder: '/runs/7/' },
      { storage, mountPath: '/in', readOnly: true, mountOptions: ['nconnect=8'] },
    ],
  });
  const { volumes, containers, serviceAccountName } = podOf(job).spec;
  expect([volumes.slice(1), containers[0].volumeMounts.slice(1), serviceAccountName]).toEqual([
    [
      {
        name: 'volume-0',
        persistentVolumeClaim: { claimName: objectOf(job, 'PersistentVolumeClaim').metadata.name },
      },
    ],
    [
      { name: 'volume-0', mountPath: '/in', readOnly: true },
      { name: 'volume-0', mountPath: '/out', subPath: 'runs/7' },
    ],
    undefined,
  ]);
  expect(objectOf(job, 'PersistentVolume').spec.mountOptions).toEqual(['nconnect=8']);
});

test("a claim's name follows what would replace its storage, and not the size", () => {
  const nameWith = (props) => {
    const cluster = newCluster();
    return objectOf(addJob(addPool(cluster), at(addFiles(cluster, props))), 'PersistentVolumeClaim').metadata
      .name;
  };
  const names = [{}, { sizeGb: 2048 }, { tier: 'BASIC_HDD' }, { name: 'other' }, { type: 'LUSTRE' }].map(
    nameWith,
  );
  expect([names[1], new Set(names).size]).toEqual([names[0], 4]);
});

test.each([
  [true, 2],
  [false, 0],
])('with deploy %s the manifests have the claim, and there are %d releases', (deploy, releases) => {
  const stack = newStack();
  const cluster = newCluster({ jobSet: { install: false } }, stack);
  const job = addJob(addPool(cluster), { ...at(addFiles(cluster)), deploy });
  expect([job.manifests.map(({ kind }) => kind), all(stack, 'helm_release').length]).toEqual([
    ['JobSet', 'PersistentVolume', 'PersistentVolumeClaim'],
    releases,
  ]);
  expect(json(stack).resource.google_container_cluster.cluster.addons_config).toHaveProperty(
    'gcp_filestore_csi_driver_config',
  );
});

test.each([
  [{ profile: 'serving', readOnly: true }, 'implicit-dirs,profile:aiml-serving'],
  [
    { profile: 'CHECKPOINTS' },
    'implicit-dirs,profile:aiml-checkpointing,metadata-cache:ttl-secs:0,rename-dir-limit=200000',
  ],
])("a bucket's mount with %j has %s", (options, expected) => {
  const cluster = newCluster();
  const job = addJob(addPool(cluster), at(new TpuBucket(cluster.node.scope!, 'bucket'), options));
  expect(podOf(job).spec.volumes[1].csi.volumeAttributes.mountOptions).toBe(expected);
});

const disk = (cluster, zone) => new TpuDisk(cluster.node.scope, 'disk', { snapshot: 'llama', zone });
const zones = ['us-east5-a', 'us-east5-b'];

test.each([
  ['a claim for one copy', (c) => addService(addClass(c), at(addClaim(c))), undefined],
  [
    'a claim for two',
    (c) => addService(addClass(c), { ...at(addClaim(c)), rollout: { surge: 1 } }),
    /^WRITABLE_DISK_SHARED volumes .*Up to 2 hosts/,
  ],
  [
    "a claim for Pathways' one program",
    (c) =>
      addJob(addPool(c), {
        ...at(addClaim(c)),
        pathways: { runOn: c.addCpuPool('head'), bucket: new TpuBucket(c.node.scope, 'scratch') },
      }),
    undefined,
  ],
  ['a claim on a slice', (c) => addJob(addPool(c), at(addClaim(c))), /^WRITABLE_DISK_SHARED .*Up to 4 hosts/],
  [
    'a claim that the generation cannot attach',
    (c) => addService(addClass(c, { acceleratorType: 'v5p-8' }), at(addClaim(c))),
    /^DISK_TYPE_UNSUPPORTED .*v5p cannot attach. Give it type: 'pd-balanced'/,
  ],
  [
    'a claim in another namespace',
    (c) => addService(addClass(c), at(addClaim(c, { namespace: 'ml' }))),
    /^CONFLICTING_PROPS volumes .*namespace ml/,
  ],
  [
    'a claim in another cluster',
    (c) => addService(addClass(c), at(addClaim(new TpuCluster(c.node.scope, 'other')))),
    /^CONFLICTING_PROPS volumes .*another cluster/,
  ],
  [
    'a claim that exists, on a slice',
    (c) =>
      addJob(addPool(c), at(TpuClaim.fromExisting(c.node.scope, 'shared', { cluster: c, name: 'shared' }))),
    undefined,
  ],
  [
    'a disk in no zone of the pool',
    (c) => addJob(addPool(c), at(disk(c, 'us-east5-b'))),
    /^DISK_IN_OTHER_ZONE/,
  ],
  [
    "a disk in one of a class's zones",
    (c) => addService(addClass(c, { capacityOptions: [{ zones }] }), at(disk(c, 'us-east5-b'))),
    /^warning STORAGE_IN_OTHER_ZONE .*us-east5-a, where no pod can use it/,
  ],
  [
    'a file system on another network',
    (c) => addJob(addPool(c), at(addFiles(c, { network: new TpuNetwork(c.node.scope, 'other') }))),
    /^NETWORK_MISMATCH volumes/,
  ],
  [
    'a folder above the top',
    (c) => addJob(addPool(c), at(addFiles(c), { folder: '../x' })),
    /^INVALID_VALUE volumes\[0\].folder/,
  ],
])('%s', (_, build, pattern) =>
  expectFindings((stack) => build(newCluster({}, stack)), ...(pattern ? [pattern] : [])),
);

test('Lustre is refused on a GKE that would look for it on another port', () => {
  const cluster = newCluster({ minMasterVersion: '1.32' });
  expectRefusal(
    () => addJob(addPool(cluster), at(addFiles(cluster, { type: 'LUSTRE' }))),
    /^GKE_VERSION .*1\.33\.2/,
  );
});

test('a host cannot mount a claim', () =>
  expectRefusal(
    () => StartupScript.mount(addClaim(newCluster()), { mountPath: '/data' }),
    /^ROUTE_UNSUPPORTED storage .*Only a pod/,
  ));
