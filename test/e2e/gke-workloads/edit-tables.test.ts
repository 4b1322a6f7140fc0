import { EDIT_ROUTES } from '../../../scripts/edits';
import { describeEdits } from '../support/edit-tests';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { readDefinition } from '../support/kubernetes/published-schemas';

const plane = useControlPlane();
beforeAll(() => plane.define(readDefinition()));

describeEdits(
  EDIT_ROUTES.filter(({ inCluster }) => inCluster),
  plane,
);
