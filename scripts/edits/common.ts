/** Rows and set-up that several tables have alike. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { DataResource, type TerraformStack } from 'cdktf';
import { ProviderVersions, TpuIdentity, TpuNetwork } from '../../src';
import { type Copy, type Edit, shared } from './format';

export const ACCOUNT = 'trainer@my-project.iam.gserviceaccount.com';
export const KEY = 'projects/my-project/locations/us-east5/keyRings/ring/cryptoKeys/key';
export const READ_ONLY_SCOPE = 'https://www.googleapis.com/auth/devstorage.read_only';

export const EXISTING = {
  'projects/other-project': {},
  'projects/my-project/global/networks/research': { autoCreateSubnetworks: true },
  [`projects/my-project/serviceAccounts/${ACCOUNT}`]: {},
};

export function setUpGoogle(stack: TerraformStack, version: string, endpoints: object) {
  const settings = { project: 'my-project', zone: 'us-east5-a', ...endpoints };
  ProviderVersions.google(stack, version);
  new GoogleProvider(stack, 'google', settings);
  const research = TpuNetwork.fromExisting(stack, 'research', {
    network: 'research',
    createFirewallRules: true,
    name: 'research',
  });
  return {
    provider: new GoogleProvider(stack, 'aliased', { ...settings, alias: 'aliased' }),
    dependsOn: [new DataResource(stack, 'first', {})],
    identity: TpuIdentity.fromEmail(stack, 'trainer', ACCOUNT),
    network: research,
    twoNetworks: TpuNetwork.fromExisting(stack, 'two', { extraNetworks: [research] }),
  };
}

export const rename = { prop: 'name', after: ({ id }: Copy) => `${id}-renamed` };

export const leftOut = (prop: string, before: unknown) => ({
  prop,
  when: 'left out',
  before,
  after: undefined,
});

/** An edit that would replace what holds data. */
export const PROTECTED = { effect: 'refused', error: 'prevent_destroy' } as const;

export const WIRING: Edit[] = [
  {
    prop: 'provider',
    after: shared('provider'),
    effect: 'nothing',
    note: 'Unless it brings another project or location.',
  },
  { prop: 'dependsOn', after: shared('dependsOn'), effect: 'nothing' },
];

export const TPU_META_ARGUMENTS: Edit[] = [
  { prop: 'timeouts', after: { create: '2h' }, effect: 'nothing' },
  { prop: 'deletionProtection', after: true, effect: 'nothing' },
  {
    prop: 'project',
    when: 'with `deletionProtection`',
    given: { deletionProtection: true },
    after: 'other-project',
    effect: 'refused',
    error: 'prevent_destroy',
    note: 'So is every other replacement.',
  },
  { prop: 'lifecycle', after: { ignoreChanges: ['timeouts'] }, effect: 'nothing' },
  ...WIRING,
];

/** What replaces a slice and a pool alike. */
export const FIXED_IN_A_HOST: Edit[] = [
  { prop: 'spot', after: true, appears: 'spot', effect: 'replace' },
  { prop: 'reservationName', after: 'our-reservation', effect: 'replace' },
  { prop: 'flexStart', after: {}, appears: 'flex', effect: 'replace' },
  { prop: 'flexStart.maxRunDuration', before: '1h', after: '2h', appears: '7200', effect: 'replace' },
  { prop: 'identity', after: shared('identity'), appears: ACCOUNT, effect: 'replace' },
  { prop: 'serviceAccount.email', after: ACCOUNT, effect: 'replace' },
  { prop: 'serviceAccount.scope', after: [READ_ONLY_SCOPE], effect: 'replace' },
  {
    prop: 'shieldedInstanceConfig.enableSecureBoot',
    after: true,
    appears: '"enableSecureBoot":true',
    effect: 'replace',
  },
  { prop: 'bootDiskConfig.customerEncryptionKey', after: { kmsKeyName: KEY }, effect: 'replace' },
];
