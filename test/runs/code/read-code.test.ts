import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { readCode } from '../../../src/runs/code/read-code';
import { Problems } from '../../../src/validation/problems';
import { folderWith } from '../../support/folder';

function read(code, props = {}, outdir = '/nowhere') {
  const problems = Problems.root('app/train');
  const result = readCode({ code, ...props } as any, outdir, problems);
  return {
    ...result!,
    found: [...problems.errors, ...problems.warnings]
      .map((each) => `${each.code} ${each.message}`)
      .join('\n'),
  };
}
const filesOf = (...given: Parameters<typeof read>) => Object.keys(unzipSync(read(...given).zip())).sort();
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

// Either value changing would restart users' jobs, or plan a change, at an upgrade.
test('the name and the bytes of an archive follow from its content alone, and are frozen', () => {
  const files = { 'train.py': 'print("é")\n'.repeat(99), 'lib/数据.py': '', 'run.sh': 'true' };
  const [first, second] = [
    folderWith(files),
    folderWith(Object.fromEntries(Object.entries(files).reverse())),
  ];
  utimesSync(join(second, 'train.py'), 5, 5);
  chmodSync(join(second, 'train.py'), 0o600);
  expect(read(second).zip()).toEqual(read(first).zip());
  expect([read(first).hash, createHash('sha256').update(read(first).zip()).digest('hex')])
    .toMatchInlineSnapshot(`
   [
     "a29182b5a809e02fa32afe99d3f885d8",
     "089046b4969fa8bf76e67a69fa49f433468198edc6b67545ba0d3c05b6793e94",
   ]
  `);
  chmodSync(join(second, 'run.sh'), 0o700);
  expect(read(second).hash).not.toBe(read(first).hash);
});

test('secrets and what tools write are left out, unless exclude takes them back', () => {
  const code = folderWith(
    empty(
      'a.py',
      '.git/config',
      '.env',
      'sub/.env.local',
      '.env.example',
      'terraform.app.tfstate',
      'out/stacks/x',
      'sub/__pycache__/a.pyc',
      'notes.md',
    ),
  );
  expect(filesOf(code, { exclude: ['*.md', '!.env.example'] }, join(code, 'out'))).toEqual([
    '.env.example',
    'a.py',
  ]);
});

test("it leaves out what git does, by the repository's .gitignore and nested ones", () => {
  const line = fc.constantFrom(
    '*.log',
    '!keep.log',
    'data/',
    '/data',
    '!data/',
    'src/data',
    'sub/',
    '**/b.py',
    '/a.py',
    '!*.py',
    'sub/*',
    'Data',
    '# a.py',
    '',
  );
  const text = fc.array(line, { maxLength: 3 }).map((lines) => lines.join('\n'));
  const names = ['a.py', 'b.py', 'x.log', 'keep.log'];
  const files = empty(
    ...['src', 'src/data', 'src/sub', 'src/sub/data'].flatMap((folder) =>
      names.map((name) => `${folder}/${name}`),
    ),
  );
  const root = folderWith(files);
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  fc.assert(
    fc.property(text, text, text, (...texts) => {
      ['.', 'src', 'src/sub'].forEach((folder, index) =>
        writeFileSync(join(root, folder, '.gitignore'), texts[index]),
      );
      const listed = execFileSync('git', ['ls-files', '--others', '--exclude-standard'], {
        cwd: join(root, 'src'),
        encoding: 'utf8',
      });
      expect(filesOf(join(root, 'src'))).toEqual(listed.trim().split('\n').sort());
    }),
    { numRuns: 150 },
  );
});

test('a .gitignore works with CRLF, a byte order mark and either form of an accent', () => {
  const code = folderWith({
    '.gitignore': '\uFEFF数据/\r\n# Kommentar\r\ncafé.txt  \r\n',
    ...empty('数据/x', 'cafe\u0301.txt', 'a.py'),
  });
  expect(filesOf(code)).toEqual(['.gitignore', 'a.py']);
});

