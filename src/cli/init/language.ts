import type { Manifest, PackageSource } from './package-source';
import type { Sketch } from './sketch';

/** What every language's project is made from. */
export interface ProjectSettings {
  /** Lower-case letters, digits and dashes. */
  readonly name: string;
  readonly folder: string;
  readonly sketch: Sketch;
  readonly needsHelm: boolean;
  readonly source: PackageSource;
  /** The library's own, which names the versions that it is tested with. */
  readonly manifest: Manifest;
}

export type Step = readonly [command: string, does: string];

/** One language's project. */
export interface Language {
  /** The command that cdktf runs to synthesize. */
  readonly app: string;
  /** By path, besides cdktf.json and .gitignore. */
  files(settings: ProjectSettings): Record<string, string>;
  /** For .gitignore, besides what Terraform and cdktf write. */
  readonly ignored: readonly string[];
  /** What the user runs to install the project and to test it. */
  setUp(settings: ProjectSettings): Step[];
  /** How the user starts the cdktf CLI there. */
  readonly cdktf: string;
  /** The same for the library's command. */
  readonly command: string;
}

export const jsonFile = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;

export const FIRST_SNAPSHOT = 'writes the first snapshot, which you commit';

/** Under Node 20, jsii prints twelve lines at every start, which would bury the app's own. */
export const QUIET_JSII = 'JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=20';

/** For a project without a package.json. npx would ask a registry at every start, which a rehearsal forbids. */
export const installCdktf = (flags = ''): Step => [
  `npm install --global ${flags}cdktf-cli@0.21`,
  'installs the cdktf CLI',
];
