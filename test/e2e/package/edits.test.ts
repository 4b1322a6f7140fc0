import { EDIT_ROUTES } from '../../../scripts/edits';
import { describeEdits } from '../support/edit-tests';

describeEdits(
  EDIT_ROUTES.filter(({ name, inCluster }) => !inCluster && name === (process.env.EDIT_ROUTE ?? name)),
);
