import type { Json } from '../http';
import type { Cloud } from './cloud';
import { action, computeResource, computeService, link, pathOf } from './compute';
import { buildDisk } from './compute-disks';
import { filledInDisk, filledInHost, subnetworksOf } from './compute-hosts';
import type { Route } from './routes';
import { check, idIn, last, regionOf } from './service';
import { chipsOf } from './tpu-machines';

function attached(cloud: Cloud, instance: string, disk: Json): Json {
  const source = pathOf(disk.source, instance);
  check(idIn('zones', source) === idIn('zones', instance), `The disk '${source}' is in another zone.`);
  const { selfLink } = cloud.get(source);
  const others = cloud.all('instances').flatMap(([, { disks }]) => disks);
  check(
    others.every(
      (other) => other.source !== selfLink || [other, disk].every(({ mode }) => mode === 'READ_ONLY'),
    ),
    `The disk resource '${source}' is already being used.`,
  );
  return { ...disk, source: selfLink };
}

function createBootDisk(
  cloud: Cloud,
  instance: string,
  { initializeParams, diskEncryptionKey, ...disk }: Json,
): Json {
  const { diskSizeGb: sizeGb, diskType: type, sourceImage, labels } = initializeParams;
  const path = instance.replace('/instances/', '/disks/');
  cloud.add(path, () => buildDisk(cloud, path, { sizeGb, type, sourceImage, labels }));
  const key = diskEncryptionKey && { kmsKeyName: `${diskEncryptionKey.kmsKeyName}/cryptoKeyVersions/1` };
  return { ...disk, source: link(path), diskEncryptionKey: key };
}

function withUses(instance: Json, path: string): Json {
  const links = [
    ...instance.disks.map(({ source }: Json) => source),
    ...instance.networkInterfaces.map(({ subnetwork }: Json) => subnetwork),
  ];
  return Object.assign(instance, { uses: links.map((each) => pathOf(each, path)) });
}

const buildInstance = computeResource((cloud, path, sent) => {
  const host = filledInHost(cloud, path, sent);
  const subnetworks = subnetworksOf(cloud, host, regionOf(idIn('zones', path)!));
  const [boot, ...others] = host.disks;
  const dataDisks = others.map((disk: Json) => attached(cloud, path, disk));
  const instance = {
    ...host,
    status: 'RUNNING',
    machineType: link(pathOf(host.machineType, path)),
    labelFingerprint: 'bGFiZWxz',
    disks: [createBootDisk(cloud, path, boot), ...dataDisks],
    shieldedInstanceConfig: {
      enableVtpm: true,
      enableIntegrityMonitoring: true,
      ...host.shieldedInstanceConfig,
    },
    networkInterfaces: host.networkInterfaces.map((nic: Json, index: number) => ({
      ...nic,
      network: subnetworks[index].network,
      subnetwork: subnetworks[index].selfLink,
      networkIP: subnetworks[index].ipCidrRange.replace(/\d+\/\d+$/, '2'),
      stackType: 'IPV4_ONLY',
      accessConfigs: nic.accessConfigs?.map((each: Json) => ({ ...each, natIP: '203.0.113.2' })),
    })),
  };
  return withUses(instance, path);
});

const change = (verb: string, apply: Parameters<typeof action>[3]): Route =>
  action('POST', 'instances', verb, apply);

export const instances = computeService({ instances: buildInstance }, [
  change('setLabels', (instance, { labels }) => (instance.labels = labels)),
  change('setMetadata', ({ metadata }, { items }) => (metadata.items = items)),
  change('setTags', ({ tags }, { items }) => (tags.items = items)),
  change('attachDisk', (instance, disk, { cloud, path }) => {
    instance.disks.push(attached(cloud, path, filledInDisk(disk, instance.disks.length)));
    withUses(instance, path);
  }),
  change('detachDisk', (instance, _, { path, query }) => {
    instance.disks = instance.disks.filter(({ deviceName }: Json) => deviceName !== query.get('deviceName'));
    withUses(instance, path);
  }),
  change('(?:stop|suspend)', (instance) => {
    check(!chipsOf(last(instance.machineType)), 'A TPU VM cannot be stopped or suspended.');
    instance.status = 'TERMINATED';
  }),
  action('PUT', 'instances', '', (instance, { description, canIpForward }) =>
    Object.assign(instance, { description, canIpForward }),
  ),
  action('DELETE', 'instances', '', ({ disks }, _, { cloud, path }) => {
    cloud.remove(path);
    for (const { source, autoDelete } of disks) if (autoDelete) cloud.remove(pathOf(source, path));
  }),
]);
