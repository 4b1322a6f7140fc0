/** Whether each TPU of the stack has a place that offers its type and has quota for it. */
import { lastSegment } from '../../formats/resource-paths';
import type { StateResource } from '../stack/state';
import type { Demand, Place } from './demands';
import { type Finding, groupedBy, note, ok, some, stops, unique } from './finding';
import { type Holding, holdingsBeside } from './holdings';
import { Doubt, type Inquiry } from './inquiry';
import { Ledger } from './ledger';
import { type Prospect, prospectOf } from './prospects';
import type { Use } from './quota-metrics';

interface Candidate {
  readonly demand: Demand;
  /** How many of its copies the deploy has to ask for. */
  readonly copies: number;
  /** What the others hold. */
  readonly kept: Holding[];
  readonly prospects: Prospect[];
}

const total = (uses: Use[]): number => uses.reduce((sum, { amount }) => sum + amount, 0);

/** Whether the TPU is what the place asks for, so that a deploy asks for nothing. A stopped one holds no quota. */
const serves = (holding: Holding, place: Place | Doubt): boolean =>
  !(place instanceof Doubt) &&
  !holding.hasEnded &&
  holding.zone === place.zone &&
  unique(holding.types).join() === unique(place.types).join() &&
  holding.capacityType === (place.capacityType ?? holding.capacityType) &&
  (place.uses instanceof Doubt || holding.uses.length === 0 || total(holding.uses) >= total(place.uses));

/** The names at Google of the TPUs in the state. */
const namesIn = (deployed: StateResource[]): string[] =>
  deployed
    .filter(({ type }) =>
      /^(tpuapi_|google_tpu_|google_compute_instance(_group_manager)?$|google_container_node_pool$)/.test(
        type,
      ),
    )
    .flatMap(({ instances }) =>
      instances.map(({ attributes }) => attributes as { name?: string; cluster?: string }),
    )
    .map(({ name = '', cluster }) => (cluster ? `${lastSegment(cluster)}/${name}` : name));

/** The demands share a project and a set of quotas. */
async function candidatesOf(
  demands: Demand[],
  deployed: StateResource[],
  inquiry: Inquiry,
): Promise<Candidate[]> {
  const holdings = await holdingsBeside(demands[0], inquiry);
  const all = holdings instanceof Doubt ? [] : holdings.all;
  const byName = new Map(groupedBy(all, ({ name }) => name).map((same) => [same[0].name, same]));
  const inState = new Set(namesIn(deployed));
  const [staying, leaving] = [new Set<Holding>(), new Set<Holding>()];
  const counted = demands.map((demand) => {
    const { names, places } = demand;
    const named = names instanceof Doubt ? [] : names.map((name) => byName.get(name) ?? []);
    const kept = named.flatMap(
      (same) => same.find((holding) => places.some((place) => serves(holding, place))) ?? [],
    );
    kept.forEach((each) => staying.add(each));
    // A TPU of the same name in another zone may be another stack's.
    const isReplaced = ({ zone }: Holding): boolean =>
      places.some((place) => !(place instanceof Doubt) && place.zone === zone);
    named
      .flat()
      .filter(isReplaced)
      .forEach((each) => leaving.add(each));
    return { demand, kept, copies: names instanceof Doubt ? 1 : names.length - kept.length };
  });
  // What the stack has and no longer asks for is deleted, which frees its quota.
  const stays = (each: Holding): boolean =>
    staying.has(each) || !(leaving.has(each) || inState.has(each.name));
  const neighbours = holdings instanceof Doubt ? holdings : { ...holdings, all: all.filter(stays) };
  return Promise.all(
    counted.map(async (each) => {
      const asked = each.copies > 0 ? each.demand.places : [];
      return {
        ...each,
        prospects: await Promise.all(
          asked.map((place) => prospectOf(each.demand, place, neighbours, inquiry)),
        ),
      };
    }),
  );
}

