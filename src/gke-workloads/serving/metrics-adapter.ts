/** Google's adapter, through which Kubernetes' autoscaler reads Cloud Monitoring. A cluster has one. */
import { TerraformStack, type TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { StackChecks } from '../../app/stack-checks';
import { shortHash } from '../../formats/slug';
import { type AnyCluster, clusterKey, detailsOf, readinessOf } from '../../gke/common/cluster-details';
import { shownOnce } from '../../gke/kubernetes/deliveries';
import type { Fields } from '../../gke/kubernetes/fields';
import { KubernetesObjects } from '../../gke/kubernetes/kubernetes-objects';
import { needsApis } from '../../surroundings/apis/needs-apis';
import { google } from '../../terraform/bindings';
import { dependOn } from '../../terraform/dependencies';
import { stableKey } from '../../terraform/references';
import { memberOf } from '../account';
import { bindingOf, RBAC } from './rbac';

const ID = 'MetricsAdapter';
const [NAME, NAMESPACE] = ['custom-metrics-stackdriver-adapter', 'custom-metrics'];
const IMAGE = 'gcr.io/gke-release/custom-metrics-stackdriver-adapter:v0.16.9-gke.0';
const GROUP = 'custom.metrics.k8s.io';

/** The adapter's release, which the first call adds. Undefined if someone else installs it. */
export function metricsAdapterOf(cluster: AnyCluster): TerraformResource | undefined {
  if (detailsOf(cluster).installMetricsAdapter === false) return undefined;
  const present = cluster.node.tryFindChild(ID) as MetricsAdapter | undefined;
  return (present ?? new MetricsAdapter(cluster as Construct & AnyCluster)).resource;
}

class MetricsAdapter extends KubernetesObjects {
  public readonly resource: TerraformResource;
  private readonly account: string;

  constructor(cluster: Construct & AnyCluster) {
    super(cluster, ID);
    StackChecks.of(this).enrol(this, []);
    const { created, provider } = detailsOf(cluster);
    // Accounts of one name are one member in all of a project's clusters, and the first destroy would revoke its grant.
    this.account = `adapter-${shortHash(stableKey(clusterKey(cluster), TerraformStack.of(this)))}`;
    const grant = new (google.ProjectIamMember())(this, 'ReadMetrics', {
      provider,
      project: cluster.project,
      role: 'roles/monitoring.viewer',
      member: memberOf(cluster, `${NAMESPACE}/${this.account}`),
    });
    needsApis(grant, 'monitoring');
    dependOn(grant, readinessOf(cluster));
    this.resource = this._install({ cluster, name: 'tpumetrics', namespace: NAMESPACE }, shownOnce);
    // In a cluster that exists the adapter may be another app's, which an install must not take over.
    if (!created) this.resource.addOverride('upgrade_install', false);
    dependOn(this.resource, [grant]);
  }

  protected _objects(): Fields[] {
    const account = { name: this.account, namespace: NAMESPACE };
    const labels = { 'app.kubernetes.io/name': NAME };
    const metadata = { name: NAME, namespace: NAMESPACE, labels };
    const amounts = { cpu: '250m', memory: '200Mi' };
    const container = {
      name: 'main',
      image: IMAGE,
      command: ['/adapter', '--use-new-resource-model=true', '--fallback-for-container-metrics=true'],
      resources: { requests: amounts, limits: amounts },
      readinessProbe: { httpGet: { scheme: 'HTTPS', port: 443, path: '/healthz' }, timeoutSeconds: 5 },
    };
    const rules = [
      { apiGroups: [''], resources: ['pods', 'nodes', 'nodes/stats'], verbs: ['get', 'list', 'watch'] },
    ];
    return [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
      { apiVersion: RBAC, kind: 'ClusterRole', metadata: { name: NAME }, rules },
      bindingOf({ name: NAME }, NAME, account),
      bindingOf({ name: `${NAME}-auth` }, 'system:auth-delegator', account),
      bindingOf(
        { name: NAME, namespace: 'kube-system' },
        'extension-apiserver-authentication-reader',
        account,
      ),
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata,
        spec: {
          replicas: 1,
          selector: { matchLabels: labels },
          template: {
            metadata: { labels },
            spec: { serviceAccountName: this.account, containers: [container] },
          },
        },
      },
      { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports: [{ port: 443 }] } },
      ...['v1beta1', 'v1beta2'].map((version, index) => ({
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: `${version}.${GROUP}` },
        spec: {
          group: GROUP,
          version,
          groupPriorityMinimum: 100,
          versionPriority: 100 * (index + 1),
          service: { name: NAME, namespace: NAMESPACE },
          // The adapter makes its own certificate when it starts.
          insecureSkipTLSVerify: true,
        },
      })),
    ];
  }
}
