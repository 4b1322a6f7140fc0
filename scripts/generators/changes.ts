import { EDIT_ROUTES } from '../edits';
import { type EditTable, effectIn, EFFECTS } from '../edits/format';
import { code, page, table } from './markdown';

function section({ construct, introduction = '', columns, edits }: EditTable): string[] {
  const rows = edits.map((edit) => [
    [code(edit.prop), edit.when].filter(Boolean).join(', '),
    ...columns.map((_, column) => effectIn(edit, column)),
    edit.note,
  ]);
  return [
    `## ${construct}`,
    introduction,
    table(['Edit', ...columns.map(({ title }) => title), 'Note'], rows),
  ];
}

export function changesPage(): string {
  return page(
    'What an edit does',
    "What the next deploy does when you change one prop. The tables are also tests, which run Terraform and the real providers against stand-ins for Google's APIs and a real Kubernetes control plane. None has run against Google Cloud.",
    table(['Effect', 'Meaning'], Object.entries(EFFECTS)),
    ...EDIT_ROUTES.flatMap(({ tables }) => tables.flatMap(section)),
  );
}
