import { EDIT_ROUTES } from '../../scripts/edits';
import { CONSTRUCTS, propsOf } from '../support/public-props';

const DEPLOY_NOTHING = ['TpuApiProvider', 'TpuBudget', 'TpuReservation'];
const TABLES = EDIT_ROUTES.flatMap(({ tables }) => tables);

test.each(CONSTRUCTS.filter((name) => !DEPLOY_NOTHING.includes(name)))(
  '%s has an edit table with a row for every prop, and for nothing else',
  (name) => {
    const edits = TABLES.filter(({ construct }) => construct === name).flatMap((table) => table.edits);
    expect(new Set(edits.map(({ prop }) => prop.split('.')[0]))).toEqual(
      new Set(propsOf(`${name}Props`).map((prop) => prop.name)),
    );
  },
);
