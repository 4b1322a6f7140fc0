/** What an instance and the properties of an instance template have alike. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { pathOf } from './compute';
import { subnetworkAt } from './compute-networks';
import { accountExists } from './iam';
import { check, last, projectOf } from './service';
import { checkDiskType, chipsOf } from './tpu-machines';

function checkTpuHost({
  machineType,
  scheduling,
  disks,
  advancedMachineFeatures,
  reservationAffinity,
}: Json): void {
  const { provisioningModel: model, instanceTerminationAction: action } = scheduling;
  const type = last(machineType);
  check(/^(ct5p|ct6e|tpu7x)-/.test(type), `Machine type '${type}' is not offered on Compute Engine.`);
  check(scheduling.onHostMaintenance === 'TERMINATE', 'A TPU VM does not support live migration.');
  check(model !== 'SPOT' || !scheduling.automaticRestart, 'A Spot VM cannot restart automatically.');
  check(model !== 'FLEX_START' || scheduling.maxRunDuration, 'Flex-start needs maxRunDuration.');
  check(
    !['FLEX_START', 'RESERVATION_BOUND'].includes(model) || action === 'DELETE',
    `${model} needs the termination action DELETE.`,
  );
  check(
    (model === 'RESERVATION_BOUND') ===
      (reservationAffinity?.consumeReservationType === 'SPECIFIC_RESERVATION'),
    'A TPU VM consumes a reservation by naming it, with the provisioning model RESERVATION_BOUND.',
  );
  check(
    type !== 'ct6e-standard-8t' || Number(advancedMachineFeatures?.threadsPerCore) === 1,
    'ct6e-standard-8t needs one thread per core.',
  );
  checkDiskType(disks[0].initializeParams?.diskType ?? 'pd-standard', type);
}

function filledInAccount(cloud: Cloud, path: string, { email, scopes }: Json): Json {
  if (email && email !== 'default') {
    check(accountExists(cloud, email), `The service account '${email}' was not found.`);
    return { email, scopes };
  }
  return { email: 'default', scopes, ...(path.includes('/instances/') && defaultAccount(cloud, path)) };
}

const defaultAccount = (cloud: Cloud, path: string): Json => ({
  email: `${cloud.get(projectOf(path)).projectNumber}-compute@developer.gserviceaccount.com`,
});

export function filledInHost(cloud: Cloud, path: string, sent: Json): Json {
  // The provider sends a list of one null here, which Google drops.
  const { nodeAffinities, ...scheduling } = sent.scheduling ?? {};
  if (chipsOf(last(sent.machineType))) checkTpuHost(sent);
  return {
    ...sent,
    scheduling: { provisioningModel: 'STANDARD', preemptible: false, ...scheduling },
    metadata: { ...sent.metadata, fingerprint: 'bWV0YWRhdGE=' },
    tags: { ...sent.tags, fingerprint: 'dGFncw==' },
    serviceAccounts: sent.serviceAccounts?.map((account: Json) => filledInAccount(cloud, path, account)),
    disks: sent.disks.map(filledInDisk),
    networkInterfaces: sent.networkInterfaces.map((nic: Json, index: number) => ({
      ...nic,
      name: `nic${index}`,
      network: nic.network && cloud.get(pathOf(nic.network, path)).selfLink,
      subnetwork: nic.subnetwork && subnetworkAt(cloud, pathOf(nic.subnetwork, path)).selfLink,
      accessConfigs: nic.accessConfigs?.map((each: Json) => ({
        name: 'external-nat',
        networkTier: 'PREMIUM',
        ...each,
      })),
    })),
  };
}

export const filledInDisk = (disk: Json, index: number): Json => ({
  type: 'PERSISTENT',
  mode: 'READ_WRITE',
  deviceName: `persistent-disk-${index}`,
  ...disk,
  index,
});

/** The subnetwork that each interface lands in when a host starts in a region. */
export function subnetworksOf(cloud: Cloud, { networkInterfaces }: Json, region: string): Json[] {
  const found = networkInterfaces.map(({ network, subnetwork }: Json) => {
    const named = subnetwork ?? `${projectOf(network)}/regions/${region}/subnetworks/${last(network)}`;
    check(named.includes(`/regions/${region}/`), `The subnetwork '${named}' is not in ${region}.`);
    const landed = subnetworkAt(cloud, pathOf(named, named));
    check(!network || landed.network === network, `The subnetwork '${named}' is not in '${network}'.`);
    return landed;
  });
  const networks = new Set(found.map(({ network }: Json) => network));
  check(networks.size === found.length, 'Each network interface needs a network of its own.');
  return found;
}
