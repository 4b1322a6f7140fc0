import { addPool, newCluster } from '../../support/gke';
import { expectFindings, expectRefusal, newStack, only } from '../../support/stack';

function policyOf(props) {
  const stack = newStack();
  newCluster(props, stack);
  return only(stack, 'google_container_cluster').maintenance_policy;
}
const RUN = { startTime: '2098-01-01T01:00:00+01:00', endTime: '2098-03-01 00:00 UTC' };

test('a window recurs on its days, however they are spelt, and may pass midnight', () =>
  expect(
    policyOf({
      maintenanceWindow: { startTime: '22:00 utc', duration: '6 hours', days: ['sun', 'SA', 'Sunday'] },
    }).recurring_window,
  ).toEqual({
    start_time: '2024-01-01T22:00:00Z',
    end_time: '2024-01-02T04:00:00Z',
    recurrence: 'FREQ=WEEKLY;BYDAY=SA,SU',
  }));

test("an exclusion holds the nodes' upgrades back, and alone leaves every other hour open", () =>
  expect(policyOf({ maintenanceExclusions: [RUN] })).toEqual({
    recurring_window: {
      start_time: '2024-01-01T00:00:00Z',
      end_time: '2024-01-02T00:00:00Z',
      recurrence: 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA,SU',
    },
    maintenance_exclusion: [
      {
        exclusion_name: 'exclusion-1',
        start_time: '2098-01-01T00:00:00Z',
        end_time: '2098-03-01T00:00:00Z',
        exclusion_options: { scope: 'NO_MINOR_OR_NODE_UPGRADES' },
      },
    ],
  }));

test.each([
  [{ maintenanceWindow: { startTime: '3am' } }, /^INVALID_TIME maintenanceWindow.startTime/],
  [{ maintenanceWindow: { startTime: '3:00', duration: '2h' } }, /^INVALID_DURATION .*4h/],
  [{ maintenanceWindow: { startTime: '3:00', days: ['Satruday'] } }, /Did you mean Saturday/],
  [
    { maintenanceExclusions: [{ ...RUN, endTime: '2097-01-01T00:00:00Z' }] },
    /^INVALID_TIME .*after startTime/,
  ],
  [{ maintenanceExclusions: [RUN, { ...RUN, name: 'exclusion-1' }] }, /^DUPLICATE_NAME/],
  [{ maintenanceExclusions: Array(4).fill({ ...RUN, scope: 'no upgrades' }) }, /^INVALID_VALUE .*takes 3/],
  [
    { maintenanceExclusions: [{ startTime: '2020-01-01T00:00:00Z', endTime: '2020-02-01T00:00:00Z' }] },
    /^warning TIME_IN_THE_PAST/,
  ],
])('%j is reported', (props, pattern) => expectFindings((stack) => newCluster(props, stack), pattern));

test('a pool cannot opt out of upgrades, and is told what can hold them back', () =>
  expectRefusal(
    () => addPool(newCluster(), { autoUpgrade: false }),
    /^CONFLICTING_PROPS autoUpgrade .*maintenanceExclusions/,
  ));
