/** Plays every node's kubelet. No container runs but for kubectl: a test says when a program exits, and what it does on SIGTERM. */
import { once, setMaxListeners } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Running } from '../../../../scripts/support/sandbox';
import { binary } from '../../../../scripts/support/tools';
import type { ControlPlane } from './control-plane';
import type { RealController } from './controllers';

export interface Ending {
  readonly code: number;
  /** Infinity for a node that never answers. */
  readonly afterMs: number;
}

const pathOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
const hasEnded = ({ status }) => ['Succeeded', 'Failed'].includes(status.phase);
const now = () => new Date().toISOString().replace(/\.\d+/, '');

export class Kubelet {
  onSigterm: (pod) => Ending = () => ({ code: 143, afterMs: 0 });
  /** The milliseconds until a pod is ready. Infinity for one that never is. */
  startsIn: (pod) => number = () => 0;
  /** What each node's status says of where it is. */
  address!: object;
  private readonly seen = new Set<string>();
  private readonly logs = new Map<string, [time: string, line: string][]>();
  private readonly stopped = new AbortController();
  private readonly commands = new Map<string, Running>();
  private server;

  constructor(
    private readonly plane: ControlPlane,
    private readonly controllers: RealController[],
  ) {}

  async start() {
    setMaxListeners(0, this.stopped.signal);
    const [cert, key] = ['tls.crt', 'tls.key'].map((file) =>
      readFileSync(join(this.plane.sandbox.home, file)),
    );
    this.server = createServer({ cert, key }, (request, response) => response.end(this.logAt(request.url!)));
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.address = {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (this.server.address() as AddressInfo).port } },
    };
    this.inBackground(async () => {
      for (;;) {
        (await this.plane.list('/api/v1/pods?fieldSelector=spec.nodeName%21%3D')).forEach((pod) =>
          this.sync(pod),
        );
        await this.wait(250);
      }
    });
  }

  stop() {
    this.stopped.abort();
    this.commands.forEach(({ child }) => child.kill('SIGKILL'));
    this.server?.close().closeAllConnections();
  }

  write({ metadata }, ...lines: string[]) {
    const log = this.logs.get(`${metadata.namespace}/${metadata.name}`) ?? [];
    // As in the kubelet's, the times have nanoseconds and no zeros at their end.
    for (const line of lines)
      log.push([
        new Date()
          .toISOString()
          .replace('Z', `${log.length + 1}`.padStart(6, '0'))
          .replace(/0*$/, 'Z'),
        line,
      ]);
    this.logs.set(`${metadata.namespace}/${metadata.name}`, log);
  }

  /** Ends all of a pod's containers. `isDisrupted` is as when its node shuts down, which does not delete the pod. */
  exit(pod, exitCode: number, isDisrupted = false) {
    const conditions = [
      { type: 'Ready', status: 'False' },
      ...(isDisrupted ? [{ type: 'DisruptionTarget', status: 'True', reason: 'TerminationByKubelet' }] : []),
    ];
    const state = { running: null, terminated: { exitCode, finishedAt: now() } };
    return this.report(pod, exitCode === 0 ? 'Succeeded' : 'Failed', conditions, state);
  }

  /** As a drain does it. */
  evict(pod) {
    const { name, namespace } = pod.metadata;
    return this.plane.call('POST', `${pathOf(pod)}/eviction`, {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name, namespace },
    });
  }

  private sync(pod) {
    const { metadata, spec, status } = pod;
    const controller = this.controllers.find(({ name }) => metadata.namespace === `${name}-system`);
    const step = metadata.deletionTimestamp ? 'stop' : status.phase === 'Pending' && 'start';
    if (!step || this.seen.has(`${step} ${metadata.uid}`)) return;
    this.seen.add(`${step} ${metadata.uid}`);
    this.inBackground(async () => {
      if (step === 'start') {
        await controller?.start(pod);
        const delay = this.startsIn(pod);
        if (delay === Infinity) return;
        await this.wait(delay);
        await this.report(pod, 'Running', [{ type: 'Ready', status: 'True' }], {
          running: { startedAt: now() },
        });
        return spec.containers[0].command?.[0] === 'kubectl' && this.runKubectl(pod);
      }
      this.commands.get(metadata.uid)?.child.kill('SIGKILL');
      await controller?.stop();
      if (!hasEnded(pod)) {
        const { code, afterMs } = controller ? { code: 0, afterMs: 0 } : this.onSigterm(pod);
        if (afterMs === Infinity) return;
        await this.wait(1000 * (spec.containers[0].lifecycle?.preStop?.sleep?.seconds ?? 0) + afterMs);
        const { body } = await this.plane.call('GET', pathOf(pod));
        if (body.metadata?.uid === metadata.uid && !hasEnded(body)) await this.exit(pod, code);
      }
      await this.plane.call('DELETE', pathOf(pod), {
        gracePeriodSeconds: 0,
        preconditions: { uid: metadata.uid },
      });
    });
  }

  /** The real one, with the rights of the pod's account. */
  private async runKubectl(pod) {
    const { metadata, spec } = pod;
    const { sandbox } = this.plane;
    const account = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${spec.serviceAccountName}`;
    const login = await this.plane.call('POST', `${account}/token`, { spec: {} });
    const KUBECONFIG = join(sandbox.folder(), 'kubeconfig');
    writeFileSync(KUBECONFIG, this.plane.kubeconfig(login.body.status.token));
    const running = sandbox.start(binary('kubectl'), spec.containers[0].command.slice(1), {
      env: { KUBECONFIG },
    });
    this.commands.set(metadata.uid, running);
    const { status, output } = await running.finished;
    if (/forbidden|unknown (flag|command)/i.test(output)) throw new Error(output);
    if (!running.child.killed) await this.exit(pod, status!);
  }

  private report(pod, phase, conditions, state) {
    const containerStatuses = pod.spec.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: image,
      ready: phase === 'Running',
      restartCount: 0,
      state,
    }));
    return this.plane.call('PATCH', `${pathOf(pod)}/status`, {
      // A StatefulSet's next pod has the same name.
      metadata: { uid: pod.metadata.uid },
      status: { phase, conditions, containerStatuses },
    });
  }

  private logAt(url: string) {
    const { pathname, searchParams } = new URL(url, 'https://127.0.0.1');
    const since = Date.parse(searchParams.get('sinceTime') ?? '1970');
    return (this.logs.get(pathname.split('/').slice(2, 4).join('/')) ?? [])
      .filter(([time]) => Date.parse(time) >= since)
      .map(([time, line]) => `${searchParams.get('timestamps') ? `${time} ` : ''}${line}\n`)
      .join('');
  }

  private wait(milliseconds: number) {
    return sleep(milliseconds, undefined, { signal: this.stopped.signal });
  }

  private inBackground(work: () => Promise<unknown>) {
    work().catch((error) => this.stopped.signal.aborted || this.plane.fail(error.stack));
  }
}
