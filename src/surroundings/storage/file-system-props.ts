import { type ITpuNetwork, network } from '../../app/interfaces';
import { isKnown } from '../../terraform/tokens';
import { labels } from '../../validation/labels';
import { rfc1035Name } from '../../validation/names';
import type { Problems } from '../../validation/problems';
import {
  choice,
  integer,
  knownAtSynth,
  objectOf,
  plainFlag,
  refine,
  refuseEach,
} from '../../validation/readers';
import { supportFields, type SupportProps } from '../../validation/support-props';
import { linkTo, location, zone } from '../../validation/values';

/** The service behind a `TpuFileSystem`. */
export enum FileSystemType {
  /** NFS, from 1 TiB. */
  FILESTORE = 'FILESTORE',
  /** Managed Lustre, a parallel file system, from 9,000 GiB. */
  LUSTRE = 'LUSTRE',
}

/** The service tier of a Filestore instance. */
export enum FilestoreTier {
  /** A speed that grows with the size. */
  ZONAL = 'ZONAL',
  /** Like `ZONAL`, in several zones of the region. */
  REGIONAL = 'REGIONAL',
  /** The cheapest and slowest. */
  BASIC_HDD = 'BASIC_HDD',
  /** A fixed speed, from 2,560 GiB. */
  BASIC_SSD = 'BASIC_SSD',
}

/** The props of `TpuFileSystem`. */
export interface TpuFileSystemProps extends SupportProps {
  /** The size in GiB, all of which is billed. It grows in place. */
  readonly sizeGb: number;
  /** The network of the TPUs that mount it. Every host on it can read and write the files. */
  readonly network: ITpuNetwork;
  /**
   * Filestore or Managed Lustre.
   * @default FileSystemType.FILESTORE
   */
  readonly type?: FileSystemType;
  /**
   * The service tier of Filestore.
   * @default FilestoreTier.ZONAL
   */
  readonly tier?: FilestoreTier;
  /**
   * Lustre's MB/s for each TiB: 125, 250, 500 or 1000. A faster one can be smaller.
   * @default 1000
   */
  readonly throughputPerTib?: number;
  /**
   * The zone, which should be the TPUs'.
   * @default - the provider's
   */
  readonly zone?: string;
  /**
   * The instance's name.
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

/** A file system that exists already. */
export interface ExistingFileSystemProps extends SupportProps {
  /** The instance's name, or its `projects/…/locations/…/instances/…` path. */
  readonly name: string;
  /**
   * Filestore or Managed Lustre.
   * @default FileSystemType.FILESTORE
   */
  readonly type?: FileSystemType;
  /**
   * The instance's zone, or for a regional one its region.
   * @default - that of the path, or else the provider's zone
   */
  readonly zone?: string;
  /**
   * The network that it is on.
   * @default - unknown, so a TPU on another network is not refused
   */
  readonly network?: ITpuNetwork;
}

const type = knownAtSynth(choice(Object.values(FileSystemType)));

/** The least GiB of each speed. */
const LUSTRE_SIZES: Readonly<Record<number, number>> = { 125: 72_000, 250: 36_000, 500: 18_000, 1000: 9000 };
export const DEFAULT_THROUGHPUT = 1000;

export const fileSystemProps = objectOf<TpuFileSystemProps>(
  {
    sizeGb: integer(1),
    network,
    type,
    tier: knownAtSynth(choice(Object.values(FilestoreTier))),
    throughputPerTib: refine(knownAtSynth(integer(1)), (speed, problems) =>
      speed in LUSTRE_SIZES ? speed : problems.refuse('INVALID_VALUE', speed, 'Pass 125, 250, 500 or 1000.'),
    ),
    zone,
    name: rfc1035Name(63 - '-locks'.length),
    deletionProtection: plainFlag,
    labels,
    enableApis: plainFlag,
    ...supportFields,
  },
  { required: { sizeGb: '1024', network: "new TpuNetwork(this, 'network')" } },
);

export const existingFileSystemProps = objectOf<ExistingFileSystemProps>(
  {
    name: linkTo('instances', 'projects/PROJECT/locations/ZONE/instances/NAME'),
    type,
    zone: location,
    network,
    ...supportFields,
  },
  { required: { name: "'datasets'" } },
);

export function checkFileSystem(props: TpuFileSystemProps, problems: Problems): void {
  const isLustre = props.type === FileSystemType.LUSTRE;
  if (problems.at('type').refused) return;
  if (isLustre) refuseEach(props, ['tier'], "It is Filestore's. For Lustre, set throughputPerTib.", problems);
  else refuseEach(props, ['throughputPerTib'], "It is Lustre's. Set type to LUSTRE, or use tier.", problems);
  if (isKnown(props.sizeGb)) (isLustre ? checkLustreSize : checkFilestoreSize)(props, problems.at('sizeGb'));
}

function checkLustreSize(
  { sizeGb, throughputPerTib = DEFAULT_THROUGHPUT }: TpuFileSystemProps,
  problems: Problems,
): void {
  const least = LUSTRE_SIZES[throughputPerTib];
  if (sizeGb < least)
    problems.warn(
      'UNLISTED_SIZE',
      sizeGb,
      `Google lists no Lustre of ${throughputPerTib} MB/s for each TiB under ${least} GiB. Pass that, or use Filestore.`,
    );
}

const LARGE_FILESTORE = { from: 10_240, step: 2560 };

function checkFilestoreSize(
  { sizeGb, tier = FilestoreTier.ZONAL }: TpuFileSystemProps,
  problems: Problems,
): void {
  const isBasic = tier.startsWith('BASIC');
  const [least, most] = isBasic ? [tier === FilestoreTier.BASIC_SSD ? 2560 : 1024, 65_434] : [100, 102_400];
  const { from, step } = LARGE_FILESTORE;
  if (sizeGb < least || sizeGb > most)
    problems.refuse(
      'INVALID_VALUE',
      sizeGb,
      `The tier ${tier} has ${least} to ${most} GiB. Pass a size between.`,
    );
  else if (!isBasic && sizeGb > from && sizeGb % step !== 0)
    problems.refuse(
      'INVALID_VALUE',
      sizeGb,
      `From ${from} GiB it grows in steps of ${step}. Pass ${Math.ceil(sizeGb / step) * step}.`,
    );
  else if (sizeGb < 1024)
    problems.warn(
      'UNLISTED_SIZE',
      sizeGb,
      'Google offers less than 1024 GiB only in some regions. Pass 1024.',
    );
}
