/** Resource Manager, Service Usage and Cloud Billing. */
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { link } from './compute';
import type { Build, Service } from './routes';
import { last, projectOf } from './service';

/** Those that the emulator serves, so that a project is ready for any stack. */
const USUAL_APIS =
  'artifactregistry cloudresourcemanager cloudscheduler compute container file iam lustre monitoring run secretmanager servicenetworking storage tpu'
    .split(' ')
    .map((api) => `${api}.googleapis.com`);

function enable(cloud: Cloud, project: string, services: string[]): Json {
  for (const name of services.map((service) => `${project}/services/${service}`))
    cloud.existing.set(name, { name, state: 'ENABLED' });
  return { name: 'operations/noop.DONE_OPERATION', done: true };
}

const buildProject: Build = (cloud, path, { services = USUAL_APIS }) => {
  enable(cloud, path, services);
  const network = `${path}/global/networks/default`;
  cloud.existing.set(network, { name: 'default', selfLink: link(network), autoCreateSubnetworks: true });
  return {
    projectId: last(path),
    name: last(path),
    projectNumber: String(123456789012 + cloud.all('projects').length),
    lifecycleState: 'ACTIVE',
  };
};

export const projects: Service = {
  builds: { projects: buildProject },
  routes: [
    ['GET', /^(?:resourcemanager|compute)\/v1\/(projects\/[^/]+)$/, (cloud, { path }) => cloud.get(path)],
    ['GET', /^billing\/v1\/(projects\/[^/]+)\/billingInfo$/, () => ({ billingEnabled: true })],
    [
      'GET',
      /^serviceusage\/v1\/(projects\/[^/]+\/services)$/,
      (cloud, { path }) =>
        cloud.get(projectOf(path)) && {
          services: cloud
            .all('services')
            .flatMap(([name, service]) => (name.startsWith(path) ? [service] : [])),
        },
    ],
    [
      'POST',
      /^serviceusage\/v1\/(projects\/[^/]+)\/services:batchEnable$/,
      (cloud, { path, body }) => enable(cloud, path, body.serviceIds),
    ],
    [
      'POST',
      /^serviceusage\/v1\/(projects\/[^/]+\/services\/[^/]+):enable$/,
      (cloud, { path }) => enable(cloud, path.replace(/\/services\/.*/, ''), [last(path)]),
    ],
  ],
};
