import { GoogleBetaProvider } from '@cdktf/provider-google-beta/lib/provider';
import { bareStack } from './stack';

export function betaStack() {
  const stack = bareStack();
  new GoogleBetaProvider(stack, 'beta', { project: 'my-project', zone: 'us-east5-a' });
  return stack;
}
