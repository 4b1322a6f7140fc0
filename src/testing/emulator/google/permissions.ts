/**
 * What the caller may do, as `testIamPermissions` tells it. It may do everything, unless `PATH/iam/caller` has
 * `{ lacks: [...] }`. A service account inherits from its project, and may add `{ holds: [...] }`. No other call enforces this.
 */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { accountExists } from './iam';
import type { Service } from './routes';
import { check, last, Refusal } from './service';

/** `paths` are the resource and what it inherits from. */
function held(cloud: Cloud, paths: string[], asked: string[] = []): Json {
  check(asked.length > 0 && asked.length <= 100, 'Between 1 and 100 permissions must be given.');
  const callers = paths.map((path) => cloud.find(`${path}/iam/caller`) ?? {});
  const isIn = (list: string, permission: string): boolean =>
    callers.some((caller) => caller[list]?.includes(permission));
  const permissions = asked.filter((each) => isIn('holds', each) || !isIn('lacks', each));
  return permissions.length > 0 ? { permissions } : {};
}

/** Google does not reveal whether a project exists. */
export function visibleProject(cloud: Cloud, path: string): Json {
  try {
    return cloud.get(path);
  } catch {
    throw new Refusal(403, 'forbidden', `Project '${last(path)}' not found or permission denied.`);
  }
}

function onAccount(cloud: Cloud, email: string, asked: string[]): Json {
  if (!accountExists(cloud, email)) throw new Refusal(404, 'notFound', 'Unknown service account');
  const [project] = cloud
    .all('projects')
    .find(
      ([path, { projectNumber }]) =>
        email.includes(`@${last(path)}.`) || email.startsWith(`${projectNumber}-`),
    )!;
  return held(cloud, [`${project}/serviceAccounts/${email}`, project], asked);
}

function onBucket(cloud: Cloud, path: string, asked: string[]): Json {
  cloud.get(path);
  const wrong = asked.find((each) => !each.startsWith('storage.') || /buckets\.(create|list)$/.test(each));
  check(!wrong, `${wrong} is not a valid Google Cloud Storage permission.`);
  return { kind: 'storage#testIamPermissionsResponse', ...held(cloud, [path], asked) };
}

export const permissions: Service = {
  routes: [
    [
      'POST',
      /^resourcemanager\/v1\/(projects\/[^/]+):testIamPermissions$/,
      (cloud, { path, body }) => visibleProject(cloud, path) && held(cloud, [path], body.permissions),
    ],
    [
      'POST',
      /^iam\/v1\/projects\/[^/]+\/serviceAccounts\/([^/]+):testIamPermissions$/,
      (cloud, { path, body }) => onAccount(cloud, path, body.permissions),
    ],
    [
      'GET',
      /^storage\/v1\/(b\/[^/]+)\/iam\/testPermissions$/,
      (cloud, { path, query }) => onBucket(cloud, path, query.getAll('permissions')),
    ],
  ],
};
