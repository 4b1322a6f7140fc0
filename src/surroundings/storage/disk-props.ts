import { isKnown } from '../../terraform/tokens';
import { labels } from '../../validation/labels';
import { rfc1035Name } from '../../validation/names';
import type { Problems } from '../../validation/problems';
import { integer, objectOf, plainFlag } from '../../validation/readers';
import { supportFields, type SupportProps } from '../../validation/support-props';
import { linkTo, zone } from '../../validation/values';
import type { Site } from './mounting';

/** The props of `TpuDisk`. */
export interface TpuDiskProps extends SupportProps {
  /** The name or path of the snapshot to fill it from. That must be of a disk formatted whole as ext4. */
  readonly snapshot: string;
  /**
   * The size in GiB, at least the snapshot's. It grows in place, and its files take no more of it than they did.
   * @default - the snapshot's
   */
  readonly sizeGb?: number;
  /**
   * The MiB/s that all hosts share, which is billed whether or not they read.
   * @default - Google's 24 for each GiB, and at least 400
   */
  readonly throughputMibps?: number;
  /**
   * The zone, which must be the TPUs'.
   * @default - the provider's
   */
  readonly zone?: string;
  /**
   * The disk's name.
   * @default - the construct's id and a hash of its path
   */
  readonly name?: string;
  /**
   * Fails a destroy, and an edit that would replace it. To delete it, set this to false and deploy first.
   * @default true
   */
  readonly deletionProtection?: boolean;
  /**
   * Google Cloud labels.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Calls `TpuApis.enable` on the stack.
   * @default true
   */
  readonly enableApis?: boolean;
}

/** A Hyperdisk ML volume that exists already, and is `READ_ONLY_MANY`. */
export interface ExistingDiskProps {
  /** The disk's name, path or self link. */
  readonly name: string;
  /**
   * The disk's zone.
   * @default - that of the path, or else the provider's
   */
  readonly zone?: string;
  /**
   * The disk's project, which must be the TPUs'.
   * @default - that of the path, or else the provider's
   */
  readonly project?: string;
}

const THROUGHPUT = { least: 400, most: 2_097_152, leastPerGib: 0.12, mostPerGib: 1600, leastPerHost: 20 };
const HOSTS_AT_ANY_SPEED = 20;
/** The most hosts, by the most GiB. */
const HOSTS_BY_SIZE = [
  [512, 2500],
  [1536, 1000],
  [2048, 600],
  [4096, 300],
  [16_384, 128],
  [Infinity, 30],
];

export const diskProps = objectOf<TpuDiskProps>(
  {
    snapshot: linkTo('snapshots', 'projects/PROJECT/global/snapshots/NAME'),
    sizeGb: integer(4, 65_536),
    throughputMibps: integer(THROUGHPUT.least, THROUGHPUT.most),
    zone,
    name: rfc1035Name(63),
    deletionProtection: plainFlag,
    labels,
    enableApis: plainFlag,
    ...supportFields,
  },
  {
    required: { snapshot: "'llama-70b'" },
    misplacedProps: { type: 'It is always Hyperdisk ML. For a disk that a pod writes, use TpuClaim.' },
  },
);

export const existingDiskProps = objectOf<ExistingDiskProps>(
  { name: linkTo('disks', 'projects/PROJECT/zones/ZONE/disks/NAME'), zone, project: supportFields.project },
  { required: { name: "'llama-70b'" } },
);

export function checkThroughput({ sizeGb, throughputMibps }: TpuDiskProps, problems: Problems): void {
  if (!isKnown(sizeGb) || !isKnown(throughputMibps)) return;
  const least = Math.max(THROUGHPUT.least, Math.ceil(THROUGHPUT.leastPerGib * sizeGb));
  const most = Math.min(THROUGHPUT.most, THROUGHPUT.mostPerGib * sizeGb);
  if (throughputMibps < least || throughputMibps > most)
    problems
      .at('throughputMibps')
      .refuse('INVALID_VALUE', throughputMibps, `For ${sizeGb} GiB, pass ${least} to ${most}.`);
}

export function hostLimitOf({ sizeGb, throughputMibps }: Partial<TpuDiskProps>): Site['hostLimit'] {
  const [, bySize] = HOSTS_BY_SIZE.find(([size]) => !isKnown(sizeGb) || sizeGb <= size)!;
  const bySpeed = isKnown(throughputMibps)
    ? Math.max(HOSTS_AT_ANY_SPEED, Math.floor(throughputMibps / THROUGHPUT.leastPerHost))
    : Infinity;
  return bySpeed < bySize
    ? { most: bySpeed, advice: `Each needs ${THROUGHPUT.leastPerHost} MiB/s. Raise its throughputMibps.` }
    : { most: bySize, advice: `One of its size serves ${bySize}. Use a smaller disk, or a TpuFileSystem.` };
}
