/** Instance templates, resource policies and managed instance groups. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { action, computeResource, computeService, link, pathOf, read } from './compute';
import { imageAt } from './compute-disks';
import { filledInHost, subnetworksOf } from './compute-hosts';
import { checkSharedVpc } from './iam';
import { check, idIn, projectOf, regionOf } from './service';
import { checkSliceSize } from './tpu-machines';

// Unlike an instance, a template keeps the name of an image family.
const buildTemplate = computeResource((cloud, path, sent) => {
  const properties = filledInHost(cloud, path, sent.properties);
  imageAt(cloud, pathOf(properties.disks[0].initializeParams.sourceImage, path));
  return { ...sent, properties };
});

function checkSlice(sent: Json, { machineType, scheduling, disks }: Json, topology: string): void {
  check(sent.targetSizePolicy?.mode === 'BULK', 'A TPU slice needs the target size policy BULK.');
  check(
    sent.instanceLifecyclePolicy?.defaultActionOnFailure === 'DO_NOTHING',
    'A TPU slice needs the default action on failure DO_NOTHING.',
  );
  check(
    scheduling.automaticRestart || scheduling.provisioningModel === 'SPOT',
    'The hosts of a slice must restart automatically, unless they are Spot VMs.',
  );
  check(
    scheduling.provisioningModel !== 'SPOT' || scheduling.instanceTerminationAction === 'STOP',
    'Spot VMs in a group need the termination action STOP.',
  );
  check(
    disks.every(({ source, mode }: Json) => !source || mode === 'READ_ONLY'),
    'A disk on several hosts must be read-only.',
  );
  checkSliceSize(Number(sent.targetSize), topology, machineType);
}

const buildGroup = computeResource((cloud, path, sent) => {
  const zone = idIn('zones', path)!;
  const template = pathOf(sent.versions[0].instanceTemplate, path);
  const policy = pathOf(sent.resourcePolicies.workloadPolicy, path);
  const { properties } = cloud.get(template);
  check(idIn('regions', policy) === regionOf(zone), `The policy '${policy}' is in another region.`);
  checkSlice(sent, properties, cloud.get(policy).workloadPolicy.acceleratorTopology);
  const subnetworks = subnetworksOf(cloud, properties, regionOf(zone)).map(({ selfLink }: Json) =>
    pathOf(selfLink, path),
  );
  subnetworks.forEach((subnetwork) => checkSharedVpc(cloud, projectOf(path), subnetwork, 'compute'));
  const disks = properties.disks.flatMap(({ source }: Json) =>
    source ? `${projectOf(path)}/zones/${zone}/disks/${source}` : [],
  );
  disks.forEach((disk: string) => cloud.get(disk));
  return {
    ...sent,
    versions: [{ instanceTemplate: link(template), targetSize: { calculated: sent.targetSize } }],
    resourcePolicies: { workloadPolicy: link(policy) },
    updatePolicy: {
      type: 'OPPORTUNISTIC',
      minimalAction: 'REPLACE',
      replacementMethod: 'SUBSTITUTE',
      maxSurge: { fixed: 1 },
      maxUnavailable: { fixed: 1 },
    },
    instanceGroup: link(path.replace('/instanceGroupManagers/', '/instanceGroups/')),
    fingerprint: 'Z3JvdXA=',
    uses: [template, policy, ...subnetworks, ...disks],
  };
});

// A group exists at once, and becomes stable when all its hosts have been created.
const withStatus = (cloud: Cloud, path: string): Json => ({
  ...cloud.get(path),
  status: {
    isStable: cloud.hasCapacity,
    versionTarget: { isReached: true },
    stateful: { hasStatefulConfig: false, perInstanceConfigs: { allEffective: true } },
    allInstancesConfig: { effective: true },
  },
});

function templateByNameOrId(cloud: Cloud, path: string): Json {
  const [, found] = cloud.all('instanceTemplates').find(([, { id }]) => path.endsWith(`/${id}`)) ?? [];
  return found ?? cloud.get(path);
}

const managerOf = (cloud: Cloud, path: string): Json =>
  cloud.get(path.replace('/instanceGroups/', '/instanceGroupManagers/'));

export const groups = computeService(
  {
    instanceTemplates: buildTemplate,
    resourcePolicies: computeResource((_, __, sent) => ({ ...sent, status: 'READY' })),
    instanceGroupManagers: buildGroup,
  },
  [
    read('instanceTemplates', templateByNameOrId),
    read('instanceGroupManagers', withStatus),
    read('instanceGroups', (cloud, path) => {
      const { name, zone, targetSize } = managerOf(cloud, path);
      return { name, zone, size: Number(targetSize), selfLink: link(path) };
    }),
    [
      'POST',
      /^compute\/v1\/(.*\/instanceGroups\/[^/]+)\/listInstances$/,
      (cloud, { path }) => {
        const { baseInstanceName, zone, targetSize } = managerOf(cloud, path);
        // Google ends each name in four random characters.
        const suffixes = Array.from({ length: Number(targetSize) }, (_, index) => (9e5 - index).toString(36));
        return {
          items: suffixes.map((suffix) => ({
            instance: `${zone}/instances/${baseInstanceName}-${suffix}`,
            status: 'RUNNING',
          })),
        };
      },
    ],
    action('PATCH', 'resourcePolicies', '', () => check(false, 'A workload policy cannot be updated.')),
    action('PATCH', 'instanceGroupManagers', '', () =>
      check(false, 'The group of a TPU slice cannot be updated.'),
    ),
    action('POST', 'instanceGroupManagers', 'resize', (group, _, { cloud, query }) => {
      const [{ properties }, { workloadPolicy }] = group.uses
        .slice(0, 2)
        .map((path: string) => cloud.get(path));
      checkSliceSize(Number(query.get('size')), workloadPolicy.acceleratorTopology, properties.machineType);
      group.targetSize = Number(query.get('size'));
    }),
  ],
);
