import { TpuSlice } from 'cdktf-google-tpu';
import { newStack } from '../support/stack';

test("an error from a generated class keeps its stack trace, and Node's formatter is put back", () => {
  const { prepareStackTrace } = Error;
  const stack = newStack();
  (stack as any).allocateLogicalId = () => {
    throw new Error(new Error('inner').stack);
  };
  expect(() => new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4' })).toThrow(
    /inner\n\s+at [^]*createInstance/,
  );
  expect(Error.prepareStackTrace).toBe(prepareStackTrace);
});
