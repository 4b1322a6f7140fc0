/** The library's own limits, each far above anything real. The text is the limit's entry in docs/codes.md. */
export const LIMITS = {
  name: { most: 255, what: "Characters in a TPU's name or node id" },
  value: { most: 4096, what: 'Characters in any other name, path or keyword' },
  text: {
    most: 1_048_576,
    what: 'Characters in a script, a metadata value or credentials, or in all steps together',
  },
  items: { most: 1024, what: 'Items in a list, or keys in a map' },
  disks: { most: 128, what: 'Data disks of a TPU' },
  interfaces: { most: 16, what: 'Network interfaces of a host' },
  copies: { most: 100_000, what: "A `count`, a fleet's `size` or `maxSlices`" },
  diskGb: { most: 65_536, what: 'GB in a disk' },
  number: { most: 1_000_000_000, what: 'Any other number' },
  depth: { most: 8, what: 'Levels of nesting in `connection` or a provisioner' },
  codeBytes: { most: 104_857_600, what: "Bytes in a run's code, before compression" },
  codeFiles: { most: 20_000, what: "Files in a run's code" },
  runHosts: { most: 256, what: 'Hosts of a run' },
  problems: {
    most: 200,
    what: 'Problems collected for one construct, of which the message shows what fits in 4 kB',
  },
} as const;
