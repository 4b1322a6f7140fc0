import { isOutput } from '../../contract/attributes';
import type { PrivateData, Succession } from '../../contract/private-data';
import { GONE, type TpuModel } from '../../contract/state';
import { keysOf, pick } from '../../formats/objects';
import { checkSegment } from '../../tpu-api/resource-name';
import { endedAfterExpiry, isPast } from '../../tpu-api/safeguards';
import { hasEnded } from '../../tpu-api/status';
import type { Unknowns } from '../protocol/values';
import { grantedHardware, isSameHardware } from '../resources/hardware';
import { isLive, phaseInState, type ResourceType } from '../resources/resource-type';
import { secondsOf } from './action';
import { candidatesOf, mayStayQueued } from './candidates';
import { compareWithGoogle, compareWithPrior, importNeverReplaces, priorSpellings } from './compare';
import { notHealthy, pastExpiry, planForEnded } from './condition';
import { isAbandoned, isProtected, protectedFrom } from './give-back';
import { pathsHeldBy, pathsWantedBy } from './held-names';
import { checkOffered } from './offers';
import type { Notice } from './outcome';
import { consentTo, successionOf } from './replacement';
import { hasRunEnded, runStartsAtNextBoot } from './run';
import { changesLabels } from './safeguard-labels';
import type { Session } from './session';

interface Proposal<M> {
  readonly prior?: M;
  readonly config?: M;
  /** What is not known yet in `config`. */
  readonly unknowns: Unknowns;
  readonly privateData: PrivateData;
  /** Terraform plans a replacement in two calls. In the second, this is the first one's `prior`. */
  readonly predecessor?: M;
}

interface Plan<M> {
  readonly planned?: M;
  readonly unknowns: Unknowns;
  /** The attributes that force a replacement. */
  readonly replace?: string[];
  readonly warnings?: Notice[];
  /** Set for a replacement. */
  readonly succession?: Succession;
}

export async function plan<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  proposal: Proposal<M>,
): Promise<Plan<M>> {
  const { prior, config } = proposal;
  if (!config) {
    if (prior && isProtected(prior)) throw protectedFrom('destroyed', prior);
    if (prior && !isAbandoned(prior))
      session.names.free(prior.ownerKey, pathsHeldBy(type, prior), isLive(type, prior));
    return { unknowns: proposal.unknowns };
  }
  const { isDestroy, restores } = session.invocation;
  const mayRestore = prior && restores?.has(prior.id!) && (prior.pending || !isProtected(prior));
  if (mayRestore) return planRestore(type, prior, config, proposal.unknowns);
  // A destroy begins with an ordinary plan, which it throws away. An error in that would leave the TPU billing.
  if (isDestroy || restores) return planNothing(type, prior, config, proposal.unknowns);
  if (config.expiresAfter !== undefined) secondsOf('expiresAfter', config.expiresAfter);
  const located = { ...proposal, ...withPlacement(session, config, proposal.unknowns, prior) };
  if (!prior) return planCreate(session, type, located);
  return withPriorRunId(prior, await planChange(session, type, { ...located, prior }));
}

/** The hosts learn of a new run from the bucket, so a TPU that is kept shows no change for it. */
function withPriorRunId<M extends TpuModel>({ runId }: M, plan: Plan<M>): Plan<M> {
  const { planned, unknowns, replace = [] } = plan;
  if (replace.length > 0 || runId === undefined || !(planned!.runId ?? unknowns.has('runId'))) return plan;
  return { ...plan, planned: { ...planned!, runId }, unknowns: unknowns.without('runId') };
}

type Located<M> = Proposal<M> & { readonly config: M };

