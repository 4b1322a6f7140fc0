import { Cloud } from './cloud';
import { Terraform } from './terraform';

const node = { acceleratorType: 'v6e-4', runtimeVersion: 'v2-alpha-tpuv6e' };

/** The provider's two resources. Each describes a TPU named `tpu`, which a deploy waits for. */
export const KINDS = [
  {
    kind: 'a node',
    type: 'tpuapi_node',
    tpu: (values = {}) => ({ values: { name: 'tpu', ...node, ...values } }),
  },
  {
    kind: 'a queued resource',
    type: 'tpuapi_queued_resource',
    tpu: (values = {}) => ({
      values: { name: 'tpu', nodeSpecs: [{ node }], waitUntilActive: true, ...values },
    }),
  },
];

/** One Terraform state on a cloud. `deploy` takes the whole program, by address. */
export function newDeployment(cloud = new Cloud(), identity = 'ours') {
  const terraform = new Terraform(cloud, identity);
  const deploy = (code, trouble = {}) => {
    terraform.code = code;
    return terraform.deploy(trouble);
  };
  return { cloud, terraform, deploy };
}
