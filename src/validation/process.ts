/** Readers for what starts a process. A secret that is put in the wrong place is not repeated in the error. */
import { isKnown } from '../terraform/tokens';
import type { Problems } from './problems';
import { knownAtSynth, listOf, mapOf, type Reader, refine, word } from './readers';

export const HIDDEN = '(hidden)';
const SECRET_LIKE =
  /(^|_)(HF_TOKEN|HUB_TOKEN|(ACCESS|API|AUTH)_TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET|PRIVATE)_KEY)$/i;

/** A map from variables' names, in their order, so that the order in the code changes nothing. */
export function variablesOf<T>(
  item: (name: string) => Reader<T>,
  example: string,
): Reader<Record<string, T>> {
  return (value, problems) => {
    if ((typeof value === 'string' && isKnown(value)) || Array.isArray(value))
      return problems.refuse('WRONG_TYPE', HIDDEN, `Pass an object, such as ${example}.`);
    const names = knownAtSynth(mapOf(() => ''))(value, problems);
    if (!names) return undefined;
    const entries = Object.keys(names)
      .sort()
      .map((name): [string, T | undefined] => [
        name,
        /^[A-Za-z_][\w.-]*$/.test(name) && name !== '__proto__'
          ? item(name)((value as Record<string, unknown>)[name], problems.at(name))
          : problems
              .at(name)
              .refuse(
                'INVALID_NAME',
                HIDDEN,
                'Rename the variable: a letter or _, then letters, digits and _ . -.',
              ),
      ]);
    return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== undefined));
  };
}

/** `reference` shows what the construct's `secrets` takes. */
export function warnIfSecret(name: string, value: unknown, reference: string, problems: Problems): void {
  if (!SECRET_LIKE.test(name) || value === '' || !isKnown(value)) return;
  const remedy = `It looks like a secret, and would be written to the JSON and the state. Use secrets: { ${name}: ${reference} }.`;
  problems.warn('SECRET_IN_ENV', HIDDEN, remedy);
}

export const image = refine(word, (value, problems) =>
  /^(?:[\w.-]+(?::\d+)?\/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?(?:@\w+:[\da-f]{32,})?$/.test(value)
    ? value
    : problems.refuse(
        'INVALID_VALUE',
        value,
        'Write it as REGISTRY/NAME:TAG, with a lower-case name and no https://.',
      ),
);

export const argumentsOf =
  (argument: Reader<string>): Reader<string[]> =>
  (value, problems) =>
    typeof value === 'string'
      ? problems.refuse(
          'WRONG_TYPE',
          value,
          "Pass a list of words. For a shell line, that is ['bash', '-c', LINE].",
        )
      : listOf((each, at) => argument(typeof each === 'number' ? String(each) : each, at))(value, problems);
