import type { Json } from '../http';
import { allowances } from './allowances';
import { Cloud } from './cloud';
import { cloudRun } from './cloud-run';
import { computeBasics } from './compute';
import { disks, PUBLIC_IMAGES } from './compute-disks';
import { groups } from './compute-groups';
import { instances } from './compute-instances';
import { lists } from './compute-lists';
import { networks } from './compute-networks';
import { fileSystems } from './file-systems';
import { clusters } from './gke-clusters';
import { pools } from './gke-pools';
import { iam } from './iam';
import { monitoring } from './monitoring';
import { permissions } from './permissions';
import { projects } from './projects';
import type { Build, Request } from './routes';
import { collectionOf, Refusal } from './service';
import { storage } from './storage';

const SERVICES = [
  allowances,
  permissions,
  iam,
  projects,
  storage,
  clusters,
  pools,
  computeBasics,
  disks,
  networks,
  instances,
  groups,
  monitoring,
  cloudRun,
  fileSystems,
];
const ROUTES = [lists, ...SERVICES].flatMap(({ routes }) => routes);
const BUILDS: Record<string, Build> = Object.assign({}, ...SERVICES.map(({ builds }) => builds));

/**
 * The Google APIs that the real google provider calls for this library's constructs, without the socket. It follows
 * Google's documentation and recorded answers.
 */
export class GoogleApis extends Cloud {
  /** Projects are numbered in their order, so those of `existing` come first. */
  constructor(existing: Record<string, object> = {}) {
    super();
    this.alreadyHas({ ...existing, ...PUBLIC_IMAGES });
  }

  /** Adds what exists beforehand, by path. The fields are those of a create request. */
  alreadyHas(resources: Record<string, object>): this {
    for (const [path, fields] of Object.entries(resources)) {
      const build = BUILDS[collectionOf(path)];
      this.existing.set(path, build ? build(this, path, structuredClone(fields)) : structuredClone(fields));
    }
    return this;
  }

  /** The path starts with the API and its version, as in `compute/v1/projects/…`. */
  answer(method: string, { path, body, query }: Request): { status: number; body: Json } {
    try {
      for (const [methods, pattern, answer] of ROUTES) {
        const match = methods.split('|').includes(method) && pattern.exec(path);
        if (!match) continue;
        const answered = answer(this, { path: match[1], body: structuredClone(body), query }) ?? {};
        return { status: 200, body: this.shown(answered) };
      }
      throw new Error("It knows the calls that this library's constructs make.");
    } catch (error) {
      return refusalOf(error as Error, method, path);
    }
  }

  /** A copy without what only the emulator keeps. */
  shown(held: unknown): Json {
    return JSON.parse(JSON.stringify(held, (key, value) => (key === 'uses' ? undefined : value)));
  }
}

/** Provider 6 repeats the version after an endpoint that is not https. */
export const apiPathOf = (pathname: string): string =>
  decodeURIComponent(pathname.slice(1)).replace('/v1/v1/', '/v1/');

export function refusalOf(error: Error, method: string, path: string): { status: number; body: Json } {
  // The provider retries a 500, which would hide a gap of the emulator behind a long wait.
  const { code, reason, message } =
    error instanceof Refusal
      ? error
      : new Refusal(501, 'notImplemented', `The emulator cannot serve ${method} /${path}. ${error.message}`);
  const status = code === 404 && path.startsWith('run/') ? 'NOT_FOUND' : undefined;
  const errors = [{ domain: 'global', reason, message }];
  return { status: code, body: { error: { code, message, status, errors } } };
}
