/** `deletionProtection` and `expiresAfter` as labels on the TPU, where they hold without a state. */
import { EXPIRY_LABEL, MAX_LABELS, PROTECTION_LABEL } from '../contract/labels';
import { durationSeconds } from '../formats/duration';
import type { Node, NodeBody } from './node';

type Labels = Record<string, string>;

export interface Safeguards {
  readonly deletionProtection?: boolean;
  readonly expiresAfter?: string;
}

/** A lifetime in whole seconds, as its label has it. */
export const lifetimeText = (expiresAfter: string | undefined): string | undefined =>
  expiresAfter && `${Math.ceil(durationSeconds(expiresAfter) ?? NaN)}s`;

/** The labels with these safeguards and no others. Where the user's own fill the node, only the state holds protection. */
export function withSafeguards(
  labels: Labels = {},
  { deletionProtection, expiresAfter }: Safeguards,
): Labels {
  const { [PROTECTION_LABEL]: protection, [EXPIRY_LABEL]: expiry, ...result } = labels;
  if (expiresAfter) result[EXPIRY_LABEL] = lifetimeText(expiresAfter)!;
  if (deletionProtection && Object.keys(result).length < MAX_LABELS) result[PROTECTION_LABEL] = 'true';
  return result;
}

export function safeguardsOn({ labels = {} }: NodeBody = {}): Safeguards {
  return {
    deletionProtection: labels[PROTECTION_LABEL] === 'true' || undefined,
    expiresAfter: /^[1-9]\d*s$/.exec(labels[EXPIRY_LABEL] ?? '')?.[0],
  };
}

/** A request's own labels cannot change, so what counts is on the first of its nodes by name. */
export const labelBearerOf = (nodes: readonly Node[]): Node | undefined =>
  nodes.reduce<Node | undefined>(
    (first, node) => (first && first.name < node.name ? first : node),
    undefined,
  );

/** Google creates the nodes when it grants them. */
export const grantTimeOf = (nodes: readonly Node[]): string | undefined =>
  nodes.map(({ createTime }) => createTime).sort((a, b) => Date.parse(a) - Date.parse(b))[0];

export const isPast = (start: string | undefined, expiresAfter: string | undefined, now: number): boolean =>
  now >= Date.parse(start ?? '') + (durationSeconds(expiresAfter ?? '') ?? NaN) * 1000;

interface Times {
  readonly state?: string;
  readonly createTime?: string;
  readonly grantTime?: string;
}

/** For a TPU that has ended or vanished. A grant that nobody saw counts from the request, so none outlives its lifetime. */
export const endedAfterExpiry = (
  { state, createTime, grantTime }: Times,
  expiresAfter: string | undefined,
  now: number,
): boolean => isPast(grantTime ?? (state === 'FAILED' ? undefined : createTime), expiresAfter, now);
