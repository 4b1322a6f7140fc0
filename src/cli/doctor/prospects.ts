/** What Google says of each place in which a TPU is asked for: whether the zone has the type, and which quotas limit it. */
import { shapeOfType, zonesOf } from '../../catalog/shapes';
import { regionOfZone } from '../../formats/resource-paths';
import { ApiError } from '../../tpu-api/errors';
import { hasMachineType } from '../google/compute-engine';
import type { Google } from '../google/google';
import { limitsIn, type QuotaLimit, quotaMetric } from '../google/service-usage';
import type { Demand, Place } from './demands';
import { type Finding, some, stops, unique, word } from './finding';
import type { Holdings } from './holdings';
import { Doubt, type Inquiry } from './inquiry';
import type { Charge } from './ledger';
import type { Metric, Use } from './quota-metrics';

export interface Prospect {
  /** Undefined for one that is a reference. */
  readonly place?: Place;
  /** Why the zone cannot give it at all. */
  readonly refusal?: Finding;
  readonly doubts: Finding[];
  /** What one copy takes. */
  readonly charges: Charge[];
  /** What autoscaling may add to that. */
  readonly growth: Charge[];
}

async function refusalOf(
  { google, api }: Demand,
  zone: string,
  type: string,
  inquiry: Inquiry,
): Promise<Finding | Doubt | undefined> {
  const { project } = google;
  return inquiry.ask(google, api, `${zone} ${type}`, async (connection) => {
    const fault = `${zone} does not offer ${type}.`;
    if (api === 'compute') {
      const list = `gcloud compute machine-types list --project=${word(project)} --filter=name=${word(type)}`;
      return (await hasMachineType(connection, project, zone, type))
        ? undefined
        : stops('types', fault, `Use one of the zones in \`${list}\`.`);
    }
    try {
      if (await google.tpus.offers('acceleratorTypes', { project, zone, name: type })) return undefined;
    } catch (error) {
      if (!(error instanceof ApiError) || error.diagnosis.cause !== 'location-policy') throw error;
      return stops(
        'types',
        `Project ${project} may not use ${zone}, or there is no such zone.`,
        error.diagnosis.remedy,
      );
    }
    const others = zonesOf(shapeOfType(type)).filter((each) => each !== zone);
    const list = `gcloud compute tpus accelerator-types list --project=${word(project)} --zone=${word(zone)}`;
    return stops(
      'types',
      fault,
      `Use ${others.length > 0 ? `another zone, such as ${others.slice(0, 3).join(', ')}, or ` : ''}a type in \`${list}\`.`,
    );
  });
}

async function limitsOf(
  google: Google,
  { name, family }: Metric,
  zone: string,
  inquiry: Inquiry,
): Promise<QuotaLimit[] | Doubt> {
  const metric = await inquiry.ask(google, 'service-usage', name, (connection) =>
    quotaMetric(connection, google.project, name),
  );
  if (metric instanceof Doubt) return metric;
  const limits = metric ? limitsIn(metric, zone, family) : [];
  return limits.length > 0
    ? limits
    : new Doubt(`Google shows no quota ${name} in project ${google.project}.`);
}

/** `neighbours` are the TPUs that will still be there after the deploy. */
export async function prospectOf(
  demand: Demand,
  place: Place | Doubt,
  neighbours: Holdings | Doubt,
  inquiry: Inquiry,
): Promise<Prospect> {
  const nothing = { doubts: [], charges: [], growth: [] };
  if (place instanceof Doubt) return { ...nothing, doubts: [place.about('types', 'quota')] };
  const { google, names } = demand;
  const { zone, types, uses, atMost } = place;
  const offers = (
    await Promise.all(unique(types).map((type) => refusalOf(demand, zone, type, inquiry)))
  ).flatMap((each) => each ?? []);
  const refusal = offers.find((each): each is Finding => !(each instanceof Doubt));
  if (refusal) return { ...nothing, place, refusal };

  const doubts = offers.filter((each) => each instanceof Doubt).map((doubt) => doubt.about('types'));
  const doubt = (about: Doubt): [] => (doubts.push(about.about('quota')), []);
  if (uses instanceof Doubt) return { ...nothing, place, doubts, charges: doubt(uses) };
  if (uses.length === 0) return { ...nothing, place, doubts };
  // One copy that does not fit, or one that exceeds the whole limit, is a fault in spite of these.
  if (names instanceof Doubt) doubt(names);
  const missed =
    neighbours instanceof Doubt
      ? []
      : neighbours.unreachable.filter((each) => regionOfZone(each) === regionOfZone(zone));
  if (neighbours instanceof Doubt) doubt(neighbours);
  if (missed.length > 0)
    doubt(new Doubt(`Google could not list the TPUs in ${some(missed)}. Try again later.`));

  const chargesOf = async ({ metric, amount, fallback }: Use): Promise<Charge[]> => {
    const limits = await limitsOf(google, metric, zone, inquiry);
    if (limits instanceof Doubt) return doubt(limits);
    if (fallback && limits.some(({ limit }) => limit === 0)) return chargesOf({ metric: fallback, amount });
    const all = neighbours instanceof Doubt ? [] : neighbours.all;
    return limits.map((limit) => ({ ...limit, project: google.project, metric, amount, neighbours: all }));
  };
  const charges = (await Promise.all(uses.map(chargesOf))).flat();
  const more = (atMost?.amount ?? 0) - uses[0].amount;
  return {
    place,
    doubts,
    charges,
    growth: more > 0 ? charges.map((charge) => ({ ...charge, amount: more })) : [],
  };
}
