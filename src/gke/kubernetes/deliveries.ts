/** The ways in which a release that is edited in place gets its objects. */
import { Lazy, TerraformLocal, type TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { jsonOf } from '../../terraform/locals';
import { amendInChart } from './chart';
import type { Contents, Delivery, Forms } from './release';

const valuesIn = (objects: TerraformLocal, further = ''): string =>
  `\${jsonencode({"objects" = local.${objects.friendlyUniqueId}${further}})}`;

/** The form that is asked for. Where it needs no correction, the other local serves for both. */
class AskedManifests extends TerraformLocal {
  constructor(
    scope: Construct,
    private readonly forms: () => Forms,
  ) {
    super(scope, 'Asked', Lazy.anyValue({ produce: () => forms().asked }));
  }

  public override toTerraform(): object {
    return this.forms().amendments.length > 0 ? super.toTerraform() : {};
  }
}

/** For objects that earlier versions installed too. The chart carries the corrections, where no plan sees them. */
export const amendedInChart: Delivery = (release, { forms, corrected, ...name }) => {
  const scope = release.node.scope as Construct;
  const asked = new AskedManifests(scope, forms);
  const produce = (): string => {
    const {
      amendments,
      asked: [{ kind }],
    } = forms();
    return amendInChart(scope, name, kind as string, amendments)
      ? valuesIn(amendments.length > 0 ? asked : corrected)
      : valuesIn(corrected, ', "amended" = true');
  };
  release.addOverride('values', [Lazy.stringValue({ produce })]);
};

/** The provider reports a release's values in `metadata`, which each edit would print whole. It leaves sensitive ones out. */
export function setUnprinted(release: TerraformResource, json: string, unless?: string): void {
  const entries = `[{name = "objects", type = "literal", value = ${json}}]`;
  release.addOverride('set_sensitive', `\${${unless ? `${unless} ? null : ` : ''}${entries}}`);
}

/** A plan shows the objects once, and of an edit only the difference. In a list it would also show their neighbours. */
export const shownOnce = (release: TerraformResource, { corrected }: Pick<Contents, 'corrected'>): void => {
  const key =
    'join(" ", compact([each.kind, try(each.metadata.namespace, ""), each.metadata.name, each.apiVersion]))';
  const byName = `{for each in local.${corrected.friendlyUniqueId} : ${key} => each}`;
  release.addOverride('values', [`\${jsonencode({"objects" = ${byName}})}`]);
  setUnprinted(release, jsonOf(corrected));
};
