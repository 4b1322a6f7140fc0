/**
 * The controllers as their own charts install them. Only the way to their webhooks is changed, since no Service routes
 * here. When a chart's pod starts, the real controller runs as a local process, with the pod's settings and account.
 */
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createPrivateKey } from 'node:crypto';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { parse } from 'yaml';
import type { Running } from '../../../../scripts/support/sandbox';
import { type Controller, controllerBinary, controllerFiles } from '../../../../scripts/support/tools';
import { freePorts } from '../ports';
import type { ControlPlane } from './control-plane';

const SERVICE = /^( *)service:\n +name: .*\n +namespace: .*\n +path: (\S+)/gm;

/** Kueue makes a certificate of its own unless this one has its names, is in PKCS#1 and lasts for months. */
async function webhookCertificate() {
  const names = ['kueue-ca', 'kueue-webhook-service.kueue-system.svc'].map((value) => ({
    type: 2 as const,
    value,
  }));
  const keys = await generate([{ name: 'commonName', value: 'kueue-ca' }], {
    keySize: 2048,
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }, ...names] },
    ],
  });
  return {
    crt: keys.cert,
    key: createPrivateKey(keys.private).export({ type: 'pkcs1', format: 'pem' }) as string,
  };
}

export class RealController {
  /** The folder to give the cluster as its `chart`. */
  chart!: string;
  private folder!: string;
  private ports!: number[];
  private running?: Running;

  constructor(
    readonly name: Controller,
    private readonly plane: ControlPlane,
  ) {}

  async prepare() {
    controllerBinary(this.name);
    this.folder = this.plane.sandbox.folder();
    this.chart = join(this.folder, this.name);
    this.ports = await freePorts(2);
    const { crt, key } = await webhookCertificate();
    writeFileSync(join(this.folder, 'tls.crt'), crt);
    writeFileSync(join(this.folder, 'tls.key'), key);
    cpSync(join(controllerFiles(this.name), 'chart'), this.chart, { recursive: true });
    const templates = join(this.chart, 'templates');
    // Kueue's second server would need a route of its own.
    rmSync(join(templates, 'visibility'), { recursive: true, force: true });
    for (const file of readdirSync(this.chart, { recursive: true, encoding: 'utf8' }).filter((each) =>
      /^(templates|crds)\/.*\.yaml$/.test(each),
    )) {
      const data = ['ca', 'tls']
        .map((pair) => `  ${pair}.crt: ${btoa(crt)}\n  ${pair}.key: ${btoa(key)}\n`)
        .join('');
      const text = readFileSync(join(this.chart, file), 'utf8')
        .replace(SERVICE, `$1url: https://127.0.0.1:${this.ports[0]}$2\n$1caBundle: ${btoa(crt)}`)
        .replace(/\{\{- end \}\}\s*$/, (end) =>
          file === 'templates/internalcert/secret.yaml' ? `data:\n${data}${end}` : end,
        );
      writeFileSync(join(this.chart, file), text);
    }
  }

  /** Resolves once the controller is ready. */
  async start({ metadata: { namespace }, spec }) {
    const { plane, folder } = this;
    const within = `/api/v1/namespaces/${namespace}`;
    const { configMap } = spec.volumes.find(({ name }) => name === 'manager-config');
    const settings = parse(
      Object.values<string>((await plane.call('GET', `${within}/configmaps/${configMap.name}`)).body.data)[0],
    );
    const local = {
      leaderElection: { leaderElect: false },
      metrics: { bindAddress: '0' },
      health: { healthProbeBindAddress: `127.0.0.1:${this.ports[1]}` },
      webhook: { host: '127.0.0.1', port: this.ports[0], certDir: folder },
      ...(this.name === 'kueue'
        ? { namespace, featureGates: { VisibilityOnDemand: false } }
        : { internalCertManagement: { enable: false } }),
    };
    writeFileSync(join(folder, 'config.yaml'), JSON.stringify({ ...settings, ...local }));
    const login = await plane.call('POST', `${within}/serviceaccounts/${spec.serviceAccountName}/token`, {
      spec: {},
    });
    writeFileSync(join(folder, 'kubeconfig'), plane.kubeconfig(login.body.status.token));
    const running = (this.running = plane.sandbox.start(
      controllerBinary(this.name),
      [`--config=${folder}/config.yaml`],
      {
        env: { KUBECONFIG: join(folder, 'kubeconfig') },
      },
    ));
    void running.finished.then(
      ({ output }) => this.running === running && plane.fail(`${this.name} ended:\n${output.slice(-3000)}`),
    );
    await plane.until(
      async () => (await fetch(`http://127.0.0.1:${this.ports[1]}/readyz`).catch(() => undefined))?.ok,
    );
  }

  async stop() {
    const { running } = this;
    this.running = undefined;
    running?.child.kill('SIGKILL');
    await running?.finished;
  }
}
