/** File systems and disks, as they are made and as TPU VMs mount them. */
import {
  ProviderVersions,
  QueuedResource,
  StartupScript,
  TpuBucket,
  TpuDisk,
  TpuFileSystem,
  TpuFleet,
  TpuNetwork,
  TpuRun,
  TpuSlice,
} from 'cdktf-google-tpu';
import { addVm, all, expectFindings, expectRefusal, json, newStack, only } from '../../support/stack';

const networkOf = (stack, id = 'network') => stack.node.tryFindChild(id) ?? new TpuNetwork(stack, id);
const addFiles = (stack, props = {}, id = 'files') =>
  new TpuFileSystem(stack, id, { network: networkOf(stack), sizeGb: 1024, ...props });
const addDisk = (stack, props = {}, id = 'disk') => new TpuDisk(stack, id, { snapshot: 'llama', ...props });
const LUSTRE = { type: 'lustre', sizeGb: 9000 };
const mount = (storage, options = {}) => StartupScript.mount(storage, { mountPath: '/mnt/data', ...options });

describe('a file system', () => {
  test('turns on its API, and all Lustre instances of a network share one peering and one rule', () => {
    const stack = newStack();
    for (const id of ['a', 'b']) addFiles(stack, LUSTRE, id);
    const { reserved_peering_ranges: ranges } = only(stack, 'google_service_networking_connection');
    expect([
      ranges.length,
      all(stack, 'google_compute_firewall').filter(({ allow }) => allow[0].ports?.[0] === '988').length,
    ]).toEqual([1, 1]);
    expect(all(stack, 'google_project_service').map(({ service }) => service.split('.')[0])).toEqual(
      expect.arrayContaining(['lustre', 'servicenetworking']),
    );
  });

  test.each([
    [{}, 'DIRECT_PEERING', 0],
    [{ sharedVpc: {}, project: 'host' }, 'PRIVATE_SERVICE_ACCESS', 0],
    [{ sharedVpc: {}, project: 'host', createServicePeering: true }, 'PRIVATE_SERVICE_ACCESS', 1],
  ])('of Filestore on the existing network %j connects by %s', (props, mode, peerings) => {
    const stack = newStack();
    addFiles(stack, { network: TpuNetwork.fromExisting(stack, 'network', props) });
    expect([
      only(stack, 'google_filestore_instance').networks[0].connect_mode,
      all(stack, 'google_service_networking_connection').length,
      all(stack, 'google_compute_firewall'),
    ]).toEqual([mode, peerings, []]);
  });

  test.each([
    [{ sizeGb: 1024, tier: 'basic-ssd' }, /^INVALID_VALUE sizeGb is 1024. The tier BASIC_SSD has 2560/],
    [{ sizeGb: 11_000 }, /^INVALID_VALUE sizeGb .*Pass 12800/],
    [{ sizeGb: 200 }, /^warning UNLISTED_SIZE/],
    [{ ...LUSTRE, throughputPerTib: 250 }, /^warning UNLISTED_SIZE .*under 36000 GiB/],
    [{ ...LUSTRE, throughputPerTib: 300 }, /^INVALID_VALUE throughputPerTib/],
    [{ ...LUSTRE, tier: 'ZONAL' }, /^CONFLICTING_PROPS tier/],
    [{ throughputPerTib: 500 }, /^CONFLICTING_PROPS throughputPerTib/],
    [{ network: undefined }, /^MISSING_PROP network/],
  ])('with %j is told of', (props, pattern) => expectFindings((stack) => addFiles(stack, props), pattern));

  test('that exists is found by its path', () => {
    const stack = newStack();
    TpuFileSystem.fromExisting(stack, 'files', { name: 'projects/lab/locations/us-east5/instances/data' });
    expect(json(stack).data.google_filestore_instance.files).toMatchObject({
      name: 'data',
      project: 'lab',
      location: 'us-east5',
    });
  });
});

test.each([
  ['6.50.0', undefined],
  ['>= 6.50', undefined],
  ['~> 7.33', 'PREVENT'],
])('under the provider %s the deletion policy is %s', (version, policy) => {
  const stack = newStack();
  addDisk(stack);
  addDisk(stack, { deletionProtection: false }, 'lifted');
  ProviderVersions.google(stack, version);
  expect(
    all(stack, 'google_compute_disk').map((each) => [each.lifecycle?.prevent_destroy, each.deletion_policy]),
  ).toEqual([
    [true, policy],
    [undefined, policy && 'DELETE'],
  ]);
});

describe('a disk that a script mounts', () => {
  const scriptFor = (stack) => {
    const [first, second] = ['first', 'second'].map((name) => TpuDisk.fromExisting(stack, name, { name }));
    return StartupScript.compose([
      mount(first),
      mount(second, { mountPath: '/b' }),
      mount(first, { mountPath: '/c' }),
    ]);
  };
  const devicesIn = (stack) =>
    JSON.stringify(json(stack).resource)
      .match(/(?<=google-persistent-disk-)\d/g)!
      .join('');
  const dataDisks = [{ sourceDisk: 'own', mode: 'READ_ONLY' }];

  test.each([
    ['TpuVm', (stack, startupScript) => addVm(stack, { startupScript }), '121'],
    ['TpuVm with a disk', (stack, startupScript) => addVm(stack, { startupScript, dataDisks }), '232'],
    [
      'QueuedResource',
      (stack, startupScript) => new QueuedResource(stack, 'q', { acceleratorType: 'v6e-16', startupScript }),
      '121',
    ],
    [
      'TpuSlice',
      (stack, startupScript) =>
        new TpuSlice(stack, 's', { acceleratorType: 'v6e-4', startupScript, dataDisks }),
      '232',
    ],
    [
      'TpuFleet with disks',
      (stack, startupScript) =>
        new TpuFleet(stack, 'f', {
          acceleratorType: 'v6e-4',
          size: 2,
          dataDisk: { sizeGb: 10 },
          startupScript,
        }),
      '1232',
    ],
  ])('is attached once to a %s, and found after its other disks', (_, build, devices) => {
    const stack = newStack();
    build(stack, scriptFor(stack));
    expect(devicesIn(stack)).toBe(devices);
    expect(JSON.stringify(json(stack).resource).match(/(?<=us-east5-a\/disks\/)(first|second)/g)).toEqual([
      'first',
      'second',
    ]);
  });
});

