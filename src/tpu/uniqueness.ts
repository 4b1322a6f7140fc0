import type { TpuEntry } from '../app/inventory';
import type { Rule } from '../app/stack-checks';
import { addressOf } from '../terraform/stack-index';
import { isKnown } from '../terraform/tokens';

export const uniqueNames: Rule = (review) => {
  const holdersByCollection = new Map<string, Map<string, { tpu: TpuEntry; prop: string }>>();
  for (const tpu of review.tpus) {
    if (tpu.places[0].groups.every(({ slices }) => slices === 0)) continue;
    const zones = new Set(tpu.places.map(({ placement }) => `${placement.project} ${placement.zone}`));
    for (const [zone, { collection, prop, names }] of [...zones].flatMap((each) =>
      tpu.claims.map((claim) => [each, claim] as const),
    )) {
      const key = `${zone} ${collection}`;
      const holders = holdersByCollection.get(key) ?? new Map<string, { tpu: TpuEntry; prop: string }>();
      holdersByCollection.set(key, holders);
      const claim = { tpu, prop };
      const taken = names.find((name) => holders.has(name));
      const other = taken === undefined ? undefined : holders.get(taken)!;
      names.filter(isKnown).forEach((name) => holders.set(name, claim));
      if (!other) continue;
      for (const [at, against] of [
        [claim, other],
        [other, claim],
      ]) {
        const remedy = `${against.tpu.construct.node.path} has that name in the same project and zone. Rename one.`;
        review.problemsOf(at.tpu.construct).at(at.prop).refuse('DUPLICATE_NAME', taken, remedy);
      }
    }
  }
};

// cdktf drops punctuation from ids, and then silently merges resources with equal addresses.
export const uniqueAddresses: Rule = (review) => {
  const holders = new Map<string, TpuEntry>();
  for (const tpu of review.ownTpus.filter(({ resources }) => resources.length > 0)) {
    const address = addressOf(tpu.resources[0]);
    const cause = holders.has(address)
      ? `is also that of ${holders.get(address)!.construct.node.path}`
      : !/\.[A-Za-z_]/.test(address) && 'must start with a letter or _ after the dot';
    if (cause) {
      review
        .problemsOf(tpu.construct)
        .refuse(
          'INVALID_ADDRESS',
          address,
          `Its Terraform address, ${address}, ${cause}. Change the construct's id.`,
        );
    }
    holders.set(address, tpu);
  }
};
