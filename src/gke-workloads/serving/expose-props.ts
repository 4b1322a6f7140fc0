import {
  choice,
  knownAtSynth,
  listOf,
  notEmpty,
  objectOf,
  plainFlag,
  refine,
  refuseEach,
} from '../../validation/readers';
import { cidr } from '../../validation/values';
import { DAY, periodUpTo } from './rollout-props';

/** The kind of load balancer in front of a service. */
export enum ExposeType {
  /** A network load balancer, which passes connections through on the service's port, and cuts none. */
  LOAD_BALANCER = 'LOAD_BALANCER',
  /** A regional application load balancer on port 80, which spreads each request by itself. */
  GATEWAY = 'GATEWAY',
}

/** A service's address outside its cluster. Another `type` or `public` gives it another address. */
export interface Expose {
  /**
   * A load balancer or a gateway.
   * @default ExposeType.LOAD_BALANCER
   */
  readonly type?: ExposeType;
  /**
   * Opens it to the internet, over plain HTTP. Nothing asks for a login unless the server does.
   * @default - false: only the cluster's network can reach it, from its region
   */
  readonly public?: boolean;
  /**
   * The only IPv4 ranges that may connect to a load balancer.
   * @default - any that can reach it
   */
  readonly allowFrom?: string[];
  /**
   * How long a gateway lets one answer take, up to a day.
   * @default '1h'
   */
  readonly timeout?: string;
}

export const expose = refine(
  objectOf<Expose>({
    type: knownAtSynth(choice(Object.values(ExposeType))),
    public: plainFlag,
    allowFrom: refine(listOf(cidr()), notEmpty('Kubernetes takes an empty list for everyone. Name a range.')),
    timeout: periodUpTo(DAY),
  }),
  (read, problems) => {
    if (read.type === ExposeType.GATEWAY)
      refuseEach(
        read,
        ['allowFrom'],
        'A gateway has no such list. Use a load balancer, or patch in a Cloud Armor policy.',
        problems,
      );
    else if (!problems.at('type').refused)
      refuseEach(read, ['timeout'], 'A load balancer cuts no answer. Leave it out.', problems);
    return read;
  },
);
