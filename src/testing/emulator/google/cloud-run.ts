/** Cloud Run's jobs and executions of v2, and Cloud Scheduler's jobs of v1. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { accountExists } from './iam';
import type { Build, Request, Service } from './routes';
import { check, idIn, last, projectOf, Refusal, withoutNulls } from './service';

const TIME = '2026-01-01T08:00:00.000000Z';
const GIB: Record<string, number> = { Mi: 1 / 1024, Gi: 1 };
const SCHEDULER_REGIONS =
  /^(us-(central1|east[14]|west[1-4])|europe-(west[1236]|central2)|asia-(east[12]|northeast[1-3]|south1|southeast[12]))$/;

function buildContainer({ resources = {}, ...container }: Json): Json {
  check(
    /^(([a-z0-9.-]+\.)?gcr\.io\/|[a-z0-9-]+-docker\.pkg\.dev\/|docker\.io\/|(?![^/]*\.[^/]*\/))[a-z0-9]/.test(
      container.image,
    ),
    'Expected an image path whose host is one of [region.]gcr.io, [region-]docker.pkg.dev or docker.io.',
  );
  for (const { name, value = '' } of container.env ?? []) {
    check(!/^(CLOUD_RUN_|X_GOOGLE_)/.test(name), `The following reserved env names were provided: ${name}.`);
    check(Buffer.byteLength(value) <= 32768, `The value of ${name} is longer than 32768 bytes.`);
  }
  const limits = { cpu: '1000m', memory: '512Mi', ...resources.limits };
  const [, amount, unit] = /^(\d+)(Mi|Gi)$/.exec(limits.memory) ?? [];
  check(/^([1248]|[1248]000m)$/.test(limits.cpu), 'Invalid value specified for cpu. A job needs at least 1.');
  check(
    Number(amount) * GIB[unit] >= 0.5 && Number(amount) * GIB[unit] <= 4 * parseInt(limits.cpu[0]),
    'Invalid value specified for memory. It must be from 512Mi to 4Gi for each CPU.',
  );
  return { ...container, resources: { limits } };
}

function buildRunJob(cloud: Cloud, path: string, sent: Json, generation = 1): Json {
  const { projectNumber } = cloud.get(projectOf(path));
  check(
    /^[a-z]([-a-z0-9]{0,47}[a-z0-9])?$/.test(last(path)),
    'The job id must be a DNS label of fewer than 50 characters.',
  );
  const { template, ...execution } = sent.template ?? {};
  check(
    template?.containers?.length > 0,
    'Violation in CreateJobRequest.job.template.template.containers: it is required.',
  );
  const { serviceAccount = `${projectNumber}-compute@developer.gserviceaccount.com`, timeout = '600s' } =
    template;
  if (!accountExists(cloud, serviceAccount))
    throw new Refusal(
      403,
      'forbidden',
      `Permission 'iam.serviceaccounts.actAs' denied on service account ${serviceAccount} (or it may not exist).`,
    );
  check(/^\d+s$/.test(timeout) && parseInt(timeout) <= 168 * 3600, 'The timeout must be at most 168 hours.');
  const task = {
    maxRetries: 3,
    executionEnvironment: 'EXECUTION_ENVIRONMENT_GEN2',
    ...template,
    serviceAccount,
    timeout,
    containers: template.containers.map(buildContainer),
  };
  return {
    launchStage: 'GA',
    ...sent,
    name: path,
    uid: `00000000-0000-4000-8000-${projectNumber}`,
    generation: String(generation),
    observedGeneration: String(generation),
    createTime: TIME,
    updateTime: TIME,
    etag: `"${generation}"`,
    terminalCondition: { type: 'Ready', state: 'CONDITION_SUCCEEDED', lastTransitionTime: TIME },
    template: { taskCount: 1, ...execution, template: task },
  };
}

const buildSchedule: Build = (cloud, path, { httpTarget, ...sent }) => {
  cloud.get(projectOf(path));
  const location = idIn('locations', path)!;
  check(
    SCHEDULER_REGIONS.test(location),
    `Location '${location}' is not a valid location. Use ListLocations to list valid locations.`,
  );
  const step = /^(?:\*\/(\d+)|\d+|\*)( \S+){4}$/.exec(sent.schedule ?? '');
  check(step && Number(step[1] ?? 1) < 60, 'The provided schedule or timezone are invalid.');
  check(/^https?:\/\//.test(httpTarget?.uri), 'The uri must begin with http:// or https://.');
  const { oauthToken } = httpTarget;
  check(
    !oauthToken || accountExists(cloud, oauthToken.serviceAccountEmail),
    'The service account does not exist.',
  );
  return {
    timeZone: 'Etc/UTC',
    attemptDeadline: '180s',
    ...sent,
    name: path,
    state: 'ENABLED',
    userUpdateTime: TIME,
    httpTarget: {
      httpMethod: 'POST',
      ...httpTarget,
      headers: { ...httpTarget.headers, 'User-Agent': 'Google-Cloud-Scheduler' },
      oauthToken: oauthToken && { scope: 'https://www.googleapis.com/auth/cloud-platform', ...oauthToken },
    },
  };
};

const done = (path: string, response: object): Json => ({
  name: path.replace(/jobs\/.*/, 'operations/done'),
  done: true,
  response,
});

