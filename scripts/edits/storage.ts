import { FilestoreTier, FileSystemType, TpuDisk, TpuFileSystem, TpuNetwork } from '../../src';
import { EXISTING, PROTECTED, rename, setUpGoogle, WIRING } from './common';
import { byColumn, type Copy, type Edit, type EditRoute, type EditTable, shared } from './format';

const INTRODUCTION =
  'With `deletionProtection: false`, an edit that is refused here replaces it, and its files are lost.';

const ALIKE: Edit[] = [
  ...[
    { prop: 'zone', after: 'us-east5-b' },
    { prop: 'project', after: 'other-project' },
  ].map((edit): Edit => ({ ...edit, ...PROTECTED })),
  { prop: 'labels', after: { team: 'speech' }, effect: 'in place' },
  {
    prop: 'enableApis',
    before: false,
    after: true,
    effect: 'nothing',
    note: 'Unless an API is off: then it is enabled.',
  },
  ...WIRING,
];

const fileSystem: EditTable = {
  construct: 'TpuFileSystem',
  introduction: INTRODUCTION,
  create: ({ stack, id }, props) => new TpuFileSystem(stack, id, props),
  columns: [
    { title: 'Filestore', props: ({ shared }: Copy) => ({ network: shared.peered, sizeGb: 2560 }) },
    {
      title: 'Lustre',
      props: ({ shared }: Copy) => ({ network: shared.peered, sizeGb: 18_000, type: FileSystemType.LUSTRE }),
    },
  ],
  edits: [
    {
      prop: 'sizeGb',
      when: 'larger',
      after: byColumn(5120, 27_000),
      effect: 'in place',
      note: 'A zonal or regional Filestore cannot cross 10 TiB. Only those two can shrink.',
    },
    {
      prop: 'tier',
      after: FilestoreTier.BASIC_SSD,
      effect: ['refused', 'invalid'],
      error: byColumn('prevent_destroy', 'tier'),
    },
    {
      prop: 'throughputPerTib',
      after: 500,
      effect: ['invalid', 'refused'],
      error: byColumn('throughputPerTib', 'prevent_destroy'),
    },
    { prop: 'network', after: shared('network'), ...PROTECTED },
    {
      ...rename,
      ...PROTECTED,
      error: byColumn('cannot be renamed', 'prevent_destroy'),
      note: 'Filestore refuses it even without protection.',
    },
    {
      prop: 'type',
      given: { sizeGb: 9216 },
      after: byColumn(FileSystemType.LUSTRE, FileSystemType.FILESTORE),
      ...PROTECTED,
    },
    {
      prop: 'deletionProtection',
      after: false,
      disappears: '"deletionProtectionEnabled":true',
      effect: ['in place', 'nothing'],
    },
    ...ALIKE,
  ],
};

const disk: EditTable = {
  construct: 'TpuDisk',
  introduction: INTRODUCTION,
  create: ({ stack, id }, props) => new TpuDisk(stack, id, props),
  columns: [{ title: 'Effect', props: { snapshot: 'llama', sizeGb: 300 } }],
  edits: [
    { prop: 'sizeGb', when: 'larger', after: 500, appears: '"sizeGb":"500"', effect: 'in place' },
    { prop: 'sizeGb', when: 'smaller', after: 200, ...PROTECTED },
    { prop: 'throughputMibps', after: 2400, appears: '"2400"', effect: 'in place' },
    {
      prop: 'snapshot',
      after: 'qwen',
      ...PROTECTED,
      note: 'For new weights, add a second disk and mount that.',
    },
    { ...rename, ...PROTECTED },
    { prop: 'deletionProtection', after: false, effect: 'nothing' },
    ...ALIKE,
  ],
};

export const storage: EditRoute = {
  name: 'Storage',
  existing: {
    ...EXISTING,
    ...Object.fromEntries(
      ['llama', 'qwen'].map((name) => [
        `projects/my-project/global/snapshots/${name}`,
        { diskSizeGb: '200' },
      ]),
    ),
  },
  setUp: (stack, { google }) => ({
    ...setUpGoogle(stack, '7.33.0', google),
    peered: TpuNetwork.fromExisting(stack, 'peered', { createServicePeering: true }),
  }),
  tables: [fileSystem, disk],
};
