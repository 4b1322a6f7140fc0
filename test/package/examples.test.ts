import { TpuTesting } from 'cdktf-google-tpu/testing';
import { EXAMPLES } from '../../examples';
import { newApp } from '../support/stack';

// These snapshots also freeze addresses, default names and default runtimes: a change to one replaces someone's TPU.
test.each(Object.entries(EXAMPLES))('the %s example synthesizes without a warning', (name, Example) => {
  const { json, warnings } = TpuTesting.synth(new Example(newApp(), name));
  expect(warnings).toEqual([]);
  expect(json).not.toContain(process.cwd());
  // Terraform ignores the name of the agent's file, which follows its bytes.
  expect(json.replace(/agent-\w+\.pyz/, 'agent.pyz')).toMatchSnapshot();
});
