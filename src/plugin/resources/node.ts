import { BOOL, output } from '../protocol/schema';
import type { Values } from '../protocol/values';
import { COMMON_ATTRIBUTES, type Kind } from './kind';
import { CHANGEABLE, nodeChanges } from './node-changes';
import { needsAlpha, NODE_ATTRIBUTES, nodeBody, observeNode } from './node-fields';

const ENDED = ['PREEMPTED', 'TERMINATED', 'HIDING', 'HIDDEN', 'DELETING'];

// The same form as google-beta's attribute, so that one construct can refer to either.
const ENDPOINT = {
  ip_address: 'string',
  port: 'number',
  access_config: ['list', ['object', { external_ip: 'string' }]],
} as const;

export const node: Kind = {
  type: 'tpuapi_node',
  betaType: 'google_tpu_v2_vm',
  collection: 'nodes',
  attributes: {
    ...COMMON_ATTRIBUTES,
    ...NODE_ATTRIBUTES,
    replace_on_script_change: BOOL,
    network_endpoints: output({ type: ['list', ['object', ENDPOINT]] }),
  },
  fixed: Object.keys(NODE_ATTRIBUTES).filter((name) => !CHANGEABLE.includes(name)),
  changes: nodeChanges,
  busyStates: [
    'CREATING',
    'DELETING',
    'STARTING',
    'STOPPING',
    'RESTARTING',
    'REIMAGING',
    'REPAIRING',
    'HIDING',
    'UNHIDING',
  ],
  createQuery: (name) => ({ nodeId: name }),
  deleteQuery: {},
  version: (values) => (needsAlpha(values) ? 'v2alpha1' : 'v2'),
  body: (values, place) => nodeBody(values, place, 'completed'),
  withImpliedIds: (body) => body,
  nodesIn: (body) => [body],
  status: (remote) => ({ state: remote.state ?? 'UNKNOWN', state_reason: remote.healthDescription ?? '' }),

  // Whoever stops an on-demand node means to start it again. A Spot node cannot be.
  hasEnded: ({ state, scheduling_config: scheduling }) =>
    ENDED.includes(state) ||
    (state === 'STOPPED' &&
      Boolean(scheduling?.spot || scheduling?.preemptible || scheduling?.provisioning_model === 'SPOT')),
  isSettled: ({ state }) => state !== 'CREATING',

  addresses: async (remote) => ({
    network_endpoints: (remote.networkEndpoints ?? []).map(
      ({ ipAddress = '', port = 0, accessConfig }: Values) => ({
        ip_address: ipAddress,
        port,
        access_config: [{ external_ip: accessConfig?.externalIp ?? '' }],
      }),
    ),
  }),
  observe: observeNode,
};
