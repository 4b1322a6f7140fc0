import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { metaArguments } from '../common/props';
import { googleBeta } from '../core/bindings';
import type { Site } from '../core/site';
import {
  BETA_CREATE_TIMEOUT,
  checkBetaProtection,
  deleteCommand,
  refuseOnBeta,
  warnOfMissedPreemption,
} from './google-beta';
import { type NodeConfig, nodeFields } from './node-config';
import type { ResolvedRequest } from './resolve-request';

const CARRIED = ['acceleratorType', 'runtimeVersion', 'description', 'networkConfig', 'network'];
const LOST_FROM_NODE = Object.keys(nodeFields).filter(
  (key) => !CARRIED.includes(key),
) as (keyof NodeConfig)[];

export function checkBetaRequest({ props, specs, name, placement }: ResolvedRequest, site: Site): void {
  refuseOnBeta(
    props,
    [
      'spot',
      'guaranteed',
      'reservationName',
      'provisioningModel',
      'queueingPolicy',
      'flexStart',
      'waitUntilActive',
      'replaceWhenEnded',
    ],
    site,
  );
  refuseOnBeta(props.timeouts, ['update'], site.at('timeouts'));
  checkBetaProtection(props, site);
  specs.forEach(({ spec, node }, index) => {
    const at = site.at('nodeSpecs').at(index);
    const needsMore = spec.node.network?.workerTag !== undefined || spec.node.network?.extraNetworks.length;
    refuseOnBeta(spec, ['multisliceParams'], at);
    refuseOnBeta(spec.node, LOST_FROM_NODE, at.at('node'));
    // A TpuNetwork's tag and extra NICs, and an Accelerator's own topology, have no field either.
    refuseOnBeta(spec.node, needsMore ? ['network'] : [], at.at('node'));
    refuseOnBeta(spec.node, node.acceleratorConfig ? ['acceleratorType'] : [], at.at('node'));
    for (const key of ['project', 'zone'] as const) {
      if (spec.parent !== undefined || placement[key] !== undefined || site.at(key).refused) continue;
      site
        .at(key)
        .refuse(
          'MISSING_PROP',
          undefined,
          "google-beta needs it for each node's parent. Set it here or on the provider.",
        );
    }
  });
  const command = `${deleteCommand('queued-resources', name, placement)} --force`;
  const cause =
    'google-beta deletes without force, so it cannot destroy or replace this request once it is ACTIVE.';
  site.warn('BETA_CANNOT_DESTROY', undefined, `${cause} Run \`${command}\` first, or use TpuApiProvider.`);
  if (props.replaceWhenEnded !== false) warnOfMissedPreemption(command, site);
}

export function createBetaRequest(
  scope: Construct,
  { props, specs, name, placement, provider }: ResolvedRequest,
): TerraformResource {
  return new (googleBeta.GoogleTpuV2QueuedResource())(scope, 'Default', {
    ...metaArguments({ ...props, provider }),
    name,
    project: props.project,
    zone: props.zone,
    timeouts: { create: BETA_CREATE_TIMEOUT, ...props.timeouts },
    tpu: {
      nodeSpec: specs.map(({ spec, node }) => ({
        parent: spec.parent ?? `projects/${placement.project}/locations/${placement.zone}`,
        nodeId: spec.nodeId,
        nodeAttribute: node,
      })),
    },
  });
}
