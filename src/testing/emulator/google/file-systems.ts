/** Filestore, Managed Lustre, and the private services access that Lustre needs. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import type { Build, Route, Service } from './routes';
import { check, idIn, last, projectOf, Refusal, regionOf } from './service';

function requireApi(cloud: Cloud, path: string, api: string): void {
  cloud.get(projectOf(path));
  if (!cloud.find(`${projectOf(path)}/services/${api}.googleapis.com`))
    throw new Refusal(403, 'accessNotConfigured', `${api}.googleapis.com has not been used in this project.`);
}

const done = (response = {}): Json => ({ name: 'operations/done', done: true, response });
const connectionOf = (network: string): string => `${network}/connections/servicenetworking-googleapis-com`;

/** A network that was there before a rehearsal may have had private services access too. */
const isConnected = (cloud: Cloud, network: string): boolean =>
  Boolean(cloud.find(connectionOf(network))) || (cloud.assumesExisting && !cloud.resources.has(network));

/** The least and the most GiB. An instance stays in the range that it was created in. */
const CAPACITY: Record<string, number[][]> = {
  BASIC_HDD: [[1024, 65_434]],
  BASIC_SSD: [[2560, 65_434]],
  ZONAL: [
    [1024, 10_239],
    [10_240, 102_400],
  ],
  REGIONAL: [
    [1024, 10_239],
    [10_240, 102_400],
  ],
};
const rangeOf = (tier: string, size: string | number): number[] | undefined =>
  CAPACITY[tier]?.find(([least, most]) => +size >= least && +size <= most);

const buildFilestore: Build = (cloud, path, sent) => {
  const { tier, fileShares, networks } = sent;
  const location = idIn('locations', path)!;
  check(
    (tier === 'REGIONAL') === (regionOf(location) === location),
    `The tier ${tier} is not in ${location}.`,
  );
  check(rangeOf(tier, fileShares[0].capacityGb), 'The capacity is out of range for the tier.');
  check(/^[a-z]\w{0,15}$/.test(fileShares[0].name), 'The file share name is invalid.');
  const [{ network: named, connectMode = 'DIRECT_PEERING' }] = networks;
  const network = named.includes('/') ? named : `${projectOf(path)}/global/networks/${named}`;
  cloud.get(network);
  const isDirect = connectMode === 'DIRECT_PEERING';
  check(!isDirect || projectOf(network) === projectOf(path), 'A Shared VPC needs private services access.');
  check(isDirect || isConnected(cloud, network), 'Private services access is not configured.');
  const block = `10.200.${+cloud.nextId() % 256}`;
  return {
    protocol: 'NFS_V3',
    ...sent,
    fileShares: [{ ...fileShares[0], capacityGb: String(fileShares[0].capacityGb) }],
    networks: [
      { ...networks[0], connectMode, reservedIpRange: `${block}.0/26`, ipAddresses: [`${block}.2`] },
    ],
    state: 'READY',
    uses: [isDirect ? network : connectionOf(network)],
  };
};

function patchFilestore(instance: Json, sent: Json): void {
  const [before, after] = [instance, sent].map((each) => each.fileShares?.[0].capacityGb);
  if (after === undefined) return;
  check(rangeOf(instance.tier, after) === rangeOf(instance.tier, before), 'The capacity is out of range.');
  check(+after >= +before || !instance.tier.startsWith('BASIC'), 'A basic instance cannot shrink.');
  sent.fileShares[0].capacityGb = String(after);
}

