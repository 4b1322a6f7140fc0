import { EDIT_ROUTES } from '../../scripts/edits';
import { CONSTRUCTS, propsOf } from '../support/public-props';

const DEPLOY_NOTHING = ['TpuApiProvider', 'TpuBudget', 'TpuReservation'];
// A table's copies share one stack. A keeper's edits are in test/e2e/runs, and those of queues in test/e2e/shared-cluster.
const ONE_FOR_A_STACK = ['TpuKeeper', 'TpuQueues'];
/** The table of a subclass has only its own props. */
const BASE_CLASSES = { VllmService: 'TpuService' };
// Kubernetes takes these edits only of a claim that a pod has used, as in test/e2e/shared-cluster.
const ONLY_WITH_PODS = { TpuClaim: ['sizeGb', 'type'] };
const namesOf = (construct) => propsOf(`${construct}Props`).map(({ name }) => name);
const TABLES = EDIT_ROUTES.flatMap(({ tables }) => tables);

test.each(CONSTRUCTS.filter((name) => ![...DEPLOY_NOTHING, ...ONE_FOR_A_STACK].includes(name)))(
  '%s has an edit table with a row for every prop, and for nothing else',
  (name) => {
    const edits = TABLES.filter(({ construct }) => construct === name).flatMap((table) => table.edits);
    const elsewhere = name in BASE_CLASSES ? namesOf(BASE_CLASSES[name]) : (ONLY_WITH_PODS[name] ?? []);
    expect(new Set(edits.map(({ prop }) => prop.split('.')[0]))).toEqual(
      new Set(namesOf(name).filter((prop) => !elsewhere.includes(prop))),
    );
  },
);
