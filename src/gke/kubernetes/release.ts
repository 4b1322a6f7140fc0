/**
 * Installs a construct's objects as a Helm release. They have two forms. The one that is asked for never changes for the
 * same program, so Terraform compares that. The corrected one has today's defaults, and reaches the cluster only with an
 * install or an edit of the user's own.
 */
import { Lazy, TerraformLocal, type TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { beforeSynth } from '../../terraform/dependencies';
import { mergeLifecycle } from '../../terraform/lifecycle';
import { replacementOf } from '../../terraform/references';
import { addressOf } from '../../terraform/stack-index';
import { TerraformData } from '../../terraform/terraform-data';
import type { SupportProps } from '../../validation/support-props';
import type { AnyCluster } from '../common/cluster-details';
import type { Amendment } from './amendments';
import { amendInChart, CHART } from './chart';
import type { Fields } from './fields';
import { HelmConnection } from './helm-connection';
import type { ReleaseName } from './release-names';

export interface Forms {
  readonly asked: Fields[];
  readonly corrected: Fields[];
  readonly amendments: Amendment[];
}

export interface ReleaseOptions extends ReleaseName {
  readonly cluster: AnyCluster;
  readonly dependsOn?: SupportProps['dependsOn'];
  /** For objects that Kubernetes cannot change. It is called at synth with the resource whose change replaces them. */
  readonly onRevision?: (revision: TerraformResource) => void;
}

/** The form that is asked for. Where it needs no correction, the other local serves for both. */
class AskedManifests extends TerraformLocal {
  constructor(
    scope: Construct,
    private readonly forms: () => Forms,
    private readonly corrected: TerraformLocal,
  ) {
    super(scope, 'Asked', Lazy.anyValue({ produce: () => forms().asked }));
  }

  public get differs(): boolean {
    return this.forms().amendments.length > 0;
  }

  public get used(): TerraformLocal {
    return this.differs ? this : this.corrected;
  }

  public override toTerraform(): object {
    return this.differs ? super.toTerraform() : {};
  }
}

export function installRelease(
  scope: Construct,
  { cluster, name, namespace, dependsOn, onRevision }: ReleaseOptions,
  forms: () => Forms,
  corrected: TerraformLocal,
): TerraformResource {
  const asked = new AskedManifests(scope, forms, corrected);
  const revision = onRevision && createRevision(scope, asked, onRevision);
  const values = (): string => {
    if (revision) return valuesOfRevision(revision, asked, corrected);
    const {
      amendments,
      asked: [{ kind }],
    } = forms();
    return amendInChart(scope, { name, namespace }, kind as string, amendments)
      ? `\${${valuesIn(asked.used)}}`
      : `\${${valuesIn(corrected, ', "amended" = true')}}`;
  };
  return HelmConnection.of(scope, cluster).addRelease(scope, 'Default', {
    ...CHART,
    name,
    namespace,
    dependsOn,
    createNamespace: true,
    values: [Lazy.stringValue({ produce: values })],
    // Pods may wait days for their TPUs.
    wait: false,
    // A failed install stays in the cluster, outside the state, and would block the next one.
    upgradeInstall: true,
    maxHistory: 10,
    lifecycle: revision && { replaceTriggeredBy: [replacementOf(revision)] },
  });
}

/** Its `input` is set only when it is created, and so tells whether the objects were installed with their corrections. */
function createRevision(
  scope: Construct,
  asked: AskedManifests,
  onRevision: (revision: TerraformResource) => void,
): TerraformResource {
  const revision = new TerraformData(scope, 'Revision');
  revision.addOverride('triggers_replace', Lazy.anyValue({ produce: () => asked.used.expression }));
  beforeSynth(revision, () => {
    onRevision(revision);
    if (!asked.differs) return;
    revision.addOverride('input', 'corrected');
    revision.lifecycle = mergeLifecycle(revision.lifecycle, { ignoreChanges: ['input'] });
  });
  return revision;
}

function valuesOfRevision(
  revision: TerraformResource,
  asked: AskedManifests,
  corrected: TerraformLocal,
): string {
  const choice = asked.differs ? `${addressOf(revision)}.input == null ? ${valuesIn(asked)} : ` : '';
  return `\${${choice}${valuesIn(corrected)}}`;
}

const valuesIn = (objects: TerraformLocal, further = ''): string =>
  `jsonencode({"objects" = local.${objects.friendlyUniqueId}${further}})`;
