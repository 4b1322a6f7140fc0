/** The buckets that a workload uses where it has no account of its own. */
import type { Construct } from 'constructs';
import type { ITpuIdentity } from '../app/interfaces';
import { StackChecks } from '../app/stack-checks';
import { cpuDetailsOf } from '../gke/node-pool/cpu-pool';
import { warnOfMissingGrants } from '../surroundings/identity/missing-grants';
import type { TpuJobProps } from './job-props';
import { bucketMountsOf } from './mounts';
import { teamDetailsOf } from './queues/team';
import type { ResolvedWorkload } from './resolve-workload';

/** A team's account is granted by whoever owns it, since other jobs rely on the same grants. */
export function expectTeamGrants(job: Construct, { props }: ResolvedWorkload<TpuJobProps>): void {
  const { team, identity, serviceAccountName, pathways } = props;
  if (!team || identity || serviceAccountName !== undefined) return;
  const mounts = bucketMountsOf(props).map(({ mounting, readOnly = false }) => ({
    bucket: mounting.bucket,
    readOnly,
  }));
  bucketMountsOf(props).forEach((mount) => mount.mounting.prepare(mount));
  if (pathways) mounts.push({ bucket: pathways.bucket, readOnly: false });
  StackChecks.of(job).add((review) =>
    warnOfMissingGrants(
      review,
      teamDetailsOf(team).identity,
      { mounts, secrets: [] },
      review.problemsOf(job).at('team').at('identity'),
      'the job',
    ),
  );
}

/** Lets Pathways' servers write to their bucket. Returns the accounts that were granted it. */
export function grantScratch(
  job: Construct,
  { props, nodes, hostNetwork }: ResolvedWorkload<TpuJobProps>,
  own: ITpuIdentity | undefined,
): ITpuIdentity[] {
  const { runOn, bucket } = props.pathways!;
  if (!own && (props.team || props.serviceAccountName !== undefined)) return [];
  const accounts = hostNetwork ? [nodes.identity, cpuDetailsOf(runOn).identity] : [own];
  if (accounts.includes(undefined))
    StackChecks.of(job).add((review) =>
      review
        .problemsOf(job)
        .at('pathways')
        .at('bucket')
        .warn(
          'GRANT_MISSING',
          bucket,
          'Pathways writes to it as an account that the app does not know. Give the job an identity, or grant that account the bucket.',
        ),
    );
  const granted = accounts.filter((each) => each !== undefined);
  granted.forEach((each) => bucket.grantReadWrite(each));
  return granted;
}
