import { StartupScript, TpuBucket, TpuNetwork, TpuSlice } from 'cdktf-google-tpu';
import {
  addNode,
  addRequest,
  addVm,
  expectRefusal,
  json,
  newStack,
  only,
  variable,
  warningCodes,
} from '../support/stack';

const PATH = 'projects/a/secrets/b/versions/3';
const secret = (options) => () => StartupScript.fetchSecret({ secret: PATH, path: '/etc/token', ...options });

test.each<[(stack) => unknown, RegExp]>([
  [
    (stack) => addRequest(stack, { queueingPolicy: { validUntilDuration: '3M' } }),
    /^INVALID_DURATION .*months or minutes/,
  ],
  [
    (stack) => addRequest(stack, { spot: true, provisioningModel: 'standard' }),
    /^CONFLICTING_PROPS provisioningModel/,
  ],
  [
    (stack) => addRequest(stack, { spot: false, provisioningModel: 'SPOT' }),
    /^CONFLICTING_PROPS provisioningModel/,
  ],
  [
    (stack) => addVm(stack, { schedulingConfig: { spot: true, provisioningModel: 'standard' } }),
    /^CONFLICTING_PROPS/,
  ],
  [
    (stack) => addVm(stack, { spot: variable(stack, 'spot').booleanValue, schedulingConfig: {} }),
    /^CONFLICTING_PROPS spot/,
  ],
  [(stack) => addRequest(stack, { runOnce: true, replaceWhenEnded: true }), /^CONFLICTING_PROPS runOnce/],
  [secret({ version: '5' }), /^CONFLICTING_PROPS version .*says 3/],
  [secret({ project: 'zeta-project' }), /^CONFLICTING_PROPS project .*says a/],
  [
    (stack) => addVm(stack, { serviceAccount: { email: 'trainer' } }),
    /^INVALID_VALUE serviceAccount.email .*NAME@/,
  ],
  [
    (stack) => addVm(stack, { networkConfig: { network: 'My Network' } }),
    /^INVALID_VALUE networkConfig.network/,
  ],
  [
    (stack) => addVm(stack, { networkConfig: { network: 'projects/p/regions/r/subnetworks/s' } }),
    /^INVALID_VALUE networkConfig.network/,
  ],
  [() => StartupScript.mountDisk({ mountPath: '/mnt/..' }), /^INVALID_VALUE mountPath/],
  [
    (stack) => addVm(stack, { metadata: JSON.parse('{"__proto__":"x"}') }),
    /^INVALID_VALUE metadata.__proto__/,
  ],
  [(stack) => new TpuBucket(stack, 'b', { name: 'my-google-data' }), /^INVALID_NAME name .*google/],
  [
    (stack) =>
      TpuNetwork.fromExisting(stack, 'n', {
        subnetwork: 'projects/p/regions/us-east1/subnetworks/s',
        region: 'us-west1',
      }),
    /^REGION_MISMATCH/,
  ],
  [
    (stack) => addVm(stack, { shieldedInstanceConfig: { enableVtpm: true } }),
    /^ROUTE_UNSUPPORTED .*TpuSlice/,
  ],
])('%s is refused', (add, pattern) => expectRefusal(() => add(newStack()), pattern));

test.each<[(stack) => unknown, string]>([
  [(stack) => addVm(stack, { startupScript: './train.sh' }), 'SCRIPT_IS_A_PATH'],
  [(stack) => addVm(stack, { startupScript: 'gs://code/train.sh' }), 'SCRIPT_IS_A_PATH'],
  [
    (stack) => addRequest(stack, { queueingPolicy: { validUntilTime: '2020-01-01T00:00:00Z' } }),
    'TIME_IN_THE_PAST',
  ],
  [(stack) => addVm(stack, { name: '-a' }), 'NAME_LOOKS_LIKE_A_FLAG'],
  [(stack) => addVm(stack, { startupScript: 'pip install jax' }), 'NO_EGRESS'],
  [(stack) => addNode(stack, { id: 'chosen' }), 'ID_NOT_TAKEN'],
])('%s is warned of', (add, code) => {
  const stack = newStack({ zone: code === 'ID_NOT_TAKEN' ? 'us-central1-a' : 'us-east5-a' });
  add(stack);
  expect(warningCodes(stack)).toContain(code);
});

test.each([
  { startupScript: 'echo hello' },
  { startupScript: 'curl -H Metadata-Flavor:Google http://metadata/computeMetadata/v1/' },
  { startupScript: 'pip install jax', networkConfig: { enableExternalIps: true } },
])('%j needs no way out, or has one', (props) => {
  const stack = newStack();
  addVm(stack, props);
  expect(warningCodes(stack)).toEqual([]);
});

const resources = (add, props) => {
  const stack = newStack();
  add(stack, props);
  return json(stack).resource;
};

test.each([
  [{ acceleratorType: 'v6e–4' }, {}],
  [{ acceleratorType: 'v6e-04' }, {}],
  [{ acceleratorType: 'v6e-4x4' }, { acceleratorType: 'v6e-16' }],
  [{ shieldedInstanceConfig: {} }, {}],
  [{ provisioners: [] }, {}],
  [{ reservationName: 'projects/my-project/locations/us-east5-a/reservations/-' }, { reservationName: '-' }],
  [
    { networkConfig: { network: 'https://www.googleapis.com/compute/v1/projects/p/global/networks/n' } },
    { networkConfig: { network: 'projects/p/global/networks/n' } },
  ],
])('%j gives the JSON of %j', (typed, clean) => {
  expect(resources(addVm, typed)).toEqual(resources(addVm, clean));
});

test.each([
  ['v6-4', 'v6e-4'],
  ['v6e-4x3', 'v6e-(8|16)'],
  ['undefined', ''],
])('the accelerator %s is refused as itself, on every route', (acceleratorType, near) => {
  const pattern = new RegExp(`^UNKNOWN_ACCELERATOR \\S*acceleratorType .*Did you mean ${near}`);
  expectRefusal(() => addVm(newStack(), { acceleratorType }), pattern);
  expectRefusal(() => addRequest(newStack(), {}, { acceleratorType }), pattern);
  expectRefusal(() => new TpuSlice(newStack(), 'slice', { acceleratorType }), pattern);
});

test('a slice carries a vTPM and integrity monitoring', () => {
  const stack = newStack();
  const shieldedInstanceConfig = { enableVtpm: true, enableIntegrityMonitoring: false };
  new TpuSlice(stack, 'slice', { acceleratorType: 'v6e-4', shieldedInstanceConfig });
  expect(only(stack, 'google_compute_instance').shielded_instance_config).toEqual({
    enable_vtpm: true,
    enable_integrity_monitoring: false,
  });
});

test('the advice for a wildcard in a zone or a region is of that kind alone', () => {
  const zones = () => addRequest(newStack(), { capacityOptions: [{ zones: ['*'] }] });
  expectRefusal(zones, /such as us-east5-a\. There is no wildcard: Accelerator.of\('v6e-16'\).zones/);
  expectRefusal(() => new TpuNetwork(newStack(), 'network', { region: '*' }), /such as us-east5\.$/);
});
