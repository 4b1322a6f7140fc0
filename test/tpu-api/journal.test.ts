import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FileJournal, strikeOut } from '../../src/tpu-api/journal';
import { until } from '../e2e/support/project';

const note = (huntId, ...labels): any => ({ huntId, attempts: labels.map((label) => ({ label })) });
const newFolder = () => mkdtempSync(join(tmpdir(), 'journal-'));
const idsIn = async (folder) => (await new FileJournal(folder).leftBehind()).map(({ huntId }) => huntId);

test('a note counts as left behind only once its writer has gone, and not if the writer released it', async () => {
  const folder = newFolder();
  const writer = new FileJournal(folder);
  ['open', 'released'].forEach((huntId) => writer.write(note(huntId, 'a')));
  writer.release('released');
  expect(await idsIn(folder)).toEqual([]);
  writer.close();
  expect(await idsIn(folder)).toEqual(['open']);
});

test('beside a local state a released note goes by itself', async () => {
  const folder = newFolder();
  const journal = new FileJournal(folder, 1);
  journal.amend(note('released', 'a'));
  expect(await idsIn(folder)).toEqual(['released']);
  journal.release('released');
  await until(async () => (await idsIn(folder)).length === 0);
});

test('a note goes with its last attempt', async () => {
  const journal = new FileJournal(newFolder());
  const rest = strikeOut(journal, note('hunt', 'a', 'b'), ({ label }) => label === 'a')!;
  expect(await journal.leftBehind()).toMatchObject([{ attempts: [{ label: 'b' }] }]);
  strikeOut(journal, rest, () => true);
  expect(await journal.leftBehind()).toEqual([]);
});

test('a file that is cut short or of another version proves nothing, and a folder that cannot be written stops nothing', async () => {
  const folder = newFolder();
  new FileJournal(folder).amend(note('whole', 'a'));
  writeFileSync(join(folder, 'tpuapi-journal/short.json'), '{"version":1,"hu');
  writeFileSync(join(folder, 'tpuapi-journal/later.json'), '{"version":2,"huntId":"later"}');
  expect(await idsIn(folder)).toEqual(['whole']);
  const belowFile = join(folder, 'tpuapi-journal/short.json');
  new FileJournal(belowFile).amend(note('lost', 'a'));
  expect(await idsIn(belowFile)).toEqual([]);
});
