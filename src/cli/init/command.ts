import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { listedShapes, routesOf, zonesOf } from '../../catalog/shapes';
import { PIP_SOURCE_VARIABLE } from '../../contract/python-command';
import type { Route } from '../../contract/route';
import { keysOf } from '../../formats/objects';
import { slug } from '../../formats/slug';
import { nearest } from '../../formats/suggestions';
import { settingsOf } from '../../tpu-api/settings';
import { badValue, jsonOption, oneOf, projectOption, zoneOption } from '../flags';
import { examples } from '../run';
import { jsonText, printable } from '../terminal';
import { java } from './java';
import { jsonFile, type Language } from './language';
import { stepsToDeploy } from './next-steps';
import { manifestIn, packageSource } from './package-source';
import { python } from './python';
import { STARTERS, type Starter } from './starters';
import { readStateLocation, type StateLocation } from './state-location';
import { typescript } from './typescript';

/** Each key is also cdktf's name for the language. */
const LANGUAGES = { typescript, python, java } satisfies Record<string, Language>;
const IGNORED = ['cdktf.out/', 'cdktf.log', '*.tfstate', '*.tfstate.*'];

interface Flags {
  readonly template: keyof typeof STARTERS;
  readonly language: keyof typeof LANGUAGES;
  readonly state?: StateLocation;
  readonly project?: string;
  readonly zone: string;
  readonly from?: string;
  readonly json?: boolean;
}

export const initCommand = (packageRoot: string): Command =>
  new Command('init')
    .summary('start a project')
    .description('Writes a working project with a snapshot test. It overwrites nothing.')
    .argument('[folder]', 'where to write it; it is created if need be', '.')
    .addOption(
      new Option('--template <name>', 'what the stack has; see below')
        .argParser(oneOf('--template', keysOf(STARTERS)))
        .default('tpu'),
    )
    .addOption(
      new Option('--language <name>', `one of: ${keysOf(LANGUAGES).join(', ')}`)
        .argParser(oneOf('--language', keysOf(LANGUAGES)))
        .default(PIP_SOURCE_VARIABLE in process.env ? 'python' : 'typescript'),
    )
    .option(
      '--state <url>',
      "gs://BUCKET/FOLDER for Terraform's state (default: a local file)",
      readStateLocation,
    )
    .addOption(
      projectOption('the project that the code names (default: none, so GOOGLE_PROJECT at each deploy)'),
    )
    .addOption(zoneOption('the zone that the code names').default('us-east5-a'))
    .option(
      '--from <source>',
      "this package's tarball, wheel, clone or git URL (default: where this copy came from)",
    )
    .addOption(jsonOption('print the folder and its files as JSON'))
    .addHelpText(
      'after',
      [
        '\nTemplates:',
        ...Object.entries(STARTERS).map(([name, { summary }]) => `  ${name.padEnd(8)} ${summary}`),
      ].join('\n'),
    )
    .addHelpText(
      'after',
      examples(
        ['cdktf-google-tpu init research --project my-project', 'One TPU, in a new folder'],
        [
          'cdktf-google-tpu init --template run --state gs://my-state',
          'A job and its keeper, in this folder',
        ],
      ),
    )
    .action((folder: string, flags: Flags) => init(folder, flags, packageRoot));

/** The smallest TPU that the route offers there, of the newest generation if several are as small. */
function smallestIn(zone: string, route: Route): string {
  const offered = listedShapes().filter((shape) => shape.acceleratorType && routesOf(shape).includes(route));
  const [smallest] = offered
    .filter((shape) => zonesOf(shape).includes(zone))
    .reverse()
    .sort((a, b) => a.chips! - b.chips!);
  if (smallest) return smallest.acceleratorType!;
  throw badValue(
    '--zone',
    zone,
    `The catalogue lists no TPU there. The nearest with one is ${nearest(zone, offered.flatMap(zonesOf))}.`,
  );
}

function init(typed: string, flags: Flags, packageRoot: string): void {
  const { project, zone, state, json } = flags;
  const folder = resolve(typed);
  const name = slug(basename(folder), 40);
  const language: Language = LANGUAGES[flags.language];
  const starter: Starter = STARTERS[flags.template];
  const stack = {
    project,
    zone,
    acceleratorType: smallestIn(zone, starter.route),
    state: state && { bucket: state.bucket, prefix: state.prefix ?? name },
  };
  const settings = {
    name,
    folder,
    sketch: starter.sketch(stack),
    needsHelm: starter.route === 'gke',
    source: packageSource(flags.from, packageRoot),
    manifest: manifestIn(packageRoot),
  };
  const files = {
    ...language.files(settings),
    ...starter.files?.(packageRoot),
    'cdktf.json': jsonFile({
      language: flags.language,
      app: language.app,
      projectId: randomUUID(),
      sendCrashReports: false,
    }),
    '.gitignore': `${[...language.ignored, ...IGNORED].join('\n')}\n`,
  };
  writeNew(folder, files);

  const paths = Object.keys(files);
  if (json) return console.log(jsonText({ folder, files: paths }, 2));
  const next = [...language.setUp(settings), ...stepsToDeploy(flags.template, language, stack)];
  const width = Math.max(...next.map(([command]) => command.length));
  const steps = next.map(([command, does]) => `  ${command.padEnd(width)}   # ${does}`);
  const reminder =
    (project ?? settingsOf({}, process.env).project)
      ? []
      : ['', 'Before the deploy, name your project in the code or in GOOGLE_PROJECT.'];
  console.log(
    [`Wrote ${paths.join(', ')}.`, '', `Next, in ${printable(folder)}:`, ...steps, ...reminder].join('\n'),
  );
}

/** All of them, or none if one exists. */
function writeNew(folder: string, files: Record<string, string>): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Error(`${folder} is a file. Name a folder.`);
  const existing = Object.keys(files).filter((path) =>
    lstatSync(join(folder, path), { throwIfNoEntry: false }),
  );
  if (existing.length > 0) {
    const remedy = 'Name an empty or a new folder, as in `cdktf-google-tpu init research`.';
    throw new Error(`${folder} already has ${existing.join(', ')}, so nothing was written. ${remedy}`);
  }
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { flag: 'wx' });
  }
}