function granted({ place, doubts }: Prospect): Finding[] {
  if (!place) return doubts;
  const isReserved = Array.isArray(place.uses) && place.uses.length === 0;
  return [
    ...doubts,
    ok('types', `${some(place.types)} in ${place.zone}`),
    ...(isReserved ? [ok('quota', `a reservation in ${place.zone}, whose room is not checked`)] : []),
  ];
}

/** Gives each copy the first place that has room, as a deploy's hunt would. A place that is sure goes before one in doubt. */
function placeAmongOptions({ demand: { address }, copies, prospects }: Candidate, ledger: Ledger): Finding[] {
  const faultOf = ({ refusal, charges }: Prospect): Finding | undefined => {
    const [shortfall] = ledger.shortfallsWith(charges);
    return refusal ?? (shortfall && stops('quota', `The stack needs ${shortfall.message}`, shortfall.remedy));
  };
  const closed = prospects
    .flatMap((prospect) => faultOf(prospect) ?? [])
    .map(({ checks, message }) => note(checks, `${message} So ${address} has fewer options.`));
  const ranked = [...prospects].sort((a, b) => Math.sign(a.doubts.length) - Math.sign(b.doubts.length));
  const chosen = new Set<Prospect>();
  for (let copy = 0; copy < copies; copy++) {
    const prospect = ranked.find((each) => !faultOf(each));
    if (!prospect) {
      const subject =
        copy > 0
          ? `Only ${copy} of the ${copies} new TPUs of ${address} fit its capacityOptions.`
          : `None of the capacityOptions of ${address} can be had.`;
      const faults = prospects.map((each) => faultOf(each)!);
      const message = `${subject} ${unique(faults.map((fault) => fault.message)).join(' ')}`;
      return [stops(unique(faults.flatMap(({ checks }) => checks)), message, faults[0].remedy)];
    }
    ledger.add(prospect.charges);
    chosen.add(prospect);
  }
  return [...closed, ...[...chosen].flatMap(granted)];
}

export async function checkTpus(
  demands: Demand[],
  deployed: StateResource[],
  inquiry: Inquiry,
): Promise<Finding[]> {
  const sharing = groupedBy(demands, ({ api, google }) => `${api} ${google.project}`);
  const candidates = (await Promise.all(sharing.map((each) => candidatesOf(each, deployed, inquiry)))).flat();
  const findings = candidates
    .filter(({ kept }) => kept.length > 0)
    .flatMap(({ kept }) => [
      ...kept.map(({ types, zone }) => ok('types', `${some(types)} in ${zone}`)),
      ok('quota', 'what is deployed has its quota'),
    ]);

  // Those that have no choice come first, so that the others take what is left.
  const ledger = new Ledger();
  const fixed = candidates.filter(({ prospects }) => prospects.length === 1);
  const timesCopies = (kind: 'charges' | 'growth'): Prospect['charges'] =>
    fixed.flatMap(({ prospects: [only], copies }) =>
      only[kind].map((charge) => ({ ...charge, amount: charge.amount * copies })),
    );
  const shortfalls = ledger.shortfallsWith(timesCopies('charges'));
  findings.push(
    ...shortfalls.map(({ message, remedy }) => stops('quota', `The stack needs ${message}`, remedy)),
  );
  ledger.add(timesCopies('charges'));
  findings.push(...fixed.flatMap(({ prospects: [only] }) => only.refusal ?? granted(only)));
  for (const each of candidates.filter(({ prospects }) => prospects.length > 1))
    findings.push(...placeAmongOptions(each, ledger));

  if (shortfalls.length === 0) {
    const beyond = ledger.shortfallsWith(timesCopies('growth'));
    findings.push(
      ...beyond.map(({ message, remedy }) =>
        note('quota', `Autoscaling cannot reach its maximum of ${message}`, remedy),
      ),
    );
    if (beyond.length === 0) ledger.add(timesCopies('growth'));
  }
  return [...findings, ...ledger.room];
}