function withPlacement<M extends TpuModel>(
  { provider }: Session,
  config: M,
  given: Unknowns,
  prior: M | undefined,
): Pick<Located<M>, 'config' | 'unknowns'> {
  const unknown: string[] = [];
  const part = (
    key: 'name' | 'project' | 'zone',
    ...defaults: (string | undefined)[]
  ): string | undefined => {
    const fromUnknownSetting = config[key] === undefined && provider.unknown.includes(key);
    const value = [config[key], ...(fromUnknownSetting ? defaults.slice(1) : defaults)].find(
      (each) => each !== undefined,
    );
    if (given.has(key) || (value === undefined && fromUnknownSetting)) return void unknown.push(key);
    return checkSegment(key, value);
  };
  const { project, zone } = provider.settings;
  const hunts = config.capacityOptions !== undefined || given.has('capacityOptions');
  const placement = {
    name: part('name'),
    project: part('project', project, prior?.project),
    zone: hunts ? undefined : part('zone', zone, prior?.zone),
  };
  return { config: { ...config, ...placement }, unknowns: given.with(unknown) };
}

const outputsOf = <M extends TpuModel>({ attributes }: ResourceType<M>): (keyof M & string)[] =>
  keysOf(attributes).filter((key) => isOutput(attributes[key])) as (keyof M & string)[];

function planNothing<M extends TpuModel>(
  type: ResourceType<M>,
  prior: M | undefined,
  config: M,
  unknowns: Unknowns,
): Plan<M> {
  if (!prior) return { planned: config, unknowns: unknowns.with(outputsOf(type)) };
  return {
    planned: { ...pick(prior, ['project', 'zone', 'ownerKey', ...outputsOf(type)]), ...config },
    unknowns,
  };
}

/** Under `keep`, Terraform has been told to take every attribute but the zone from the state. */
function planRestore<M extends TpuModel>(
  type: ResourceType<M>,
  prior: M,
  config: M,
  unknowns: Unknowns,
): Plan<M> {
  const { planned } = planNothing(type, prior, config, unknowns);
  const outputs = outputsOf(type).filter((key) => key !== 'nodeIds');
  return { planned, unknowns: unknowns.with([...outputs, ...(prior.capacityOptions ? ['zone'] : [])]) };
}

async function planCreate<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  proposal: Located<M>,
): Promise<Plan<M>> {
  const { config, unknowns, predecessor, privateData } = proposal;
  type.check(config, session.environment.clock.now());
  const wanted = pathsWantedBy(type, config, session.provider.settings.zone);
  if (predecessor) {
    if (privateData.observed && predecessor.state !== GONE)
      throw importNeverReplaces(predecessor, ['The plan is to replace it.']);
    if (isProtected(predecessor)) throw protectedFrom('replaced', predecessor);
    const held = pathsHeldBy(type, predecessor);
    const reused = new Set(wanted);
    if (isAbandoned(predecessor) && isLive(type, predecessor) && held.some((path) => reused.has(path))) {
      throw new Error(
        `${predecessor.name} has deletionPolicy ABANDON, so it would keep the name that its successor needs. Give the new TPU another name, or deploy with deletionPolicy DELETE first.`,
      );
    }
    // After a move its label is that of its first address, so the create would not know it as its own.
    if (predecessor.ownerKey !== config.ownerKey) session.names.noteOccupied(held);
    session.names.release(config.ownerKey, held);
    if (!isAbandoned(predecessor))
      session.names.free(
        config.ownerKey,
        held.filter((path) => !reused.has(path)),
        isLive(type, predecessor),
      );
  }
  session.names.checkCreatable(config.ownerKey, wanted);
  session.names.take(config.ownerKey, wanted);
  if (predecessor) await checkOffered(session, type, { prior: predecessor, config, unknowns });
  return {
    planned: config,
    unknowns: unknowns.with([...outputsOf(type), ...(config.zone ? [] : ['zone'])]),
    succession: predecessor && { ...privateData.succession, ownerKey: config.ownerKey },
  };
}

