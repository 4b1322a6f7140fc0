/** The one label that the provider adds: `OWNER-REQUEST`, a hash of who made the TPU and one of what was asked for. */
import { createHash } from 'node:crypto';
import { OWNER_LABEL } from '../../core/formats/resource-paths';
import type { Values } from '../protocol/values';
import { canonical, pick } from '../resources/api-form';
import type { Job } from './job';

const hash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

const ownerOf = ({ session, values }: Job): string =>
  hash(JSON.stringify([session.stateIdentity, values.owner_key]));

function labelFor(job: Job): string {
  const { kind, values, place } = job;
  const script = values.replace_on_script_change ? values.metadata?.['startup-script'] : undefined;
  return `${ownerOf(job)}-${hash(canonical({ ...kind.body(pick(values, kind.fixed), place, 'v2'), script }))}`;
}

const labelOn = ({ kind }: Job, remote: Values): string | undefined =>
  kind.nodesIn(remote)[0]?.labels?.[OWNER_LABEL];

export function labelledRequest(job: Job): Values {
  const body = job.kind.body(job.values, job.place, job.version);
  const label = labelFor(job);
  for (const node of job.kind.nodesIn(body)) node.labels = { ...node.labels, [OWNER_LABEL]: label };
  return body;
}

/** Whether this resource of this state created it. */
export const isOwn = (job: Job, remote: Values): boolean =>
  labelOn(job, remote)?.startsWith(`${ownerOf(job)}-`) ?? false;

/** Whether it also is what the job asks for. */
export const isOwnRequest = (job: Job, remote: Values): boolean => labelOn(job, remote) === labelFor(job);

/** Whether it is the very TPU that state records, and no later one of the same name. */
export function isRecorded(job: Job, remote: Values): boolean {
  return job.values.create_time ? job.values.create_time === remote.createTime : isOwn(job, remote);
}
