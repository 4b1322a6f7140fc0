import { closest, distance } from 'fastest-levenshtein';

const MOST_LISTED = 16;
const NEAREST_LISTED = 4;

/** The choice nearest in spelling. */
export function nearest(typed: string, choices: readonly string[]): string {
  const folded = choices.map((choice) => choice.toLowerCase());
  return choices[folded.indexOf(closest(typed.toLowerCase(), folded))];
}

export function didYouMean(given: string, choices: readonly string[]): string {
  const typed = given.slice(0, 100);
  const guess = nearest(typed, choices);
  const isClose = distance(typed.toLowerCase(), guess.toLowerCase()) <= Math.max(2, guess.length / 2);
  if (isClose) return `Did you mean ${guess}?`;
  if (choices.length <= MOST_LISTED) return `Use one of: ${choices.join(', ')}.`;
  const away = (choice: string): number =>
    distance(typed.toLowerCase(), choice.toLowerCase()) / choice.length;
  const best = choices.toSorted((a, b) => away(a) - away(b)).slice(0, NEAREST_LISTED);
  return `The nearest of ${choices.length} are ${best.join(', ')}.`;
}
