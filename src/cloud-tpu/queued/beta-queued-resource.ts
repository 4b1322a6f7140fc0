import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { keysOf } from '../../formats/objects';
import { googleBeta } from '../../terraform/bindings';
import { metaArguments } from '../../tpu/tpu-props';
import type { Problems } from '../../validation/problems';
import { nodeFields } from '../node/node-config';
import {
  BETA_CREATE_TIMEOUT,
  checkBetaProtection,
  deleteCommand,
  refuseAsLost,
  refuseOnBeta,
  warnOfMissedPreemption,
} from '../providers/google-beta';
import type { ResolvedRequest } from './resolve-request';

const CARRIED = ['acceleratorType', 'runtimeVersion', 'description', 'networkConfig', 'network'];
const LOST_FROM_NODE = keysOf(nodeFields).filter((key) => !CARRIED.includes(key));

export function checkBetaRequest(
  { props, specs, name, placement }: ResolvedRequest,
  problems: Problems,
): void {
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
      'runOnce',
      'allowReplacement',
      'expiresAfter',
    ],
    problems,
  );
  refuseOnBeta(props.timeouts, ['update'], problems.at('timeouts'));
  checkBetaProtection(props, problems);
  specs.forEach(({ spec, node, at }) => {
    const needsTagOrNics =
      spec.node.network?.workerTag !== undefined || spec.node.network?.extraNetworks.length;
    if (spec.multisliceParams) refuseAsLost(spec.multisliceParams, at.multislice);
    refuseOnBeta(spec.node, LOST_FROM_NODE, at.node);
    // A TpuNetwork's tag and extra NICs, and an Accelerator's own topology, have no field either.
    refuseOnBeta(spec.node, needsTagOrNics ? ['network'] : [], at.node);
    refuseOnBeta(spec.node, node.acceleratorConfig ? ['acceleratorType'] : [], at.node);
    for (const key of ['project', 'zone'] as const) {
      if (spec.parent !== undefined || placement[key] !== undefined || problems.at(key).refused) continue;
      problems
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
  problems.warn(
    'BETA_CANNOT_DESTROY',
    undefined,
    `${cause} Run \`${command}\` first, or use TpuApiProvider.`,
  );
  if (props.replaceWhenEnded !== false) warnOfMissedPreemption(command, problems);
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
