/** Readers for a container's environment. A secret that is put in the wrong place is not repeated in the error. */
import { manifestText } from '../gke/kubernetes/text';
import { isKnown } from '../terraform/tokens';
import { Problems } from '../validation/problems';
import { knownAtSynth, mapOf, objectOf, type Reader, refine, word } from '../validation/readers';
import { dottedName } from './kubernetes-names';

/** An entry of a Kubernetes Secret that exists in the workload's namespace. */
export interface SecretKeyRef {
  /** The Secret's name. */
  readonly name: string;
  /**
   * The entry's key.
   * @default - the name of the variable
   */
  readonly key?: string;
}

const HIDDEN = '(hidden)';
const SECRET_LIKE =
  /(^|_)(HF_TOKEN|HUB_TOKEN|(ACCESS|API|AUTH)_TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET|PRIVATE)_KEY)$/i;

/** A map from variables' names, in their order, so that the order in the code changes nothing. */
function variablesOf<T>(item: (name: string) => Reader<T>, example: string): Reader<Record<string, T>> {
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

export function warnIfSecret(name: string, value: unknown, problems: Problems): void {
  if (!SECRET_LIKE.test(name) || value === '' || !isKnown(value)) return;
  const remedy = `It looks like a secret, and would be written to the JSON and the state. Use secrets: { ${name}: { name: 'A-SECRET' } }.`;
  problems.warn('SECRET_IN_ENV', HIDDEN, remedy);
}

export const environment = variablesOf<string>(
  (name) => (value, problems) => {
    warnIfSecret(name, value, problems);
    return manifestText(typeof value === 'number' ? String(value) : value, problems);
  },
  "{ JAX_PLATFORMS: 'tpu' }",
);

const secretKeyRef = objectOf<SecretKeyRef>(
  {
    name: dottedName(253),
    key: refine(word, (key, problems) =>
      /^[\w.-]{1,253}$/.test(key)
        ? key
        : problems.refuse('INVALID_NAME', key, 'Use letters, digits and _ . -.'),
    ),
  },
  { required: { name: "'hugging-face'" } },
);

export const secrets = variablesOf<SecretKeyRef>(
  () => (value, problems) => {
    const unshown = Problems.root('');
    const read = secretKeyRef(value, unshown);
    if (!unshown.refused) return read;
    const remedy =
      "Pass { name, key } of a Kubernetes Secret, such as { name: 'hugging-face', key: 'token' }, and never the secret itself.";
    return problems.refuse('INVALID_VALUE', HIDDEN, remedy);
  },
  "{ HF_TOKEN: { name: 'hugging-face' } }",
);
