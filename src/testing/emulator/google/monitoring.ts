/** Cloud Monitoring: notification channels and alert policies of v3, and dashboards of v1. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { buildDashboard } from './monitoring-dashboards';
import type { Build, Request, Route, Service } from './routes';
import { check, collectionOf, projectOf, Refusal, withoutNulls } from './service';

const RECORD = { mutateTime: '2026-01-01T08:00:00.000000000Z', mutatedBy: 'deployer@example.com' };
const LABEL_NAME = /^[a-zA-Z_]\w*$/;

function seconds(field: string, duration = '0s'): number {
  check(/^\d+(\.\d{1,9})?s$/.test(duration), `Invalid value at '${field}': illegal duration '${duration}'.`);
  return parseFloat(duration);
}

function checkNames({ displayName = '', userLabels = {} }): void {
  check([...displayName].length <= 512, 'The display name is limited to 512 characters.');
  for (const [key, value] of Object.entries<string>(userLabels))
    check(
      /^[a-z][-\w]{0,62}$/.test(key) && /^[-a-z0-9_]{0,63}$/.test(value),
      `The user label ${key}=${value} is invalid.`,
    );
}

const buildChannel: Build = (_, path, sent) => {
  checkNames(sent);
  check(sent.type, 'Field notification_channel.type is required.');
  check(
    sent.type !== 'email' || /^[^@\s]+@[^@\s]+$/.test(sent.labels?.email_address ?? ''),
    "Field notification_channel.labels['email_address'] is missing or invalid.",
  );
  return { enabled: true, ...sent, name: path, creationRecord: RECORD, mutationRecords: [RECORD] };
};

function checkPromQl({ query, duration, evaluationInterval = '30s', labels = {} }: Json): void {
  check(query, 'The PromQL query must not be empty.');
  check(
    seconds('duration', duration) <= 86_400,
    'The retest window of a PromQL condition is at most 24 hours.',
  );
  const interval = seconds('evaluation_interval', evaluationInterval);
  check(interval > 0 && interval % 30 === 0, 'The evaluation interval must be a multiple of 30 seconds.');
  for (const name of Object.keys(labels)) check(LABEL_NAME.test(name), `The label name ${name} is invalid.`);
}

function checkLogMatch({ filter, labelExtractors = {} }: Json): void {
  check(filter && filter.length <= 20_000, 'A log filter must have from 1 to 20,000 characters.');
  for (const [name, extractor] of Object.entries<string>(labelExtractors)) {
    const [whole, pattern] =
      /^(?:EXTRACT\([^,()]+\)|REGEXP_EXTRACT\([^,()]+, *"(.*)"\))$/.exec(extractor) ?? [];
    check(LABEL_NAME.test(name) && whole, `The label extractor ${name}: ${extractor} is invalid.`);
    check(
      pattern === undefined || new RegExp(`${pattern}|`).exec('')!.length === 2,
      `The regular expression of ${name} must have exactly one group.`,
    );
  }
}

function checkCondition({ name: _, displayName, ...kinds }: Json, alone: boolean): void {
  const [kind, ...others] = Object.keys(kinds);
  check(displayName && kind && others.length === 0, 'A condition needs a display name and exactly one type.');
  const checkKind = { conditionPrometheusQueryLanguage: checkPromQl, conditionMatchedLog: checkLogMatch }[
    kind
  ];
  if (!checkKind) throw new Error(`It knows no ${kind}.`);
  check(alone, `Alert policies with a ${kind} can only have a single condition.`);
  checkKind(kinds[kind]);
}

function checkStrategy(
  { notificationRateLimit, autoClose, notificationPrompts = [] }: Json,
  onLogs: boolean,
): void {
  check(
    onLogs === (notificationRateLimit !== undefined),
    'Log-based alert policies, and only those, must specify a notification rate limit.',
  );
  check(
    !onLogs || seconds('period', notificationRateLimit.period) >= 300,
    'The notification rate limit must be at least 5 minutes.',
  );
  check(
    !onLogs || !notificationPrompts.includes('CLOSED'),
    'Log-based alert policies notify only on OPENED.',
  );
  const closes = seconds('auto_close', autoClose ?? '604800s');
  check(closes >= 1800 && closes <= 604_800, 'auto_close must be from 30 minutes to 7 days.');
}

const buildPolicy: Build = (cloud, path, sent) => {
  const { conditions = [], notificationChannels = [], documentation, alertStrategy = {} } = sent;
  checkNames(sent);
  check(sent.displayName && sent.combiner, 'An alert policy needs a display name and a combiner.');
  check(conditions.length >= 1 && conditions.length <= 6, 'A policy can have from one to six conditions.');
  for (const condition of conditions) checkCondition(condition, conditions.length === 1);
  checkStrategy(alertStrategy, 'conditionMatchedLog' in conditions[0]);
  check(notificationChannels.length <= 16, 'A policy can have at most 16 notification channels.');
  for (const channel of notificationChannels) {
    cloud.get(channel);
    check(projectOf(channel) === projectOf(path), `The channel ${channel} is of another project.`);
  }
  if (documentation?.content) {
    check(documentation.mimeType === 'text/markdown', 'The only MIME type is text/markdown.');
    check(
      [...documentation.content].length <= 8192 && Buffer.byteLength(documentation.content) <= 10_240,
      'The documentation is too long.',
    );
  }
  return {
    enabled: true,
    ...sent,
    name: path,
    conditions: conditions.map((condition: Json) => ({
      ...condition,
      name: condition.name || `${path}/conditions/${cloud.nextId()}`,
    })),
    creationRecord: RECORD,
    mutationRecord: RECORD,
    uses: notificationChannels,
  };
};

const BUILDS: Record<string, Build> = {
  notificationChannels: buildChannel,
  alertPolicies: buildPolicy,
  dashboards: buildDashboard,
};

/** These have no `id` beside their name, so they do not go through `cloud.add`. */
function store(cloud: Cloud, path: string, sent: Json): Json {
  cloud.get(projectOf(path));
  const resource = BUILDS[collectionOf(path)](cloud, path, withoutNulls(sent));
  cloud.resources.set(path, resource);
  return resource;
}

