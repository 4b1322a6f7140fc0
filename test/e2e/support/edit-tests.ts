import { type Copy, type EditRoute, type Effect, effectIn, valueFor } from '../../../scripts/edits/format';
import { type Cell, cellsOf, EditRun } from './edit-run';
import type { ControlPlane } from './kubernetes/control-plane';

function lastLeaf(value: unknown): string {
  if (typeof value === 'object' && value !== null) return lastLeaf(Object.values(value).at(-1));
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new Error('This edit has no text to look for at Google. Give it `appears` or `disappears`.');
}

function effectOf(actions: string[]): Effect {
  if (actions.some((action) => action.startsWith('replace'))) return 'replace';
  return actions.every((action) => action.startsWith('update')) ? 'in place' : 'add or remove';
}

function expectArrived({ edit }: Cell, copy: Copy, before: string, after: string) {
  expect(after).not.toBe(before);
  if (edit.appears === null) return;
  const text = valueFor(edit.disappears ?? edit.appears, copy) ?? lastLeaf(valueFor(edit.after, copy));
  const [lacks, has] = edit.disappears ? [after, before] : [before, after];
  expect(lacks.toLowerCase()).not.toContain(text.toLowerCase());
  expect(has.toLowerCase()).toContain(text.toLowerCase());
}

function judge(run: EditRun, cell: Cell) {
  const { table, edit, column, id } = cell;
  const [effect, copy] = [effectIn(edit, column), run.copies.get(id)!];
  const own = (lines: string[]) => lines.filter((line) => line.includes(id)).join('\n');
  const [before, after] = [own(run.held.before), own(run.held.after)];
  const actions = run.actions.get(id) ?? [];
  expect(before).not.toBe('');
  expect(run.leftOver.get(id)).toBeUndefined();
  expect(own(run.google.recreations) !== '').toBe(effect === 'recreates nodes');

  if (effect === 'refused' || effect === 'invalid') {
    expect(own(run.errors)).toContain(valueFor(edit.error, copy) ?? edit.prop);
  } else if (effect === 'nothing') {
    expect([effectOf(actions), after]).toEqual(['in place', before]);
  } else if (effect === 'restarts job') {
    expect(actions).toEqual(valueFor(edit.plan, copy) ?? ['replace Agent', 'update Default']);
    expect(/"runId":"\w+"/.exec(after)![0]).not.toBe(/"runId":"\w+"/.exec(before)![0]);
    expectArrived(cell, copy, before, after);
  } else {
    const usual =
      effect === 'replace' ? (table.columns[column].replaced ?? ['replace Default']) : ['update Default'];
    expect(actions).toEqual((valueFor(edit.plan, copy) ?? usual).toSorted());
    // A grant may come with an update.
    const withoutGrants = actions.filter((action) => action !== 'create WorkloadIdentity');
    expect(effectOf(withoutGrants)).toBe(effect === 'recreates nodes' ? 'in place' : effect);
    expectArrived(cell, copy, before, after);
  }
}

/** A test for each cell of the routes' tables. */
export function describeEdits(routes: EditRoute[], plane?: ControlPlane) {
  const runs = routes.map((route) => ({ name: route.name, route, run: new EditRun(route, plane) }));

  // The routes run together, since each spends much of its time in the provider's sleeps. A failure is reported by route.
  beforeAll(() => Promise.allSettled(runs.map(({ run }) => run.carryOut())));

  describe.each(runs)('$name', ({ route, run }) => {
    beforeAll(() => run.carryOut());

    test('a second deploy plans no change', () => expect(run.unprompted).toEqual(new Map()));

    test('no edit touches what the constructs share', () =>
      expect([run.actions.get('shared'), run.leftOver.get('shared')]).toEqual([undefined, undefined]));

    for (const cell of cellsOf(route)) {
      const { table, edit, column } = cell;
      const subject = [
        table.construct,
        table.columns.length > 1 && table.columns[column].title,
        edit.prop,
        edit.when,
      ];
      const title = `${subject.filter(Boolean).join(', ')}: ${effectIn(edit, column)}`;
      test(title, () => judge(run, cell));
    }
  });
}
