import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TpuBucket, TpuProviders } from 'cdktf-google-tpu';
import { bareStack, expectRefusal, json } from '../support/stack';

test('the stack is the one that a GoogleProvider gives, from values as people type them', () => {
  const [ours, byHand] = [bareStack(), bareStack()];
  TpuProviders.addGoogle(ours, { project: 'my-project', zone: ' US-East5-A' });
  new GoogleProvider(byHand, 'google', { project: 'my-project', zone: 'us-east5-a' });
  [ours, byHand].forEach((stack) => new TpuBucket(stack, 'bucket'));
  expect(json(ours)).toEqual(json(byHand));
});

test('a region in place of the zone is refused', () =>
  expectRefusal(
    () => TpuProviders.addGoogle(bareStack(), { zone: 'us-east5' }),
    /zone is "us-east5". That is a region/,
  ));