/** The two APIs name their jobs alike, so a schedule is held under another collection. */
const asSchedule = (path: string): string => path.replace('/jobs/', '/schedules/');

/** An execution runs until a test gives it a `completionTime`. It is no resource that a destroy has to delete. */
function execute(cloud: Cloud, { path }: Request): Json {
  const { template } = cloud.get(path).template;
  const execution = { name: `${path}/executions/${last(path)}-${cloud.nextId()}`, job: last(path), template };
  cloud.existing.set(execution.name, execution);
  return { name: path.replace(/jobs\/.*/, 'operations/running'), metadata: execution };
}

function deleteRunJob(cloud: Cloud, { path }: Request): Json {
  const job = cloud.get(path);
  cloud.remove(path);
  for (const [name] of cloud.all('executions')) if (name.startsWith(`${path}/`)) cloud.existing.delete(name);
  return done(path, job);
}

const at = (api: string, rest: string, verb = ''): RegExp =>
  new RegExp(`^${api}/(projects/[^/]+/locations/[^/]+/jobs${rest})${verb}$`);
const [RUN_JOB, SCHEDULE] = ['run/v2', 'cloudscheduler/v1'].map((api) => at(api, '/[^/:]+'));

export const cloudRun: Service = {
  routes: [
    [
      'POST',
      at('run/v2', ''),
      (cloud, { path: parent, body, query }) => {
        const path = `${parent}/${query.get('jobId')}`;
        return done(
          path,
          cloud.add(path, () => buildRunJob(cloud, path, withoutNulls(body))),
        );
      },
    ],
    ['GET', at('run/v2', '/[^/:]+(?:/executions/[^/]+)?'), (cloud, { path }) => cloud.get(path)],
    [
      'PATCH',
      RUN_JOB,
      (cloud, { path, body }) => {
        const job = buildRunJob(cloud, path, withoutNulls(body), Number(cloud.get(path).generation) + 1);
        cloud.resources.set(path, job);
        return done(path, job);
      },
    ],
    ['DELETE', RUN_JOB, deleteRunJob],
    ['POST', at('run/v2', '/[^/:]+', ':run'), execute],
    [
      'POST',
      at('cloudscheduler/v1', ''),
      (cloud, { body }) =>
        cloud.add(asSchedule(body.name), () => buildSchedule(cloud, body.name, withoutNulls(body))),
    ],
    ['GET', SCHEDULE, (cloud, { path }) => cloud.get(asSchedule(path))],
    [
      'PATCH',
      SCHEDULE,
      (cloud, { path, body }) =>
        Object.assign(cloud.get(asSchedule(path)), buildSchedule(cloud, path, withoutNulls(body))),
    ],
    ['POST', at('cloudscheduler/v1', '/[^/:]+', ':resume'), (cloud, { path }) => cloud.get(asSchedule(path))],
    ['DELETE', SCHEDULE, (cloud, { path }) => cloud.remove(asSchedule(path))],
  ],
};
