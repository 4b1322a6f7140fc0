/**
 * A TypeScript block that starts with an import is a whole program. Any other is the body of a stack's constructor,
 * with the names imported and with providers unless it declares one. A `ts throws` block's error is the next block.
 */
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as library from 'cdktf-google-tpu';
import { TpuTesting } from 'cdktf-google-tpu/testing';
import ts from 'typescript';
import { constructClasses, publicSurface } from '../../scripts/generators/public-surface';
import { ROOT } from '../../scripts/support/root';
import { folderWith } from '../support/folder';
import { PAGES, textOf } from '../support/pages';
import { newApp } from '../support/stack';

const INDEX = 'docs/README.md';

const inStack = (body) => `
  import { GoogleBetaProvider } from '@cdktf/provider-google-beta/lib/provider';
  import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
  import { GcsBackend, TerraformOutput, TerraformStack } from 'cdktf';
  import { ${Object.keys(library)} } from 'cdktf-google-tpu';
  export class Example extends TerraformStack {
    build() {
      ${/new \w+Provider\(|addGoogle\(/.test(body) ? '' : "new GoogleProvider(this, 'google', { project: 'my-project', zone: 'us-east5-a' }); new TpuApiProvider(this, 'provider');"}
      ${body}
    }
  }`;

const IN_PAGES = PAGES.flatMap((page) =>
  [
    ...textOf(page).matchAll(/^```(?:ts|typescript)( throws)?\n([^]*?)^```\n(?:\n```text\n([^]*?)\n```)?/gm),
  ].map(([, throws, body, next], index) => ({
    title: `${page} block ${index + 1}`,
    source: body.startsWith('import') ? body : inStack(body),
    throws,
    next,
  })),
);

const IN_COMMENTS = publicSurface().flatMap(({ name, example }) =>
  example
    ? { title: `the @example of ${name}`, source: inStack(example), throws: undefined, next: undefined }
    : [],
);
const BLOCKS = [...IN_PAGES, ...IN_COMMENTS];

// The blocks name a project's own files.
beforeAll(() => process.chdir(folderWith({ 'src/train.py': '', 'src/requirements.txt': 'jax[tpu]' })));
afterAll(() => process.chdir(ROOT));

test('every construct has an @example that makes one', () => {
  expect(
    constructClasses()
      .filter(({ name, example }) => !example?.includes(`new ${name}(`))
      .map(({ name }) => name),
  ).toEqual([]);
});

// An editor shows a doc comment without its neighbours.
test('no public doc comment starts with a word that leaves its subject unnamed', () => {
  const docs = publicSurface().flatMap(({ doc, members }) => [doc, ...members.map((each) => each.doc)]);
  expect(docs.filter((doc) => /^(What|The same|Those|These|Its?|The[iy]r?|Such as|For)\b/.test(doc))).toEqual(
    [],
  );
});

test('every block compiles under strict', () => {
  const files = new Map(
    BLOCKS.map(({ title, source }) => [join(ROOT, 'docs', `${title.replace(/\W/g, '-')}.ts`), source]),
  );
  const paths = {
    'cdktf-google-tpu': [join(ROOT, 'src/index.ts')],
    'cdktf-google-tpu/testing': [join(ROOT, 'src/testing/index.ts')],
  };
  const options = {
    strict: true,
    skipLibCheck: true,
    module: ts.ModuleKind.Node16,
    target: ts.ScriptTarget.ES2023,
    useDefineForClassFields: false,
    types: ['node', 'jest'],
    paths,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(path) ?? ts.sys.readFile(path);
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([...files.keys()], options, host));
  expect(files.size).toBeGreaterThan(20);
  expect(ts.formatDiagnostics(problems, host)).toBe('');
});

test.each(BLOCKS)('$title synthesizes without a warning', async ({ source, throws, next }) => {
  const outdir = (process.env.CDKTF_OUTDIR = mkdtempSync(join(tmpdir(), 'docs-')));
  const { outputText } = ts.transpileModule(source, {
    compilerOptions: { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 },
  });
  const exported: any = {};
  const tests: unknown[] = [];
  const printed: string[] = [];
  const program = new Function('require', 'exports', 'test', 'console', '__dirname', outputText);
  program(
    require,
    exported,
    (_, body) => tests.push(body()),
    { log: (...values) => printed.push(values.join(' ')) },
    join(ROOT, 'test/fixtures'),
  );
  await Promise.all(tests);

  if (exported.Example) {
    const stack = new exported.Example(newApp(), 'app');
    const synth = () => [stack.build(), TpuTesting.synth(stack).warnings][1];
    if (throws) expect(synth).toThrow(new Error(next.replace('TpuValidationError: ', '')));
    else expect([synth(), printed.join('\n')]).toEqual([[], next ?? '']);
  } else if (tests.length === 0) {
    expect(readFileSync(join(outdir, 'manifest.json'), 'utf8')).toMatch(
      /^(?![^]*@cdktf\/warn)[^]*cdk\.tf\.json/,
    );
  }
});

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)|<a (?:id|name)="([^"]+)"|\bid="([^"]+)"/gm)].flatMap(
    ([, heading, ...ids]) =>
      heading
        ? heading
            .replace(/<.*?>/g, '')
            .trim()
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replace(/ /g, '-')
        : ids,
  );

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const dead = [...textOf(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(dead.map(([link]) => link)).toEqual([]);
});

test('the index links to every page', () => {
  const linked = [...textOf(INDEX).matchAll(/\]\(([^)#]+)/g)].map(([, file]) => join('docs', file));
  expect(PAGES.filter((page) => !['README.md', INDEX, ...linked].includes(page))).toEqual([]);
});
