import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const COMPUTE = 'https://www.googleapis.com/compute/v1';
const last = (path) => path.split('/').pop();

/** Just enough of Compute Engine and GKE for the real provider to create, read and delete against. */
export class GoogleStandIn {
  readonly calls: { method: string; path: string; body: any }[] = [];
  readonly resources = new Map<string, any>();
  private readonly server = createServer(async (request, response) => {
    const path = request.url!.split('?')[0].slice(1);
    const body = JSON.parse((await text(request)) || 'null');
    this.calls.push({ method: request.method!, path, body });
    const answer = this.answer(request.method, path, structuredClone(body));
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(answer ?? { error: { code: 404, message: `${path} was not found` } }));
  });

  /** The props that point a GoogleProvider here. */
  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${(this.server.address() as any).port}`;
    return {
      computeCustomEndpoint: `${origin}/compute/v1/`,
      containerCustomEndpoint: `${origin}/container/v1/`,
      resourceManagerCustomEndpoint: `${origin}/v1/`,
    };
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  created(collection) {
    return this.calls
      .filter(({ method, path }) => method === 'POST' && last(path) === collection)
      .map(({ body }) => body);
  }

  get changes() {
    return this.calls
      .filter(({ method, path }) => method !== 'GET' && !/\/list\w+$/.test(path))
      .map(({ method, path }) => `${method} ${path.split('/').at(method === 'POST' ? -1 : -2)}`);
  }

  private answer(method, url, body) {
    const path = url.replace(/^.*?projects\//, 'projects/');
    const selfLink = `${COMPUTE}/${path}`;
    const done = { name: 'operation', status: 'DONE', targetLink: selfLink };
    if (/\/operations\//.test(path)) return done;
    if (/\/list\w+$/.test(path)) return {};
    if (method === 'DELETE') return this.resources.delete(path) ? done : undefined;
    if (method === 'POST') {
      const resource = body.nodePool ? filledInByGke(body.nodePool) : filledInByCompute(body, path);
      const id = String(this.calls.length);
      this.resources.set(`${path}/${resource.name}`, {
        ...resource,
        id,
        selfLink: `${selfLink}/${resource.name}`,
      });
      return { ...done, targetId: id };
    }
    const pools = [...this.resources].filter(([key]) => key.includes('/nodePools/')).map(([, pool]) => pool);
    const groups = pools.map(({ name, initialNodeCount, instanceGroupUrls: [url] }) => ({
      name,
      targetSize: initialNodeCount,
      selfLink: url,
      instanceGroup: url,
    }));
    if (last(path) === 'nodePools') return { nodePools: pools };
    if (last(path) === 'instanceGroupManagers') return { items: groups };
    const existsAlready =
      /^projects\/[^/]+$|\/(zones|clusters|machineTypes|diskTypes|networks|images\/family)\/[^/]+$|\/disks\/boot$/.test(
        path,
      );
    return existsAlready
      ? {
          name: last(path),
          status: 'RUNNING',
          selfLink,
          projectNumber: '123456789012',
          region: `${COMPUTE}/projects/my-project/regions/us-east5`,
        }
      : (this.resources.get(path) ??
          [...this.resources.values()].find(({ id }) => id === last(path)) ??
          groups.find((group) => group.selfLink === selfLink));
  }
}

function filledInByCompute(resource, path) {
  const zone = `${COMPUTE}/${path.replace(/\/[^/]+$/, '')}`;
  // The provider sends [null] here, and crashes if that comes back.
  delete resource.properties?.scheduling.nodeAffinities;
  if (last(path) === 'disks') return { ...resource, zone, status: 'READY' };
  if (last(path) === 'instances') {
    delete resource.scheduling.nodeAffinities;
    const disks = resource.disks.map((disk) => ({
      ...disk,
      source: `${COMPUTE}/${disk.source ?? `${path.replace(/instances$/, 'disks')}/boot`}`,
    }));
    return { ...resource, zone, disks, status: 'RUNNING' };
  }
  if (last(path) !== 'instanceGroupManagers') return resource;
  const status = {
    isStable: true,
    versionTarget: { isReached: true },
    stateful: { perInstanceConfigs: {} },
    allInstancesConfig: {},
  };
  return {
    ...resource,
    zone,
    status,
    listManagedInstancesResults: 'PAGELESS',
    instanceGroup: `${zone}/instanceGroups/${resource.name}`,
  };
}

function filledInByGke(pool) {
  const { type, ...placement } = pool.placementPolicy ?? {};
  return {
    ...pool,
    status: 'RUNNING',
    version: '1.34.1-gke.1',
    instanceGroupUrls: [`${COMPUTE}/projects/my-project/zones/us-east5-a/instanceGroupManagers/${pool.name}`],
    management: pool.management ?? { autoRepair: true, autoUpgrade: true },
    upgradeSettings: { maxSurge: 1, strategy: 'SURGE' },
    queuedProvisioning: pool.queuedProvisioning ?? {},
    placementPolicy: pool.placementPolicy && (placement.policyName ? placement : { type, ...placement }),
    config: {
      imageType: 'COS_CONTAINERD',
      serviceAccount: 'default',
      ...pool.config,
      metadata: { 'disable-legacy-endpoints': 'true', ...pool.config.metadata },
      advancedMachineFeatures: { threadsPerCore: '1' },
      shieldedInstanceConfig: { enableIntegrityMonitoring: true },
      kubeletConfig: { insecureKubeletReadonlyPortEnabled: false },
      taints: [
        { key: 'google.com/tpu', value: 'present', effect: 'NO_SCHEDULE' },
        ...(pool.config.taints ?? []),
      ],
    },
  };
}
