import { type ITerraformDependable, TerraformLocal, type TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { readProps } from '../../app/read-props';
import type { ChartPatch } from '../../contract/helm-releases';
import { slug } from '../../formats/slug';
import { dependOn } from '../../terraform/dependencies';
import { literal } from '../../terraform/literal';
import { jsonOf } from '../../terraform/locals';
import { dependsOn } from '../../validation/meta-arguments';
import { rfc1035Name } from '../../validation/names';
import { knownAtSynth, objectOf, plainFlag, word } from '../../validation/readers';
import { duration } from '../../validation/values';
import { type AnyCluster, readinessOf } from '../common/cluster-details';
import { mapText } from './fields';
import { HelmConnection } from './helm-connection';
import { checkHelmIsInstalled } from './helm-peer';
import { installAfter, supply } from './install-order';
import { dnsLabel } from './kubernetes-names';
import { patchFields } from './patches/patch-fields';
import { type PatchOptions, readChartPatch } from './patches/patches';
import { patchChart } from './post-renderer';
import { claimRelease, LONGEST_RELEASE_NAME } from './release-names';

/** The options of `addHelmChart`. */
export interface HelmChartOptions {
  /** An `oci://` address, a URL, a folder's absolute path, or a name in `repository`. */
  readonly chart: string;
  /**
   * The URL of the chart's repository.
   * @default - `chart` says where it is
   */
  readonly repository?: string;
  /**
   * The chart's version.
   * @default - the newest at the first deploy
   */
  readonly version?: string;
  /**
   * The release's name, after which most charts name their objects.
   * @default - the id
   */
  readonly name?: string;
  /**
   * The release's namespace.
   * @default 'default'
   */
  readonly namespace?: string;
  /**
   * Creates `namespace` if it is missing, which takes the right to create namespaces even if it is not. It is never deleted.
   * @default true
   */
  readonly createNamespace?: boolean;
  /**
   * The chart's values. Text arrives as written, with its tokens resolved.
   * @default - the chart's own
   */
  readonly values?: { [key: string]: unknown };
  /**
   * Waits until the chart's pods are ready, and undoes the install or the upgrade if they never are.
   * @default true
   */
  readonly wait?: boolean;
  /**
   * How long to wait.
   * @default '15m'
   */
  readonly timeout?: string;
  /**
   * Resources and constructs that must exist before the chart is installed.
   * @default - the cluster, and what was added to it earlier that brings the namespace
   */
  readonly dependsOn?: ITerraformDependable[];
}

const chartOptions = objectOf<HelmChartOptions>(
  {
    chart: word,
    repository: word,
    version: word,
    name: rfc1035Name(LONGEST_RELEASE_NAME),
    namespace: dnsLabel,
    createNamespace: plainFlag,
    values: patchFields,
    wait: plainFlag,
    timeout: knownAtSynth(duration),
    dependsOn,
  },
  { required: { chart: "'oci://us-docker.pkg.dev/my-project/charts/ray'" } },
);

/** Someone else's Helm chart in a cluster, as `addHelmChart` gives it. */
export class HelmChart extends Construct implements ITerraformDependable {
  /** @internal */
  public static _in(cluster: Construct & AnyCluster, id: string, options: HelmChartOptions): HelmChart {
    return new HelmChart(cluster, id, options);
  }

  /** The `helm_release`. */
  public readonly resource: TerraformResource;
  private readonly patches: ChartPatch[] = [];

  private constructor(scope: Construct, id: string, options: HelmChartOptions) {
    super(scope, id);
    const cluster = scope as Construct & AnyCluster;
    const props = readProps(this, options, chartOptions, (read, problems) => {
      const { name = slug(id, LONGEST_RELEASE_NAME), namespace = 'default' } = read;
      checkHelmIsInstalled(problems.at('chart'), '');
      claimRelease(this, cluster, { name, namespace }, name, problems);
      return { ...read, name, namespace };
    });
    const { values, namespace, createNamespace = true, wait = true, timeout = '900s' } = props;
    // A local keeps the text away from Fn, which would corrupt it.
    const local = values && new TerraformLocal(this, 'Values', mapText(values, literal));
    const release = (this.resource = HelmConnection.of(this, cluster).addRelease(this, 'Default', {
      ...props,
      values: local && [`\${${jsonOf(local)}}`],
      createNamespace,
      wait,
      atomic: wait,
      timeout: Math.ceil(parseFloat(timeout)),
      maxHistory: 10,
    }));
    dependOn(release, readinessOf(cluster));
    installAfter(release, cluster, { namespaces: [namespace] });
    // Which kinds a chart defines is not known before it is fetched.
    supply(cluster, { release, hasNamespace: (name) => name === namespace, hasGroup: () => true });
  }

  /** A reference for `dependsOn`, which waits until the chart is installed. */
  public get fqn(): string {
    return this.resource.fqn;
  }

  /**
   * Patches an object that the chart renders, in the way that a job's `patch` does. If the chart has no such object, the
   * deploy fails. `name` may start with `NAMESPACE/`.
   */
  public patchObject(
    kind: string,
    name: string,
    fields: { [key: string]: unknown },
    options?: PatchOptions,
  ): void {
    const patch = readChartPatch(`${this.node.path}.patchObject`, { kind, name, fields, options });
    if (this.patches.push(patch) === 1) patchChart(this.resource, this.patches);
  }
}
