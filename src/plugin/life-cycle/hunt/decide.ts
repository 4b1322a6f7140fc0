/** The hunt's rules, as one function from what is known to what is to be done. It makes no call and keeps nothing. */
import { isGranted } from '../../../tpu-api/status';
import { bestOf, type Ranked } from '../ranking';

/** What is known of one request. Its phase is `creating` until Google shows it, and `ended` once it is gone. */
export interface Standing extends Ranked {
  readonly zone: string;
  /** Unset when no option wants it any more. */
  readonly round?: number;
  /** Its create is still to be sent. */
  readonly isUnsent: boolean;
  /** False only for what has never been sent. */
  readonly mayExist: boolean;
  /** A read in this hunt has shown what it is. */
  readonly isSeen: boolean;
  /** The deploy may end with it as it is, if it is the only one. */
  readonly isEnough: boolean;
  /** Its option's `waitFor` has passed. */
  readonly isOverdue: boolean;
  /** Its create went unanswered, or it has taken too long to go. It is watched, but no other zone waits for it. */
  readonly isStalled: boolean;
  /** `lasting` once its zone has failed for so long that the hunt may end without it. */
  readonly trouble: 'none' | 'recent' | 'lasting';
}

/** `withdraw` cannot reach a grant. `delete` is for the later of two. `drop` forgets what was never sent. */
export type Order = 'send' | 'look' | 'withdraw' | 'delete' | 'drop' | 'wait';

export interface Decision<S> {
  /** The request that the hunt ends with, if nothing changes. */
  readonly kept?: S;
  readonly orders: Map<S, Order>;
  /** The round whose candidates are to be asked now. */
  readonly ask?: number;
  /**
   * `won`: `kept` is the only one. `lost`: there is none, and nowhere left to ask. `stuck`: only zones that keep
   * failing are left to wait for. `unwanted`: `kept` is a grant that no option allows, and only a plan may give it back.
   */
  readonly outcome?: 'won' | 'lost' | 'stuck' | 'unwanted';
}

const isWanted = ({ round }: Standing): boolean => round !== undefined;

/** `unasked` has the round of each candidate that is still to be asked, in their order. */
export function decide<S extends Standing>(all: readonly S[], unasked: readonly number[]): Decision<S> {
  const best = bestOf(all.filter(({ mayExist }) => mayExist));
  const kept = best && (isGranted(best.phase) || best.hasDoneItsJob) ? best : undefined;
  // One name can exist once in a zone, so a create there waits for what the hunt still has in it.
  const blockerOf = (each: S): S | undefined =>
    each.mayExist ? undefined : all.find((other) => other.mayExist && other.zone === each.zone);
  const holdsRound = (each: S): boolean => {
    const { isStalled, trouble, isUnsent, isOverdue, isGivenUp } = blockerOf(each) ?? each;
    const isQueueing = isWanted(each) && !isUnsent && !isOverdue && !isGivenUp;
    return !isStalled && (trouble === 'none' || (trouble === 'recent' && isQueueing));
  };
  const holders = all.filter(holdsRound);
  const next =
    holders.length === 0 ? unasked[0] : unasked.find((round) => holders.some((each) => each.round === round));
  const ask = kept ? undefined : next;

  const isHopeless = (each: S): boolean => (blockerOf(each) ?? each).trouble === 'lasting';
  const isAtRest = (each: S): boolean => isHopeless(each) || (each === best && each.isEnough && each.isSeen);
  const isAtEnd = ask === undefined && all.every(isAtRest);
  const orderFor = (each: S): Order => {
    if (each.mayExist) return orderForExisting(each, kept);
    const isPassedOver = ask !== undefined && each.round !== ask && !holdsRound(each);
    if (kept || !isWanted(each) || isPassedOver || isAtEnd) return 'drop';
    return blockerOf(each) ? 'wait' : 'send';
  };
  const orders = new Map(all.map((each) => [each, orderFor(each)]));

  if (
    kept &&
    !isWanted(kept) &&
    isGranted(kept.phase) &&
    all.every((each) => each.isSeen || !holdsRound(each))
  )
    return { kept, orders: new Map(), outcome: 'unwanted' };
  if (!isAtEnd || all.some(({ mayExist }) => !mayExist)) return { kept, orders, ask };
  if (all.length === 0) return { orders, outcome: 'lost' };
  const isWon = all.length === 1 && best?.isEnough && best.isSeen;
  return { kept: best, orders, outcome: isWon ? 'won' : 'stuck' };
}

function orderForExisting<S extends Standing>(each: S, kept: S | undefined): Order {
  if (each === kept) return 'look';
  // A grant that no option allows beats nothing, since the next plan may replace it.
  const isBeaten = kept !== undefined && (isWanted(kept) || kept.hasDoneItsJob);
  if (each.phase === 'running') return isBeaten && each.isSeen && kept.isSeen ? 'delete' : 'look';
  if (each.phase === 'ended') return 'withdraw';
  if (each.phase === 'queued') return isBeaten || each.isOverdue || !isWanted(each) ? 'withdraw' : 'look';
  return each.isUnsent && !kept && isWanted(each) ? 'send' : 'look';
}
