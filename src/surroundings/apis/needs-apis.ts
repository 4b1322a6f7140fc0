/** The Google APIs, such as `compute`, that a resource needs. */
import type { TerraformResource } from 'cdktf';
import { snakeCase } from '../../formats/snake-case';
import { google, googleBeta } from '../../terraform/bindings';
import { TreeState } from '../../terraform/tree-state';

const OF_RESOURCE = new TreeState<string[]>('furtherApis');

/** A generated class is named after its type. */
const OF_TYPE = new Map(
  Object.entries({ ...google, ...googleBeta }).map(([name, { apis }]) => [
    `google${snakeCase(name.replace(/^Google/, ''))}`,
    apis,
  ]),
);

/** A resource of the user's own may be of a type that the library never creates, and so has not declared. */
const OF_FAMILY: [resourceType: RegExp, apis: string[]][] = [
  [/^google_tpu_/, ['tpu', 'compute']],
  [/^google_compute_/, ['compute']],
  [/^google_container_/, ['container']],
  [/^google_project_iam_/, ['cloudresourcemanager']],
  [/^google_storage_/, ['storage']],
  [/^google_secret_manager_/, ['secretmanager']],
  [/^google_artifact_registry_/, ['artifactregistry']],
];

/** Declares APIs beside those of the resource's entry in `terraform/bindings.ts`, such as one that a setting needs. */
export function needsApis(resource: TerraformResource, ...apis: string[]): void {
  OF_RESOURCE.set(resource, [...(OF_RESOURCE.get(resource) ?? []), ...apis]);
}

export const apisDeclaredFor = (type: string): readonly string[] | undefined => OF_TYPE.get(type);

export function apisOf(resource: TerraformResource): string[] {
  const type = resource.terraformResourceType;
  const ofType = apisDeclaredFor(type) ?? OF_FAMILY.find(([family]) => family.test(type))?.[1] ?? [];
  return [...ofType, ...(OF_RESOURCE.get(resource) ?? [])];
}
