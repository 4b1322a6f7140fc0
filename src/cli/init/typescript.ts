import { pick } from '../../formats/objects';
import { FIRST_SNAPSHOT, jsonFile, type Language, type ProjectSettings } from './language';
import { npmDependency } from './package-source';
import {
  bodyOf,
  bracketed,
  entriesOf,
  type Fields,
  importsOf,
  indented,
  isStatic,
  type Value,
} from './sketch';

const PEERS = ['@cdktf/provider-google', 'cdktf', 'constructs'];
const HELM = '@cdktf/provider-helm';
const TOOLS = ['@types/jest', '@types/node', 'cdktf-cli', 'jest', 'ts-jest', 'tsx', 'typescript'];

function manifest({ name, needsHelm, source, manifest: library }: ProjectSettings): object {
  return {
    name,
    private: true,
    scripts: { test: 'tsc && jest' },
    dependencies: {
      ...pick(library.devDependencies, needsHelm ? [HELM, ...PEERS] : PEERS),
      [library.name]: npmDependency(source),
    },
    devDependencies: pick(library.devDependencies, TOOLS),
    jest: { preset: 'ts-jest', testPathIgnorePatterns: ['/node_modules/', '/cdktf.out/'] },
  };
}

// Without isolatedModules, ts-jest checks the types of the provider bindings at every run.
const COMPILER_OPTIONS = {
  target: 'es2022',
  module: 'node16',
  strict: true,
  isolatedModules: true,
  skipLibCheck: true,
  noEmit: true,
  types: ['node', 'jest'],
};

function object(fields: Fields): string {
  const entries = entriesOf(fields).map(([key, value]) => `${key}: ${expression(value)}`);
  return entries.length > 0 ? bracketed('{ ', entries, ' }', 2) : '{}';
}

function expression(value: Value): string {
  if (typeof value !== 'object') return typeof value === 'string' ? `'${value}'` : String(value);
  if (Array.isArray(value)) return bracketed('[', value.map(expression), ']', 2);
  const argumentsOf = (isInStack: boolean, values: readonly (Value | undefined)[], fields?: Fields): string =>
    [
      ...(isInStack ? ['this'] : []),
      ...values.flatMap((each) => (each === undefined ? [] : expression(each))),
      ...(entriesOf(fields).length > 0 ? [object(fields!)] : []),
    ].join(', ');
  switch (value.kind) {
    case 'struct':
      return object(value.fields);
    case 'reference':
      return value.attribute ? `${value.variable}.${value.attribute}` : value.variable;
    case 'creation':
      return `new ${value.type}(${argumentsOf(true, [value.id], value.fields)})`;
    case 'call':
      return `${value.target}.${value.method}(${argumentsOf(isStatic(value), value.args, value.options?.fields)})`;
  }
}

function main({ name, sketch }: ProjectSettings): string {
  const body = bodyOf(
    sketch,
    '//',
    ({ variable, value }) => `${variable ? `const ${variable} = ` : ''}${expression(value)};`,
  );
  const { cdktf, library } = importsOf(body);
  return `import { ${cdktf.join(', ')} } from 'cdktf';
import ${bracketed('{ ', library, ' }', 2)} from 'cdktf-google-tpu';
import type { Construct } from 'constructs';

export class TpuStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
${indented(body, 4)}
  }
}

if (require.main === module) {
  const app = new App();
  new TpuStack(app, '${name}');
  app.synth();
}
`;
}

const test = ({ name }: ProjectSettings): string => `import { Testing } from 'cdktf';
import { TpuTesting } from 'cdktf-google-tpu/testing';
import { TpuStack } from './main';

test('the stack synthesizes as it did, with no warning', () => {
  const { json, warnings } = TpuTesting.synth(new TpuStack(Testing.app(), '${name}'));
  expect(warnings).toEqual([]);
  expect(json).toMatchSnapshot();
});
`;

export const typescript: Language = {
  app: 'npx tsx main.ts',
  files: (settings) => ({
    'main.ts': main(settings),
    'main.test.ts': test(settings),
    'package.json': jsonFile(manifest(settings)),
    'tsconfig.json': jsonFile({ compilerOptions: COMPILER_OPTIONS, exclude: ['node_modules', 'cdktf.out'] }),
    // A link to a clone would load the clone's own cdktf beside the project's.
    ...(settings.source.kind === 'folder' && { '.npmrc': 'install-links=true\n' }),
  }),
  ignored: ['node_modules/'],
  setUp: () => [
    ['npm install', 'installs cdktf and the library'],
    ['npm test', FIRST_SNAPSHOT],
  ],
  cdktf: 'npx cdktf',
  command: 'npx cdktf-google-tpu',
};
