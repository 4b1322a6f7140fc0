/**
 * What GKE adds to a control plane for serving and storage: its kinds, from their real definitions, and stand-ins for
 * the controllers that call Google. A load balancer takes its address at Google, and gives it back when it is deleted.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { gkeDefinitions } from '../../../../scripts/support/tools';
import type { GoogleStandIn } from '../google-stand-in';
import { collectionOf, type ControlPlane } from './control-plane';
import { readDefinition } from './published-schemas';

export const defineGkeKinds = (plane: ControlPlane, change = (definition) => definition) =>
  Promise.all(gkeDefinitions().map((path) => plane.define(change(readDefinition(path)))));

/** Helm parses every kind's schema for each release, which a test that checks no fields can spare it. */
export function withoutSchema(definition) {
  for (const version of definition.spec.versions)
    version.schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return definition;
}

const CLEANUP = 'networking.gke.io/cleanup';
const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

export class GkeServices {
  private isStopped = false;

  constructor(
    private readonly plane: ControlPlane,
    private readonly google: GoogleStandIn,
  ) {}

  start() {
    const loop = async () => {
      for (; !this.isStopped; await sleep(400)) await this.sync();
    };
    loop().catch((error) => this.isStopped || this.plane.fail(error.stack));
  }

  stop() {
    this.isStopped = true;
  }

  private async sync() {
    const all = async (apiVersion, kind) =>
      (await this.plane.list(collectionOf({ apiVersion, kind }))).map((each) => ({
        ...each,
        apiVersion,
        kind,
      }));
    const services = (await all('v1', 'Service')).filter(({ spec }) => spec.type === 'LoadBalancer');
    for (const each of [...services, ...(await all('gateway.networking.k8s.io/v1', 'Gateway'))])
      await this.balance(each);
    for (const each of await all('v1', 'PersistentVolumeClaim')) await this.provision(each);
  }

  private async balance(object) {
    const { kind, metadata, spec } = object;
    const rule = `projects/my-project/regions/us-east5/forwardingRules/${metadata.uid}`;
    const { resources } = this.google;
    if (metadata.deletionTimestamp) {
      await sleep(1500);
      resources.delete(rule);
      return this.plane.call('PATCH', pathOf(object), { metadata: { finalizers: null } });
    }
    if (resources.has(rule)) return;
    const [path, address] = this.google
      .all('addresses')
      .find(
        ([, { name, address }]) => address === spec.loadBalancerIP || name === spec.addresses?.[0].value,
      )!;
    const isInternal =
      spec.gatewayClassName === 'gke-l7-rilb' ||
      metadata.annotations['networking.gke.io/load-balancer-type'] === 'Internal';
    if (isInternal !== (address.addressType === 'INTERNAL')) throw new Error(`${path} has the wrong type.`);
    const proxies = this.google
      .all('subnetworks')
      .filter(([, { purpose }]) => purpose === 'REGIONAL_MANAGED_PROXY');
    if (kind === 'Gateway' && proxies.length === 0)
      throw new Error('An active proxy-only subnetwork is required.');
    resources.set(rule, { uses: [path, ...(kind === 'Gateway' ? [proxies[0][0]] : [])] });
    await this.plane.call('PATCH', pathOf(object), { metadata: { finalizers: [CLEANUP] } });
    if (kind === 'Service')
      await this.plane.call('PATCH', `${pathOf(object)}/status`, {
        status: { loadBalancer: { ingress: [{ ip: address.address }] } },
      });
  }

  /** As the persistent disk driver does, once the scheduler has picked a node. */
  private provision({ metadata, spec }) {
    if (spec.volumeName || !metadata.annotations?.['volume.kubernetes.io/selected-node']) return;
    const { name, namespace, uid } = metadata;
    return this.plane.call('POST', '/api/v1/persistentvolumes', {
      metadata: { name: `pvc-${uid}` },
      spec: {
        accessModes: spec.accessModes,
        capacity: spec.resources.requests,
        storageClassName: spec.storageClassName,
        claimRef: { name, namespace, uid },
        csi: { driver: 'pd.csi.storage.gke.io', volumeHandle: uid },
      },
    });
  }
}