const buildLustre: Build = (cloud, _, sent) => {
  check(/^[a-z][a-z\d]{0,7}$/i.test(sent.filesystem), 'The file system name is invalid.');
  const least = { 125: 72_000, 250: 36_000, 500: 18_000, 1000: 9000 }[
    sent.perUnitStorageThroughput as string
  ];
  check(least && +sent.capacityGib >= least, 'The capacity is too small for the performance tier.');
  check(/^projects\/[^/]+\/global\/networks\//.test(sent.network), 'The network must be a full path.');
  check(isConnected(cloud, sent.network), 'The network has no private services access.');
  const mountPoint = `10.201.0.${+cloud.nextId() % 256}@tcp:/${sent.filesystem}`;
  return { ...sent, mountPoint, state: 'ACTIVE', uses: [connectionOf(sent.network)] };
};

const patchLustre = (instance: Json, { capacityGib = instance.capacityGib }: Json): void =>
  check(+capacityGib >= +instance.capacityGib, 'The capacity can only be increased.');

/** Both APIs call them instances, as Compute Engine does, so here each has a collection of its own. */
function instanceRoutes(
  api: string,
  collection: string,
  build: Build,
  patch: (instance: Json, sent: Json) => void,
): Route[] {
  const at = (rest: string): RegExp =>
    new RegExp(`^${api}/v1/(projects/[^/]+/locations/[^/]+/instances${rest})$`);
  const stored = (path: string): string => path.replace('/instances/', `/${collection}/`);
  const read = (cloud: Cloud, path: string): Json => ({ ...cloud.get(stored(path)), name: path });
  return [
    [
      'POST',
      at(''),
      (cloud, { path: parent, body, query }) => {
        const path = `${parent}/${query.get('instanceId')}`;
        requireApi(cloud, path, api);
        cloud.add(stored(path), () => build(cloud, path, body));
        return done(read(cloud, path));
      },
    ],
    ['GET', at('/[^/]+'), (cloud, { path }) => read(cloud, path)],
    [
      'PATCH',
      at('/[^/]+'),
      (cloud, { path, body, query }) => {
        const instance = cloud.get(stored(path));
        const sent = Object.fromEntries(
          query
            .get('updateMask')!
            .split(',')
            .map((key) => [key, body[key]]),
        );
        patch(instance, sent);
        Object.assign(instance, sent);
        return done(read(cloud, path));
      },
    ],
    [
      'DELETE',
      at('/[^/]+'),
      (cloud, { path }) => {
        check(!cloud.get(stored(path)).deletionProtectionEnabled, 'The instance has deletion protection.');
        cloud.remove(stored(path));
        return done();
      },
    ],
  ];
}

/** Service Networking names a network by its project's number. */
function networkByNumber(cloud: Cloud, path: string): string {
  const [project] = cloud.all('projects').find(([, each]) => each.projectNumber === idIn('projects', path))!;
  return `${project}/global/networks/${last(path)}`;
}

const CONNECTIONS = 'servicenetworking/v1/(services/servicenetworking.googleapis.com)/connections';

export const fileSystems: Service = {
  builds: { filestores: buildFilestore, lustres: buildLustre },
  routes: [
    ...instanceRoutes('file', 'filestores', buildFilestore, patchFilestore),
    ...instanceRoutes('lustre', 'lustres', buildLustre, patchLustre),
    [
      'POST',
      new RegExp(`^${CONNECTIONS}$`),
      (cloud, { body }) => {
        const network = networkByNumber(cloud, body.network);
        requireApi(cloud, network, 'servicenetworking');
        const ranges = body.reservedPeeringRanges.map(
          (name: string) => `${projectOf(network)}/global/addresses/${name}`,
        );
        for (const range of ranges)
          check(cloud.get(range).purpose === 'VPC_PEERING', 'The range is not for peering.');
        const peering = last(connectionOf(network));
        return done(
          cloud.add(connectionOf(network), () => ({ ...body, peering, uses: [network, ...ranges] })),
        );
      },
    ],
    [
      'GET',
      new RegExp(`^${CONNECTIONS}$`),
      (cloud, { path, query }) => {
        const connection = cloud.find(connectionOf(networkByNumber(cloud, query.get('network')!)));
        return { connections: connection ? [{ ...connection, service: path }] : [] };
      },
    ],
    [
      'POST',
      new RegExp(`^${CONNECTIONS}/[^/]+$`),
      (cloud, { body }) => {
        cloud.remove(connectionOf(networkByNumber(cloud, body.consumerNetwork)));
        return done();
      },
    ],
  ],
};
