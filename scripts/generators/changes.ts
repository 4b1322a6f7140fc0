import { EDIT_ROUTES } from '../edits';
import { type Edit, type EditTable, effectIn, EFFECTS } from '../edits/format';
import { code, page, table } from './markdown';

/** These have most of their props in common, so they are the columns of one table. */
const SIDE_BY_SIDE = ['TpuVm', 'QueuedResource', 'TpuFleet'];

const titleOf = ({ prop, when }: Edit): string => [code(prop), when].filter(Boolean).join(', ');

function section({ construct, introduction = '', columns, edits }: EditTable): string[] {
  const rows = edits.map((edit) => [
    titleOf(edit),
    ...columns.map((_, column) => effectIn(edit, column)),
    edit.note,
  ]);
  return [
    `## ${construct}`,
    introduction,
    table(['Edit', ...columns.map(({ title }) => title), 'Note'], rows),
  ];
}

/** Each table must have one column. */
function sideBySide(tables: EditTable[]): string[] {
  const titles = new Set(tables.flatMap(({ edits }) => edits.map(titleOf)));
  const rows = [...titles].map((title) => {
    const edits = tables.map((each) => each.edits.find((edit) => titleOf(edit) === title));
    const notes = new Set(edits.flatMap((edit) => edit?.note ?? []));
    return [title, ...edits.map((edit) => edit && effectIn(edit, 0)), [...notes].join(' ')];
  });
  const constructs = tables.map(({ construct }) => construct);
  return [
    `## ${constructs.join(', ')}`,
    "A fleet's effects are on each member. An empty cell is a prop that the construct lacks.",
    ...tables.map(({ introduction = '' }) => introduction),
    table(['Edit', ...constructs.map(code), 'Note'], rows),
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
