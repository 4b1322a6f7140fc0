import type { TerraformProvider } from 'cdktf';
import type { Construct } from 'constructs';
import { segmentAfter } from '../../formats/resource-paths';
import { baseName } from '../../terraform/expressions';
import { googleProviderFor } from '../../terraform/providers';
import { known } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { checkPathProject } from '../../validation/values';

interface Located {
  readonly zone?: string;
  readonly project?: string;
  readonly provider?: TerraformProvider;
}

export function zoneOf(scope: Construct, { zone, provider }: Located, problems: Problems): string {
  const found = zone ?? googleProviderFor(scope, provider)?.zone;
  if (found === undefined && !problems.at('zone').refused)
    problems
      .at('zone')
      .refuse('MISSING_PROP', undefined, "Set it to the TPUs' zone, or give the GoogleProvider one.");
  return found ?? '';
}

/** Takes the project and the zone out of a `name` that is a path. */
export function locateExisting<P extends Located & { readonly name: string }>(
  scope: Construct,
  props: P,
  problems: Problems,
): P & { readonly zone: string } {
  const path = known(props.name);
  const own = segmentAfter('zones', path) ?? segmentAfter('locations', path);
  checkPathProject(path, props.project, 'project', problems.at('name'));
  if (own && own !== (known(props.zone) ?? own))
    problems.at('zone').refuse('CONFLICTING_PROPS', props.zone, `The path says ${own}. Keep one of the two.`);
  return {
    ...props,
    name: props.name && baseName(props.name),
    project: segmentAfter('projects', path) ?? props.project,
    zone: own ?? zoneOf(scope, props, problems),
  };
}