test('and with carriage returns alone', () =>
  expect(filesOf(folderWith({ '.gitignore': '# logs\r*.log\r', 'x.log': '' }))).toEqual(['.gitignore']));

test('a folder that its repository ignores is still taken, and links are followed', () => {
  const root = folderWith({
    '.git/HEAD': '',
    '.gitignore': 'build/\n*.pem',
    'build/key.pem': '',
    'build/a.py': '',
    'library/b.py': '',
  });
  symlinkSync('../library', join(root, 'build/library'));
  expect(filesOf(join(root, 'build'))).toEqual(['a.py', 'library/b.py']);
});

test('a requirements file gives the same run however it was saved, even if git ignores it', () => {
  const clean = 'jax[tpu] # 加速\norbax-checkpoint\n';
  const windows = `\uFEFF${clean.replaceAll('\n', '\r\n')}`;
  const hashes = [clean, windows, Buffer.from(windows, 'utf16le')].map((content) => {
    const { hash, requirementsHash, requirements } = read(
      folderWith({ '.gitignore': '*.txt', 'requirements.txt': content }),
      { requirements: './requirements.txt' },
    );
    return [hash, requirementsHash, requirements];
  });
  expect(hashes).toEqual(Array(3).fill([...hashes[0].slice(0, 2), 'requirements.txt']));
  expect(filesOf(undefined, { requirements: 'examples/training-run/requirements.txt' })).toEqual([
    '.tpu-run/requirements.txt',
  ]);
});

const withLink = (target) => () => {
  const code = folderWith(empty('a.py'));
  symlinkSync(target, join(code, 'link'));
  return read(code);
};
const withRequirements =
  (text, props = {}) =>
  () =>
    read(folderWith({ 'r.txt': text }), { requirements: 'r.txt', ...props });

test.each<[string, () => { found: string }, RegExp]>([
  [
    'a missing folder',
    () => read('./nowhere'),
    /^UNREADABLE_FILE code is ".\/nowhere". There is no such folder/,
  ],
  ['a file', () => read('package.json'), /^UNREADABLE_FILE .*That is a file/],
  ['an empty folder', () => read(folderWith(empty('.env'))), /^UNREADABLE_FILE .*It is empty/],
  ['a broken link', withLink('gone'), /^UNREADABLE_FILE .*link.*name it in exclude/],
  ['a link in a circle', withLink('.'), /^UNREADABLE_FILE .*link is a link to a folder that holds it/],
  [
    'a .gitignore in UTF-16',
    () => read(folderWith({ '.gitignore': Buffer.from('\uFEFFdata', 'utf16le') })),
    /^UNREADABLE_FILE .*Save it as UTF-8/,
  ],
  [
    'missing requirements',
    () => read(folderWith(empty('a.py')), { requirements: 'nowhere.txt' }),
    /^UNREADABLE_FILE requirements .*no such file in \S+ or /,
  ],
  [
    'an include that is left behind',
    () => read(undefined, { requirements: join(folderWith({ 'r.txt': '-r base.txt' }), 'r.txt') }),
    /^FILE_NOT_ON_HOST .*"-r base.txt"/,
  ],
  [
    'too old a Python',
    withRequirements('jax>=0.7', { python: '3.10' }),
    /^CONFLICTING_PROPS python is "3.10"/,
  ],
  ['an old Python', withRequirements('jax[tpu]', { python: '3.10' }), /^OLD_PYTHON/],
])('%s is named', (_, action, pattern) => expect(action().found).toMatch(pattern));

test('code past the limit is refused unread, with its largest files', () => {
  const code = folderWith(empty('a.py', 'data/train.npy', 'model.bin'));
  truncateSync(join(code, 'data/train.npy'), 2 ** 33);
  truncateSync(join(code, 'model.bin'), 2 ** 21);
  expect(read(code).found).toMatch(
    /^LIMIT_EXCEEDED .*limit is 100.0 MiB. The largest files are data\/train.npy \(8192.0 MiB\), model.bin \(2.0 MiB\)/,
  );
});
