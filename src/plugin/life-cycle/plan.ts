import { isDeepStrictEqual } from 'node:util';
import { holdsUnknown, isUnknown, mapValues, UNKNOWN, type Values } from '../protocol/values';
import { canonical, pick } from '../resources/api-form';
import { differences } from '../resources/differences';
import type { Kind } from '../resources/kind';
import { checkSegment, placeOf } from '../resources/place';
import { protectedFrom } from './delete';
import { Job, type Notice, type Session } from './job';
import { describeEnd } from './settle';

export interface Change {
  readonly prior: Values | null;
  readonly config: Values | null;
  readonly isObserved: boolean;
}

export interface Plan {
  readonly planned: Values | null;
  /** The attributes that force a replacement. */
  readonly replace: string[];
  readonly warnings: Notice[];
}

function outputsOf(kind: Kind): string[] {
  return Object.keys(kind.attributes).filter(
    (name) => kind.attributes[name].computed && !kind.attributes[name].optional,
  );
}

export async function plan(
  session: Session,
  kind: Kind,
  { prior, config, isObserved }: Change,
): Promise<Plan> {
  if (!config) {
    if (prior?.deletion_protection) throw protectedFrom('destroyed', prior);
    return { planned: null, replace: [], warnings: [] };
  }
  const outputs = pick(prior ?? config, outputsOf(kind));
  const unknownOutputs = mapValues(outputs, () => UNKNOWN);
  const wanted = { ...config, ...placement(session, config, prior) };
  if (!prior) return { planned: { ...wanted, ...unknownOutputs }, replace: [], warnings: [] };

  const warnings: Notice[] = [];
  const moved = ['name', 'project', 'zone'].filter((name) => wanted[name] !== prior[name]);
  const changed = isObserved
    ? await unlikeGoogle(session, kind, prior, wanted, warnings)
    : unlikePrior(kind, prior, wanted);
  const replace = [...moved, ...changed, ...(kind.changes?.forcedReplacements(prior, wanted) ?? [])];
  const hasEnded = kind.hasEnded(prior);
  if (hasEnded && wanted.replace_when_ended !== false) {
    const isHeld = prior.deletion_protection && !wanted.deletion_protection;
    warnings.push({
      summary: describeEnd(prior),
      detail: isHeld ? 'The deploy after this one replaces it.' : 'It will be deleted and created again.',
    });
    if (!isHeld) replace.push('state');
  }
  if (replace.length > 0 && prior.deletion_protection)
    throw protectedFrom(`replaced for its ${replace.join(', ')}`, prior);

  const waits =
    replace.length > 0 ||
    (!hasEnded && (prior.pending || !kind.isSettled({ ...wanted, state: prior.state })));
  const identity = pick(prior, ['id', 'create_time', 'node_ids']);
  // The label on the TPU was made from the first owner_key, so a move within the stack keeps that.
  const owner = { owner_key: prior.owner_key ?? wanted.owner_key };
  return {
    planned: { ...wanted, ...owner, ...outputs, ...(waits && { ...unknownOutputs, ...identity }) },
    replace,
    warnings,
  };
}

function placement({ settings }: Session, config: Values, prior: Values | null): Values {
  return mapValues(pick(config, ['name', 'project', 'zone']), (own, key) => {
    const attribute = key as 'project' | 'zone';
    const value =
      own ?? settings[attribute] ?? prior?.[key] ?? (settings.unknown.includes(key) ? UNKNOWN : undefined);
    return isUnknown(value) ? value : checkSegment(attribute, value);
  });
}

function unlikePrior(kind: Kind, prior: Values, wanted: Values): string[] {
  const place = placeOf(prior);
  const request = (values: Values, name: string): string =>
    canonical(kind.withImpliedIds(kind.body(pick(values, [name]), place, 'v2'), place));
  return kind.fixed
    .filter((name) => !isDeepStrictEqual(wanted[name], prior[name]))
    .filter((name) => holdsUnknown(wanted[name]) || request(wanted, name) !== request(prior, name));
}

async function unlikeGoogle(
  session: Session,
  kind: Kind,
  prior: Values,
  wanted: Values,
  warnings: Notice[],
): Promise<string[]> {
  const unknown = kind.fixed.filter((name) => holdsUnknown(wanted[name]));
  const fixed = pick(
    wanted,
    kind.fixed.filter((name) => !unknown.includes(name)),
  );
  const job = new Job(session, kind, { ...placeOf(prior), ...fixed }, 'read');
  const [request, remote] = [kind.body(fixed, job.place, job.version), (await job.fetch()) ?? {}].map(
    (body) => kind.withImpliedIds(body, job.place),
  );
  const lines = differences(request, { ...remote, dataDisks: undefined });
  if (lines.length === 0) return unknown;
  const detail = `${lines.join('\n')}\n\nTo keep it, make the code say what Google has.`;
  warnings.push({ summary: `${prior.name} is not what the code asks for, and will be replaced`, detail });
  // Terraform honours only a path whose value changes, which that of state then does.
  return [...unknown, 'state'];
}
