/** Service accounts, and the IAM policies of projects, subnetworks, buckets, secrets, repositories and jobs. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import type { Build, Route, Service } from './routes';
import { check, idIn, last, projectOf, Refusal } from './service';

/** Google creates each of these accounts, given by its domain, when its API is first enabled in a project. */
const AGENTS: Record<string, string> = {
  'gcp-sa-tpu.iam': 'tpu',
  'container-engine-robot.iam': 'container',
  cloudservices: 'compute',
  developer: 'compute',
};

export function accountExists(cloud: Cloud, email: string): boolean {
  const [, number, domain] = /^(?:service-)?(\d+)(?:-compute)?@(.+)\.gserviceaccount\.com$/.exec(email) ?? [];
  if (cloud.assumesExisting) {
    const project = /@([^.]+)\.iam\./.exec(email)?.[1];
    // Google's own accounts have addresses of other forms.
    return Boolean(number || !project || cloud.findOrAssume(`projects/${project}/serviceAccounts/${email}`));
  }
  if (!number) return cloud.all('serviceAccounts').some(([path]) => last(path) === email);
  const [project] = cloud.all('projects').find(([, { projectNumber }]) => projectNumber === number) ?? [];
  return cloud.find(`${project}/services/${AGENTS[domain]}.googleapis.com`) !== undefined;
}

/** `PROJECT.svc.id.goog[NAMESPACE/NAME]` is a member once a cluster of the project has Workload Identity. */
function identityPoolExists(cloud: Cloud, member: string): boolean {
  const pool = /^(.+)\[[-a-z0-9]+\/[-.a-z0-9]+\]$/.exec(member)?.[1];
  if (pool && cloud.assumesExisting) return true;
  return (
    !!pool && cloud.all('clusters').some(([, each]) => each.workloadIdentityConfig?.workloadPool === pool)
  );
}

/** In an account's path, `-` stands for the project that its email names. */
const withProject = (path: string): string =>
  path.replace(/^projects\/-(\/serviceAccounts\/.*@([^.]+).*)/, 'projects/$2$1');

const bindingsOf = (cloud: Cloud, path: string): Json[] => cloud.find(`${path}/iam/policy`)?.bindings ?? [];

/** A group acts as the project's cloudservices account, and GKE as its own agent too. */
export function checkSharedVpc(
  cloud: Cloud,
  project: string,
  subnetwork: string,
  route: 'compute' | 'gke',
): void {
  const host = projectOf(subnetwork);
  if (host === project || (cloud.assumesExisting && !cloud.resources.has(subnetwork))) return;
  const { projectNumber } = cloud.get(project);
  const robot = `service-${projectNumber}@container-engine-robot.iam.gserviceaccount.com`;
  const needs = [[`${projectNumber}@cloudservices.gserviceaccount.com`, 'compute.networkUser']];
  if (route === 'gke') needs.push([robot, 'compute.networkUser'], [robot, 'container.hostServiceAgentUser']);
  const bindings = [host, subnetwork].flatMap((path) => bindingsOf(cloud, path));
  for (const [email, needed] of needs) {
    if (
      !bindings.some(
        ({ role, members }) => role === `roles/${needed}` && members.includes(`serviceAccount:${email}`),
      )
    )
      throw new Refusal(403, 'forbidden', `${email} lacks roles/${needed} for '${subnetwork}'.`);
  }
}

function getPolicy(cloud: Cloud, path: string): Json {
  cloud.get(path);
  return { version: 3, etag: 'ACAB', bindings: bindingsOf(cloud, path) };
}

function setPolicy(cloud: Cloud, path: string, { bindings = [], version }: Json): Json {
  const present = getPolicy(cloud, path).bindings.flatMap(({ members }: Json) => members);
  for (const { members, condition } of bindings) {
    check(!condition || version === 3, 'A policy with conditions must have version 3.');
    check(
      !condition ||
        !path.startsWith('b/') ||
        cloud.get(path).iamConfiguration?.uniformBucketLevelAccess?.enabled,
      'To set IAM conditions in this bucket, enable uniform bucket-level access.',
    );
    for (const member of members.filter((each: string) => !present.includes(each))) {
      const [kind, email] = member.split(':');
      check(
        kind !== 'serviceAccount' || accountExists(cloud, email) || identityPoolExists(cloud, email),
        `Service account ${email} does not exist.`,
      );
    }
  }
  const key = `${path}/iam/policy`;
  cloud.existing.delete(key);
  if (bindings.length > 0) cloud.resources.set(key, { bindings });
  else cloud.resources.delete(key);
  return getPolicy(cloud, path);
}

const policyRoutes = ([getMethod, get]: [string, RegExp], [setMethod, set]: [string, RegExp]): Route[] => [
  [getMethod, get, (cloud, { path }) => getPolicy(cloud, withProject(path))],
  [setMethod, set, (cloud, { path, body }) => setPolicy(cloud, withProject(path), body.policy ?? body)],
];

const buildAccount: Build = (cloud, path, sent) => {
  cloud.get(projectOf(path));
  check(/^[a-z][-a-z0-9]{4,28}[a-z0-9]@/.test(last(path)), `The account id of ${last(path)} is invalid.`);
  return {
    ...sent,
    name: path,
    email: last(path),
    projectId: idIn('projects', path),
    uniqueId: cloud.nextId(),
  };
};

const ACCOUNT = /^iam\/v1\/(projects\/[^/]+\/serviceAccounts\/[^/:]+)$/;
const BUCKET_POLICY = /^storage\/v1\/(b\/[^/]+)\/iam$/;

export const iam: Service = {
  builds: { serviceAccounts: buildAccount },
  routes: [
    ...policyRoutes(
      ['GET|POST', /^\w+\/v[12]\/(.+)[:/]getIamPolicy$/],
      ['POST', /^\w+\/v[12]\/(.+)[:/]setIamPolicy$/],
    ),
    ...policyRoutes(['GET', BUCKET_POLICY], ['PUT', BUCKET_POLICY]),
    [
      'POST',
      /^iam\/v1\/(projects\/[^/]+\/serviceAccounts)$/,
      (cloud, { path: parent, body }) => {
        const path = `${parent}/${body.accountId}@${idIn('projects', parent)}.iam.gserviceaccount.com`;
        return cloud.add(path, () => buildAccount(cloud, path, body.serviceAccount));
      },
    ],
    ['GET', ACCOUNT, (cloud, { path }) => cloud.get(path)],
    ['PATCH', ACCOUNT, (cloud, { path, body }) => Object.assign(cloud.get(path), body.serviceAccount)],
    ['DELETE', ACCOUNT, (cloud, { path }) => cloud.remove(path)],
  ],
};
