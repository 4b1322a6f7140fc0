import { QueuedResource, TpuVm } from 'cdktf-google-tpu';

/** The two resources of the bundled provider, behind one interface. Each TPU is named `tpu` unless its props differ. */
export const KINDS = [
  {
    kind: 'a queued resource',
    address: 'tpuapi_queued_resource.tpu',
    collection: 'queuedResources',
    add: (stack, props = {}, node = {}) =>
      new QueuedResource(stack, 'tpu', {
        name: 'tpu',
        nodeSpecs: [{ node: { acceleratorType: 'v6e-4', ...node } }],
        waitUntilActive: true,
        ...props,
      }),
    slowState: 'WAITING_FOR_RESOURCES',
    preempted: 'SUSPENDED',
    failed: 'FAILED',
  },
  {
    kind: 'a node',
    address: 'tpuapi_node.tpu',
    collection: 'nodes',
    add: (stack, props = {}, node = {}) =>
      new TpuVm(stack, 'tpu', { name: 'tpu', acceleratorType: 'v6e-4', ...node, ...props }),
    slowState: 'CREATING',
    preempted: 'PREEMPTED',
    failed: 'TERMINATED',
  },
];
