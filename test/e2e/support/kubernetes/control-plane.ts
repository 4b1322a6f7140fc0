/** etcd, the API server, the scheduler and the controller manager, on loopback. There are no kubelets, so no container runs. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { generate } from 'selfsigned';
import { type Running, Sandbox } from '../../../../scripts/support/sandbox';
import { binary, binDirectory } from '../../../../scripts/support/tools';
import { freePorts } from '../ports';
import { COMPUTE_CLASSES } from './compute-class-definition';

/** A second login, for what stands in for `gke-gcloud-auth-plugin`. */
export const PLUGIN_TOKEN = 'plugin-token';
/** A token for each of these people. They have only the rights that a test gives them. */
export const PEOPLE = {
  speech: 'speech-lead@example.com,10,speech@example.com',
  vision: 'vision-lead@example.com,11',
};
export const PATIENCE_MS = Number(process.env.KUBERNETES_PATIENCE_MS ?? 240_000);

/** Where the API keeps the objects of a kind. */
export function collectionOf({ apiVersion, kind, metadata }: any) {
  const namespace = metadata?.namespace ? `/namespaces/${metadata.namespace}` : '';
  const plural = kind.toLowerCase().replace(/(s|cy)?$/, (last) => ({ s: 'ses', cy: 'cies' })[last] ?? 's');
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${namespace}/${plural}`;
}

export class ControlPlane {
  endpoint!: string;
  certificate!: string;
  certificatePath!: string;
  sandbox!: Sandbox;
  private readonly programs: Running[] = [];
  private failure?: string;

  async start(...moreControllers: string[]) {
    const sandbox = (this.sandbox = await Sandbox.open());
    const [client, peer, secure] = await freePorts(3);
    const keys = await generate([{ name: 'commonName', value: 'control-plane' }], {
      keySize: 2048,
      algorithm: 'sha256',
      extensions: [
        { name: 'basicConstraints', cA: true },
        { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
      ],
    });
    this.endpoint = `127.0.0.1:${secure}`;
    this.certificate = keys.cert;
    this.certificatePath = join(sandbox.home, 'tls.crt');
    // Google's access token is the cluster's login, so the library's own wiring is what logs in.
    const token = sandbox.env.GOOGLE_OAUTH_ACCESS_TOKEN;
    for (const [name, content] of Object.entries({
      'tls.crt': keys.cert,
      'tls.key': keys.private,
      'tokens.csv': [
        ...[token, PLUGIN_TOKEN].map((each, id) => `${each},admin${id},${id},system:masters`),
        ...Object.entries(PEOPLE).map((entry) => entry.join()),
      ].join('\n'),
      kubeconfig: this.kubeconfig(token),
    }))
      writeFileSync(join(sandbox.home, name), content);

    const [clientUrl, peerUrl] = [client, peer].map((port) => `http://127.0.0.1:${port}`);
    this.run(binary('etcd'), {
      'data-dir': 'etcd',
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    });
    const kube = (name: string) => join(binDirectory('kubernetes'), `kube-${name}`);
    this.run(kube('apiserver'), {
      'etcd-servers': clientUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': secure,
      'endpoint-reconciler-type': 'none',
      'tls-cert-file': 'tls.crt',
      'tls-private-key-file': 'tls.key',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': `https://${this.endpoint}`,
      'service-account-key-file': 'tls.key',
      'service-account-signing-key-file': 'tls.key',
      'kubelet-preferred-address-types': 'InternalIP',
      'service-cluster-ip-range': '10.96.0.0/24',
      // Nodes without a kubelet would be tainted as not ready.
      'disable-admission-plugins': 'TaintNodesByCondition',
    });
    await this.until(async () => (await this.call('GET', '/readyz').catch(() => undefined))?.status === 200);
    const component = {
      kubeconfig: 'kubeconfig',
      'bind-address': '127.0.0.1',
      'secure-port': 0,
      'leader-elect': false,
      'kube-api-qps': 500,
      'kube-api-burst': 500,
    };
    this.run(kube('scheduler'), component);
    this.run(kube('controller-manager'), {
      ...component,
      'horizontal-pod-autoscaler-sync-period': '2s',
      controllers: ['job,deployment,replicaset,garbagecollector,serviceaccount', ...moreControllers].join(),
    });
    await this.define(COMPUTE_CLASSES);
    await this.until(async () => (await this.list('/api/v1/namespaces/default/serviceaccounts')).length > 0);
  }

  kubeconfig(token) {
    const cluster = { server: `https://${this.endpoint}`, 'certificate-authority': this.certificatePath };
    return JSON.stringify({
      'current-context': 'test',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    });
  }

  /** Ends every wait with this message. */
  fail(message: string) {
    this.failure ??= message;
  }

  async stop() {
    this.failure = 'The control plane was stopped.';
    this.programs.forEach(({ child }) => child.kill('SIGKILL'));
    await Promise.all(this.programs.map(({ finished }) => finished));
    this.sandbox.close();
  }

  async call(
    method: string,
    path: string,
    body?: object,
    token = this.sandbox.env.GOOGLE_OAUTH_ACCESS_TOKEN,
  ): Promise<{ status: number; body: any }> {
    const authorization = `Bearer ${token}`;
    const patch = path.endsWith('/status') && path.startsWith('/api/') ? 'strategic-merge' : 'merge';
    const type = method === 'PATCH' ? `application/${patch}-patch+json` : 'application/json';
    const json = body ? JSON.stringify(body) : '';
    const headers = { authorization, 'content-type': type, 'content-length': Buffer.byteLength(json) };
    const options = { method, ca: this.certificate, headers };
    const [response] = await once(request(`https://${this.endpoint}${path}`, options).end(json), 'response');
    const answer = await text(response);
    return { status: response.statusCode, body: answer.startsWith('{') ? JSON.parse(answer) : answer };
  }

  async list(path: string): Promise<any[]> {
    const { status, body } = await this.call('GET', path);
    if (status !== 200) throw new Error(`GET ${path}: ${status} ${body.message ?? body}`);
    return body.items;
  }

  async create(object: object) {
    const { status, body } = await this.call(
      'POST',
      `${collectionOf(object)}?fieldValidation=Strict`,
      object,
    );
    if (status !== 201) throw new Error(body.message ?? body);
    return body;
  }

  /** What the API server would store. As for Helm, it drops an unknown field. */
  dryRun(object: object) {
    return this.call('POST', `${collectionOf(object)}?dryRun=All`, object);
  }

  /** Why the API server would refuse the object, unknown fields included. */
  async objectionTo(object: object): Promise<string | undefined> {
    const { status, body } = await this.call(
      'POST',
      `${collectionOf(object)}?fieldValidation=Strict&dryRun=All`,
      object,
    );
    return status === 201 ? undefined : (body.message ?? body);
  }

  /** Installs a CustomResourceDefinition, and waits until it is served. */
  async define(definition: any) {
    const { group, versions, names } = (await this.create(definition)).spec;
    await this.until(
      async () =>
        (await this.call('GET', `/apis/${group}/${versions[0].name}/${names.plural}`)).status === 200,
    );
  }

  async until<T>(condition: () => Promise<T>): Promise<NonNullable<T>> {
    for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(150)) {
      if (this.failure) throw new Error(this.failure);
      const result = await condition();
      if (result) return result;
    }
    throw new Error(`It never came true that ${condition}`);
  }

  private run(program: string, flags: Record<string, unknown>) {
    const running = this.sandbox.start(
      program,
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    );
    void running.finished.then(({ output }) => this.fail(`${program} ended:\n${output.slice(-3000)}`));
    this.programs.push(running);
  }
}

/** Gives the tests of a file one control plane. */
export function useControlPlane() {
  const plane = new ControlPlane();
  beforeAll(() => plane.start());
  afterAll(() => plane.stop());
  return plane;
}
