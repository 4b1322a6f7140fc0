import { CapacityType } from '../../src/contract/capacity-type';
import { nodePhase } from '../../src/tpu-api/status';

test('a STOPPED node has ended only if it is Spot, since any other can be started again', () => {
  const types = [CapacityType.SPOT, CapacityType.ON_DEMAND, CapacityType.RESERVED];
  expect(types.map((type) => nodePhase('STOPPED', type))).toEqual(['ended', 'running', 'running']);
});
