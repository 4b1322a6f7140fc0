/** What all resources of Compute Engine have alike. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import type { Build, Route, Service } from './routes';
import { check, idIn, last, projectOf, regionOf } from './service';

export const link = (path: string): string => `https://www.googleapis.com/compute/v1/${path}`;

/** The path that a link or a partial path means in a request about `context`. */
export function pathOf(reference: string, context: string): string {
  const path = reference.replace(/^https?:.*?\/(?=projects\/)|\?.*/g, '');
  return path.startsWith('projects/') ? path : `${projectOf(context)}/${path}`;
}

export function operationOn(cloud: Cloud, path: string, needsCapacity = false): Json {
  return { ...cloud.startOperation(needsCapacity), targetLink: link(path), targetId: cloud.find(path)?.id };
}

/** A build that also adds the fields that every resource gets. */
export const computeResource =
  (build: Build): Build =>
  (cloud, path, sent) => {
    const name = last(path);
    check(/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name), `Invalid value for field 'name': '${name}'.`);
    cloud.get(projectOf(path));
    const scope = link(path.split('/').slice(0, 4).join('/'));
    return {
      ...build(cloud, path, sent),
      ...(idIn('zones', path) && { zone: scope }),
      ...(idIn('regions', path) && { region: scope }),
      name,
      selfLink: link(path),
      creationTimestamp: '2026-01-01T00:00:00.000-08:00',
    };
  };

const at = (collection: string, rest: string): RegExp =>
  new RegExp(`^compute/v1/(projects/[^/]+/(?:global|(?:zones|regions)/[^/]+)/${collection}${rest}$`);

/** A call on one resource, such as `POST …/instances/NAME/setTags`, which answers with an operation. */
export const action = (
  method: string,
  collection: string,
  verb: string,
  change: (
    resource: Json,
    body: Json,
    call: { cloud: Cloud; path: string; query: URLSearchParams },
  ) => unknown,
): Route => [
  method,
  at(collection, `/[^/]+)${verb && `/${verb}`}`),
  (cloud, { path, body, query }) => {
    change(cloud.get(path), body, { cloud, path, query });
    return operationOn(cloud, path);
  },
];

export const read = (collection: string, answer: (cloud: Cloud, path: string) => unknown): Route => [
  'GET',
  at(collection, '/[^/]+)'),
  (cloud, { path }) => answer(cloud, path),
];

/** Insert, get and delete for each collection. The given routes come first, so they can replace these. */
export function computeService(builds: Record<string, Build>, routes: Route[]): Service {
  const standard = Object.entries(builds).flatMap(([collection, build]): Route[] => [
    [
      'POST',
      at(collection, ')'),
      (cloud, { path: parent, body }) => {
        const path = `${parent}/${body.name}`;
        cloud.add(path, () => build(cloud, path, body));
        return operationOn(cloud, path, collection === 'instances');
      },
    ],
    read(collection, (cloud, path) => cloud.get(path)),
    action('DELETE', collection, '', (_, __, { cloud, path }) => cloud.remove(path)),
  ]);
  return { builds, routes: [...routes, ...standard] };
}

export const computeBasics: Service = {
  routes: [
    ['GET', /^compute\/v1\/.*\/operations\/([^/]+)$/, (cloud, { path }) => cloud.operation(path)],
    [
      'GET',
      /^compute\/v1\/(projects\/[^/]+\/zones\/[^/]+(?:\/diskTypes\/[^/]+)?)$/,
      (_, { path }) => ({
        name: last(path),
        selfLink: link(path),
        region: link(`${projectOf(path)}/regions/${regionOf(idIn('zones', path)!)}`),
      }),
    ],
  ],
};