test('a host that could not download its NFS client is warned of', () =>
  expectFindings(
    (stack) =>
      addVm(stack, { startupScript: mount(TpuFileSystem.fromExisting(stack, 'files', { name: 'files' })) }),
    /^warning NO_EGRESS/,
  ));

test('a run starts after the mount of its TPU', () => {
  const stack = newStack();
  const runOn = addVm(stack, { network: networkOf(stack), startupScript: mount(addFiles(stack)) });
  new TpuRun(stack, 'run', { runOn, bucket: new TpuBucket(stack, 'bucket'), command: ['true'] });
  expect(only(stack, 'tpuapi_node').metadata['startup-script']).toMatch(
    /\nstart_run_after <<[^]*mount_nfs rw/,
  );
});

test.each([
  [
    'a disk in another zone',
    (stack) => [addDisk(stack, { zone: 'us-east5-b' })],
    /^DISK_IN_OTHER_ZONE startupScript is "app\/disk". It is in us-east5-b/,
  ],
  [
    'a disk that one of its places lacks',
    (stack) => [addDisk(stack), { capacityOptions: [{ zones: ['us-east5-a', 'us-east5-b'] }] }],
    /^DISK_IN_OTHER_ZONE .*may be in us-east5-b/,
  ],
  [
    'a disk on v4',
    (stack) => [
      addDisk(stack, { zone: 'us-central2-b' }),
      { acceleratorType: 'v4-8', zone: 'us-central2-b' },
    ],
    /^DISK_TYPE_UNSUPPORTED .*v4 cannot attach/,
  ],
  [
    'a disk that is too slow for its hosts',
    (stack) => [addDisk(stack, { throughputMibps: 400 }), { acceleratorType: 'v6e-256' }],
    /^LIMIT_EXCEEDED .*64 hosts.*Raise its throughputMibps/,
  ],
  [
    'a disk that is too large for its hosts',
    (stack) => [addDisk(stack, { sizeGb: 20_000 }), { acceleratorType: 'v6e-256' }],
    /^LIMIT_EXCEEDED .*serves 30/,
  ],
  [
    'a file system from the default network',
    (stack) => [addFiles(stack)],
    /^NETWORK_MISMATCH .*app\/network and the TPU on the default/,
  ],
  [
    'one from another network',
    (stack) => [addFiles(stack), { network: networkOf(stack, 'other') }],
    /^NETWORK_MISMATCH .*app\/other/,
  ],
  [
    'one in another zone',
    (stack) => [addFiles(stack, { zone: 'us-east5-b' }), { network: networkOf(stack) }],
    /^warning STORAGE_IN_OTHER_ZONE/,
  ],
  [
    'a regional one',
    (stack) => [addFiles(stack, { zone: 'us-east5-b', tier: 'REGIONAL' }), { network: networkOf(stack) }],
    undefined,
  ],
  [
    'one on the same network under another name',
    (stack) => [
      addFiles(stack, { network: new TpuNetwork(stack, 'network', { name: 'lab' }) }),
      { network: TpuNetwork.fromExisting(stack, 'same', { network: 'lab' }) },
    ],
    undefined,
  ],
])('a TPU that mounts %s', (_, build: any, pattern) =>
  expectFindings(
    (stack) => {
      const [storage, props] = build(stack);
      addVm(stack, { startupScript: mount(storage), ...props });
    },
    ...(pattern ? [pattern] : []),
  ),
);

test.each([
  [
    (stack) => addDisk(stack, { sizeGb: 10_000, throughputMibps: 400 }),
    /^INVALID_VALUE throughputMibps .*pass 1200 to/,
  ],
  [(stack) => mount(addDisk(stack), { readOnly: false }), /^WRITABLE_DISK_SHARED readOnly/],
  [(stack) => mount(addDisk(stack), { folder: 'a' }), /^ROUTE_UNSUPPORTED folder/],
  [(stack) => mount(addFiles(stack), { profile: 'SERVING' }), /^CONFLICTING_PROPS profile/],
  [
    (stack) => TpuDisk.fromExisting(stack, 'd', { name: 'zones/us-east5-b/disks/d', zone: 'us-east5-a' }),
    /^CONFLICTING_PROPS zone/,
  ],
])('%s is refused', (build, pattern) => expectRefusal(() => build(newStack()), pattern));

test.each([
  [{ profile: 'training', readOnly: true }, "'--profile=aiml-training'"],
  [{ profile: 'CHECKPOINTS' }, "'--metadata-cache-ttl-secs=0' '--profile=aiml-checkpointing'"],
])("a bucket's mount with %j has %s", (options, flags) =>
  expect(mount(TpuBucket.fromName(newStack(), 'b', 'data'), options).text).toContain(
    `allow_other ${flags} "$bucket"`,
  ),
);
