/** What went wrong for people who provision TPUs, as far as synth can prevent it. */
import { TpuFleet, TpuReservation } from 'cdktf-google-tpu';
import { addRequest, bareStack, newStack, warnings } from '../support/stack';

// Reported in marin 8856.
test('a reservation is summed over the whole app', () => {
  const stack = newStack({ zone: 'us-central2-b' });
  const { reservationName } = new TpuReservation(stack, 'reservation', { name: 'shared', chips: 1024 });
  addRequest(stack, { reservationName }, { acceleratorType: 'v4-2048' });
  new TpuFleet(newStack({ zone: 'us-central2-b' }, bareStack('other', stack.node.root as never)), 'fleet', {
    acceleratorType: 'v4-128',
    size: 1,
    schedulingConfig: { reservationName },
  });
  expect(warnings(stack)).toMatchObject([
    { message: expect.stringContaining('1088 chips are requested from a 1024-chip reservation') },
  ]);
});
