import { EDIT_ROUTES } from '../../../scripts/edits';
import { describeEdits } from '../support/edit-tests';
import { useControlPlane } from '../support/kubernetes/control-plane';
import { defineGkeKinds, withoutSchema } from '../support/kubernetes/gke-services';
import { leaderWorkerSetDefinition, readDefinition } from '../support/kubernetes/published-schemas';

const plane = useControlPlane();
beforeAll(() =>
  Promise.all([
    plane.define(readDefinition()),
    plane.define(withoutSchema(leaderWorkerSetDefinition())),
    defineGkeKinds(plane, withoutSchema),
  ]),
);

describeEdits(
  EDIT_ROUTES.filter(({ inCluster }) => inCluster),
  plane,
);