async function planChange<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  proposal: Located<M> & { readonly prior: M },
): Promise<Plan<M>> {
  const { prior, config, unknowns, privateData } = proposal;
  const phase = phaseInState(type, prior);
  if (isLive(type, prior)) session.names.noteOccupied(pathsHeldBy(type, prior));
  const { warnings, grantedOption, ...compared } =
    privateData.observed && prior.state !== GONE
      ? await compareWithGoogle(session, type, proposal)
      : compareWithPrior(session, type, proposal);
  const now = session.environment.clock.now();
  const expiresAfter = unknowns.has('expiresAfter') ? prior.expiresAfter : config.expiresAfter;
  // A pending entry with requests left is for its hunt to finish, whatever has become of the best of them.
  const isOver = hasEnded(phase) && !(prior.pending && prior.attempts);
  const isRunOver = isOver && !prior.pending && (await hasRunEnded(session, config));
  // An edit of a TPU that was released waits in the state for the next run.
  const changed = isRunOver && prior.state === GONE ? [] : compared.changed;
  const end = isOver
    ? planForEnded(proposal, endedAfterExpiry(prior, expiresAfter, now), isRunOver)
    : undefined;
  const replace = [...changed, ...(end?.replaces ? ['state'] : [])];
  if (end?.warning) warnings.push(end.warning);
  if (!end && replace.length === 0 && config.runUrl && !prior.runUrl)
    warnings.push(runStartsAtNextBoot(prior));
  if (!end && prior.healthReason) warnings.push(notHealthy(prior));
  if (replace.length > 0 && isProtected(prior))
    throw protectedFrom(`replaced for its ${replace.join(', ')}`, prior);
  if (changed.length > 0) warnings.push(...consentTo(type, proposal, changed));
  if (!end && replace.length === 0 && isPast(prior.grantTime, expiresAfter, now))
    warnings.push(pastExpiry(prior));

  const outputs = outputsOf(type);
  // The label on the TPU was made from the first owner key, so a move within the stack keeps that.
  const kept = {
    ...pick(prior, outputs),
    zone: config.zone ?? prior.zone,
    ownerKey: prior.ownerKey || config.ownerKey,
  };
  const spellings = replace.length === 0 && !privateData.observed && priorSpellings(type, proposal);
  const planned = { ...config, ...spellings, ...kept, grantedOption };
  const goesOn = replace.length === 0 && !end && isUnfinished(session, type, prior, config);
  if (replace.length === 0) {
    const wanted = goesOn ? pathsWantedBy(type, config, session.provider.settings.zone) : [];
    session.names.take(config.ownerKey, [...pathsHeldBy(type, prior), ...wanted]);
  }
  if (replace.length === 0 && !goesOn) {
    const affected = type.inPlace?.affectedOutputs(prior, config, (path) => unknowns.has(path)) ?? [];
    const mayRelabel =
      changesLabels(type, prior, config) ||
      unknowns.has('expiresAfter') ||
      unknowns.has('deletionProtection');
    return {
      planned,
      unknowns: unknowns.with([...affected, ...(mayRelabel ? ['labelsOutdated'] : [])]),
      warnings,
    };
  }
  // An unknown output can replace the resources that refer to it, so outputs that cannot change are kept known.
  const mayMove = config.capacityOptions !== undefined && !privateData.observed;
  const known = mayMove
    ? ['nodeIds']
    : ['nodeIds', 'id', 'capacityType', ...(prior.pending ? [] : ['createTime'])];
  const unknown = [
    ...outputs.filter((key) => !known.includes(key) || planned[key] === undefined),
    ...(mayMove ? ['zone'] : []),
  ];
  const succession = replace.length > 0 ? successionOf(session, type, proposal, changed) : undefined;
  return { planned, unknowns: unknowns.with(unknown), replace, warnings, succession };
}

/** Whether the apply has to go on waiting, or trying capacity options. */
function isUnfinished<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  prior: M,
  config: M,
): boolean {
  const phase = phaseInState(type, prior);
  if (prior.pending || phase === 'running') return prior.pending === true;
  if (phase === 'creating' || type.waitsUntilRunning(config)) return true;
  if (!config.capacityOptions || phase !== 'queued') return false;
  const candidates = candidatesOf(type, config, session.provider.settings.zone);
  return !candidates.some(
    (each) =>
      each.zone === prior.zone &&
      each.capacityType === prior.capacityType &&
      isSameHardware(each.hardware, grantedHardware(type, prior)) &&
      mayStayQueued(each, candidates),
  );
}
