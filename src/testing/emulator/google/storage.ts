import type { Json } from '../http';
import type { Build, Service } from './routes';
import { check, last } from './service';

const buildBucket: Build = (cloud, path, { project = 'my-project', location = 'US', ...sent }) => {
  const name = last(path);
  check(
    /^(?!goog)[a-z0-9][-a-z0-9_.]{1,61}[a-z0-9]$/.test(name) && !name.includes('google'),
    `Invalid bucket name: '${name}'`,
  );
  check(
    !sent.hierarchicalNamespace?.enabled || sent.iamConfiguration?.uniformBucketLevelAccess?.enabled,
    'A hierarchical namespace needs uniform bucket-level access.',
  );
  return {
    storageClass: 'STANDARD',
    softDeletePolicy: { retentionDurationSeconds: '604800', effectiveTime: '2026-01-01T08:00:00.000Z' },
    ...sent,
    id: name,
    name,
    location: location.toUpperCase(),
    projectNumber: cloud.get(`projects/${project}`).projectNumber,
    selfLink: `https://www.googleapis.com/storage/v1/${path}`,
  };
};

// In a patch, a label that is null is removed and one that is not named stays.
function patch(bucket: Json, { labels, ...fields }: Json): Json {
  const merged = Object.entries({ ...bucket.labels, ...labels }).filter(([, value]) => value !== null);
  return Object.assign(bucket, fields, { labels: Object.fromEntries(merged) });
}

const BUCKET = /^storage\/v1\/(b\/[^/]+)$/;

export const storage: Service = {
  builds: { b: buildBucket },
  routes: [
    [
      'POST',
      /^storage\/v1\/(b)$/,
      (cloud, { body, query }) => {
        const path = `b/${body.name}`;
        return cloud.add(path, () => buildBucket(cloud, path, { ...body, project: query.get('project') }));
      },
    ],
    ['GET', BUCKET, (cloud, { path }) => cloud.get(path)],
    ['PATCH', BUCKET, (cloud, { path, body }) => patch(cloud.get(path), body)],
    ['DELETE', BUCKET, (cloud, { path }) => cloud.remove(path)],
    ['GET', /^storage\/v1\/(b\/[^/]+)\/(?:o|anywhereCaches\/?)$/, (cloud, { path }) => cloud.get(path) && {}],
  ],
};
