/** The TPU that a run is put on, and whether it can carry one. */
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { entryOf, rounds, times, type TpuEntry } from '../app/inventory';
import type { HostAttributes, TpuApiResource } from '../cloud-tpu/providers/tpu-api-resource';
import { isBundled } from '../contract/resource-types';
import { scopesFallShort } from '../surroundings/identity/missing-grants';
import { stableKey } from '../terraform/references';
import { addressOf } from '../terraform/stack-index';
import { isKnown, splitAtTokens } from '../terraform/tokens';
import { LIMITS } from '../validation/limits';
import type { Problems } from '../validation/problems';
import { type TpuRunProps, WhenDone } from './run-props';

export interface Carrier {
  readonly entry: TpuEntry;
  readonly resource: TpuApiResource;
  readonly host: HostAttributes;
  /** Two TPUs may be up at once: in a race, or while a successor is made before its predecessor goes. */
  readonly mayHaveRival: boolean;
}

export function carrierOf(run: Construct, props: TpuRunProps, all: Problems): Carrier | undefined {
  const { runOn } = props;
  const problems = all.at('runOn');
  const entry = entryOf(runOn);
  if (!entry || !['QueuedResource', 'TpuVm'].includes(entry.kind))
    return problems.refuse(
      'ROUTE_UNSUPPORTED',
      runOn,
      'Pass a QueuedResource or a TpuVm. On GKE, use TpuJob.',
    );
  const resource = entry.resources[0] as TpuApiResource;
  if (!isBundled(resource.terraformResourceType))
    return problems.refuse(
      'PROVIDER_CANNOT_CARRY',
      runOn,
      'google-beta carries it, and cannot carry a run. Use TpuApiProvider.',
    );
  if (resource.cdktfStack !== TerraformStack.of(run))
    return problems.refuse(
      'OTHER_STACK',
      runOn,
      `It is in ${resource.cdktfStack.node.path}. Make the run there too.`,
    );
  const refuse = (remedy: string): undefined => problems.refuse('CONFLICTING_PROPS', runOn, remedy);
  const [host, ...others] = resource.hostAttributes;
  if (resource.carriesRun)
    return refuse('It has a run already. Give each run a TPU of its own, or queue jobs on GKE.');
  if (resource.count !== undefined || resource.forEach)
    return refuse('It has count or forEach, and a run has one TPU. Make a TPU and a run for each in a loop.');
  if (others.length > 0)
    return refuse('Its nodeSpecs are separate TPUs. Use sliceCount for slices that train as one.');
  if (host.metadata !== undefined && !isKnown(host.metadata))
    return problems.refuse(
      'TOKEN_NOT_ALLOWED',
      runOn,
      'Its metadata is a token, and the run adds to it. Write the map out.',
    );
  checkHosts(entry, props, problems);
  checkScopes(host, props, problems);
  checkNoCycle(resource, props, all);
  if (resource.isProtected && props.whenDone !== WhenDone.KEEP) {
    const remedy =
      'The TPU has deletionProtection, so it could not be released. Set it to KEEP, or lift the protection.';
    all.at('whenDone').refuse('CONFLICTING_PROPS', props.whenDone, remedy);
  }
  const races = rounds(entry).some(({ length }) => length > 1);
  return { entry, resource, host, mayHaveRival: races || resource.lifecycle?.createBeforeDestroy === true };
}

function checkHosts({ places }: TpuEntry, { runOn }: TpuRunProps, problems: Problems): void {
  const hosts = Math.max(
    ...places.map(({ groups: [{ shape, slices }] }) => times(shape?.hosts, slices) ?? 0),
  );
  const remedy = `It may have ${hosts} hosts, and a run takes ${LIMITS.runHosts.most}. For more, use TpuJob on GKE.`;
  if (hosts > LIMITS.runHosts.most) problems.refuse('LIMIT_EXCEEDED', runOn, remedy);
}

function checkScopes(
  { serviceAccount }: HostAttributes,
  { runOn, bucket, secrets }: TpuRunProps,
  problems: Problems,
): void {
  const needs = { mounts: [{ bucket, readOnly: false }], secrets: Object.values(secrets ?? {}) };
  const remedy =
    "Its hosts' scopes do not cover the run's bucket and secrets. Add the scope cloud-platform, or leave them out.";
  if (scopesFallShort(serviceAccount?.scope, needs)) problems.refuse('CONFLICTING_PROPS', runOn, remedy);
}

/** The TPU has the run's id, which is a hash of these. */
function checkNoCycle(
  resource: TpuApiResource,
  { command = [], env = {}, setup }: TpuRunProps,
  problems: Problems,
): void {
  const check = (text: string, at: Problems): void => {
    const tokens = splitAtTokens(text).filter((_, index) => index % 2 === 1);
    const references = tokens.flatMap(
      (token) => stableKey(token, resource.cdktfStack).match(/tpuapi_\w+\.[\w-]+/g) ?? [],
    );
    if (references.length === 0 || !references.includes(addressOf(resource))) return;
    const remedy =
      "It refers to the run's own TPU, which a preemption would outdate. Have the job ask JAX, or the metadata key tpu-env.";
    at.refuse('CONFLICTING_PROPS', 'a token', remedy);
  };
  command.forEach((word, index) => check(word, problems.at('command').at(index)));
  Object.entries(env).forEach(([name, value]) => check(value, problems.at('env').at(name)));
  if (setup) check(setup, problems.at('setup'));
}
