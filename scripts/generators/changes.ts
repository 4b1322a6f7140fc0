import { EDIT_ROUTES } from '../edits';
import { type Edit, type EditTable, effectIn, EFFECTS } from '../edits/format';
import { code, page, table } from './markdown';

/** These have most of their props in common, so they are the columns of one table. */
const SIDE_BY_SIDE = ['TpuVm', 'QueuedResource', 'TpuFleet'];

const titleOf = ({ prop, when }: Edit): string => [code(prop), when].filter(Boolean).join(', ');

const MOST_IN_A_ROW = 4;

type Row = [title: string, ...effectsAndNote: (string | undefined)[]];

/** Neighbouring props share a row if they have the same effects, and neither a condition nor a note. */
function joined(rows: Row[]): Row[] {
  const isPlain = (row: Row): boolean => /^`[^`]+`$/.test(row[0]) && !row.at(-1);
  const effectsOf = (row: Row): string => row.slice(1, -1).join();
  const groups: Row[][] = [];
  for (const row of rows) {
    const last = groups.at(-1);
    const fits = last && last.length < MOST_IN_A_ROW && isPlain(last[0]) && isPlain(row);
    if (fits && effectsOf(last[0]) === effectsOf(row)) last.push(row);
    else groups.push([row]);
  }
  return groups.map((group) => [group.map(([title]) => title).join(', '), ...group[0].slice(1)]);
}

function section({ construct, introduction = '', columns, edits }: EditTable): string[] {
  const rows = edits.map((edit): Row => [
    titleOf(edit),
    ...columns.map((_, column) => effectIn(edit, column)),
    edit.note,
  ]);
  return [
    `## ${construct}`,
    introduction,
    table(['Edit', ...columns.map(({ title }) => title), 'Note'], joined(rows)),
  ];
}

/** Each table must have one column. */
function sideBySide(tables: EditTable[]): string[] {
  const titles = new Set(tables.flatMap(({ edits }) => edits.map(titleOf)));
  const rows = [...titles].map((title): Row => {
    const edits = tables.map((each) => each.edits.find((edit) => titleOf(edit) === title));
    const notes = new Set(edits.flatMap((edit) => edit?.note ?? []));
    return [title, ...edits.map((edit) => edit && effectIn(edit, 0)), [...notes].join(' ')];
  });
  const constructs = tables.map(({ construct }) => construct);
  return [
    `## ${constructs.join(', ')}`,
    "A fleet's effects are on each member. An empty cell is a prop that the construct lacks.",
    ...tables.map(({ introduction = '' }) => introduction),
    table(['Edit', ...constructs.map(code), 'Note'], joined(rows)),
  ];
}

export function changesPage(): string {
  const tables = EDIT_ROUTES.flatMap((route) => route.tables);
  return page(
    'What an edit does',
    'What the next deploy does when you change one prop. The tables are also [tests](what-has-been-run.md).',
    table(['Effect', 'Meaning'], Object.entries(EFFECTS)),
    ...sideBySide(SIDE_BY_SIDE.map((name) => tables.find(({ construct }) => construct === name)!)),
    ...tables.filter(({ construct }) => !SIDE_BY_SIDE.includes(construct)).flatMap(section),
  );
}