function create(cloud: Cloud, { path, body }: Request): Json {
  check(!body.etag, 'An etag must not be passed when a dashboard is created.');
  check(!body.conditions?.some(({ name }: Json) => name), 'A new condition must not have a name.');
  let name: string;
  do name = `${path}/${cloud.nextId()}`;
  while (cloud.find(name));
  return store(cloud, name, body);
}

/** Without a mask the body replaces the resource. With one, a field that it names and the body lacks is cleared. */
function patch(cloud: Cloud, { path, body, query }: Request): Json {
  const present = cloud.get(path);
  if (body.etag !== present.etag) throw new Refusal(409, 'aborted', `The etag of '${path}' does not match.`);
  const fields = (query.get('updateMask')?.split(',') ?? []).map((field) =>
    field.split('.')[0].replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  );
  const masked = Object.fromEntries(fields.map((field) => [field, body[field]]));
  return store(cloud, path, fields.length > 0 ? { ...present, ...masked } : body);
}

function remove(cloud: Cloud, { path, query }: Request): void {
  if (query.get('force') === 'true')
    for (const [, policy] of cloud.all('alertPolicies'))
      policy.uses = policy.notificationChannels = policy.uses.filter((channel: string) => channel !== path);
  cloud.remove(path);
}

function routesOf(version: string, collections: string): Route[] {
  const at = (rest: string): RegExp =>
    new RegExp(`^monitoring/${version}/(projects/[^/]+/(?:${collections})${rest})$`);
  return [
    ['POST', at(''), create],
    ['GET', at('/[^/]+'), (cloud, { path }) => cloud.get(path)],
    ['PATCH', at('/[^/]+'), patch],
    ['DELETE', at('/[^/]+'), remove],
  ];
}

export const monitoring: Service = {
  builds: BUILDS,
  routes: [...routesOf('v3', 'notificationChannels|alertPolicies'), ...routesOf('v1', 'dashboards')],
};
