/** A control plane on which the real controllers can be installed, with a node for each that Google was asked for. */
import { setTimeout as sleep } from 'node:timers/promises';
import { provisioningDefinition } from '../../../../scripts/support/tools';
import type { GoogleStandIn } from '../google-stand-in';
import { ControlPlane, PATIENCE_MS } from './control-plane';
import { RealController } from './controllers';
import { Kubelet } from './kubelet';
import { nodesOf } from './nodes';
import { readDefinition } from './published-schemas';

const JOBSETS = '/apis/jobset.x-k8s.io/v1alpha2';

/** By the cluster's prop for each. */
const CONTROLLERS = { jobSet: 'jobset', kueue: 'kueue', leaderWorkerSet: 'lws' } as const;
type Prop = keyof typeof CONTROLLERS;

const OF_KUBERNETES =
  'podgc clusterrole-aggregation root-ca-cert-publisher statefulset horizontalpodautoscaling disruption persistentvolume-binder pvc-protection pv-protection';

export class LiveCluster {
  readonly plane = new ControlPlane();
  readonly kubelet: Kubelet;
  private readonly controllers: Map<Prop, RealController>;
  private google?: GoogleStandIn;
  private readonly registered = new Set<string>();
  private timer;

  constructor(props: Prop[]) {
    this.controllers = new Map(
      props.map((prop) => [prop, new RealController(CONTROLLERS[prop], this.plane)]),
    );
    this.kubelet = new Kubelet(this.plane, [...this.controllers.values()]);
  }

  async start() {
    await this.plane.start(...OF_KUBERNETES.split(' '));
    await Promise.all([
      ...[...this.controllers.values()].map((each) => each.prepare()),
      this.kubelet.start(),
    ]);
    await this.plane.define(readDefinition(provisioningDefinition()));
    await this.addNodes({ name: 'system', config: { machineType: 'e2-standard-4' }, initialNodeCount: 1 });
    this.timer = setInterval(() => this.registerPools(), 200);
  }

  async stop() {
    clearInterval(this.timer);
    this.kubelet.stop();
    await Promise.all([...this.controllers.values()].map((each) => each.stop()));
    await this.plane.stop();
  }

  /** The props that point a cluster at the charts. */
  get charts() {
    return Object.fromEntries([...this.controllers].map(([prop, { chart }]) => [prop, { chart }]));
  }

  /** Makes this the control plane of that stand-in's clusters. */
  serve(google: GoogleStandIn) {
    (this.google = google).controlPlane = this.plane;
  }

  async addNodes(pool) {
    const nodes = nodesOf(pool).map((node) => ({
      ...node,
      status: { ...node.status, ...this.kubelet.address },
    }));
    await Promise.all(nodes.map((node) => this.plane.call('POST', '/api/v1/nodes', node)));
  }

  /** `NAMESPACE/NAME`, or a name in `default`. */
  job(path: string) {
    const [name, namespace = 'default'] = path.split('/').reverse();
    return new LiveJob(this, namespace, name);
  }

  private registerPools() {
    for (const { nodePool } of this.google?.created('nodePools') ?? [])
      if (!this.registered.has(nodePool.name)) {
        this.registered.add(nodePool.name);
        void this.addNodes(nodePool);
      }
  }
}

export class LiveJob {
  readonly path: string;
  private readonly plane: ControlPlane;

  constructor(
    private readonly cluster: LiveCluster,
    readonly namespace: string,
    readonly name: string,
  ) {
    this.plane = cluster.plane;
    this.path = `${JOBSETS}/namespaces/${namespace}/jobsets/${name}`;
  }

  async read() {
    return (await this.plane.call('GET', this.path)).body;
  }

  /** By slice and host. */
  async pods() {
    const selector = encodeURIComponent(`jobset.sigs.k8s.io/jobset-name=${this.name}`);
    const pods = await this.plane.list(`/api/v1/namespaces/${this.namespace}/pods?labelSelector=${selector}`);
    return pods.sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  }

  /** Waits until that many pods run after that many restarts, and returns them. It throws if the job ends instead. */
  runs(count: number, restarts = 0) {
    return this.until(`runs ${count} pods after ${restarts} restarts`, async ({ status = {}, spec }) => {
      if (status.terminalState || status.restarts > restarts)
        throw new Error(`${this.name} is ${JSON.stringify(status)}`);
      const pods = (await this.pods()).filter(
        ({ metadata, status }) =>
          status.phase === 'Running' &&
          !metadata.deletionTimestamp &&
          metadata.labels['jobset.sigs.k8s.io/restart-attempt'] === `${restarts}`,
      );
      return !spec?.suspend && pods.length === count ? pods : undefined;
    });
  }

  /** Waits until it is suspended and has no pods. */
  waits() {
    return this.until('waits', async ({ spec }) => spec?.suspend && (await this.pods()).length === 0);
  }

  /** Waits for its end, and returns the outcome and the count of restarts. */
  ends() {
    return this.until(
      'ends',
      ({ status }) =>
        status?.terminalState && `${status.terminalState} after ${status.restarts ?? 0} restarts`,
    );
  }

  /** Lets all its pods exit 0 once they run. */
  async finishes(count: number, restarts = 0) {
    await Promise.all((await this.runs(count, restarts)).map((pod) => this.cluster.kubelet.exit(pod, 0)));
    return this.ends();
  }

  private async until(what: string, condition: (jobSet) => any) {
    for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(300)) {
      const result = await this.plane.until(async () => [await condition(await this.read())]);
      if (result[0]) return result[0];
    }
    const pods = (await this.pods()).map(({ metadata, status }) => [
      metadata.name,
      status.phase,
      status.conditions,
    ]);
    const workloads = await this.plane.call(
      'GET',
      `/apis/kueue.x-k8s.io/v1beta2/namespaces/${this.namespace}/workloads`,
    );
    const seen = [(await this.read()).status, pods, workloads.body.items?.map(({ status }) => status)];
    throw new Error(`It never came true that ${this.name} ${what}: ${JSON.stringify(seen)}`);
  }
}

/** Gives the tests of a file one such cluster. */
export function useLiveCluster(...controllers: Prop[]) {
  const cluster = new LiveCluster(controllers);
  beforeAll(() => cluster.start());
  afterAll(() => cluster.stop());
  return cluster;
}
