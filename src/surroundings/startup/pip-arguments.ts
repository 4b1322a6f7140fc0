/** What pip's arguments need of a host. */
import { isKnown } from '../../terraform/tokens';

const FILE_FLAG = /^(?:-[rce]|--(?:requirement|constraint|editable))(?:[=\s]+|$)|^-[rce](?=\S)/;
const FLAG_WITH_VALUE =
  /^(-[fit]|--(find-links|(extra-)?index-url|target|prefix|root|cache-dir|src|log|report))$/;
const LOCAL = /^(\.{1,2}(\/|\[|$)|[/~])|^[^@\s]+\.(whl|tar\.gz|zip|txt)$/;

/** The files and folders that pip would read on the host. */
export function filesAmong(packages: readonly string[]): string[] {
  return packages
    .flatMap((each, index) => {
      const previous = packages[index - 1] ?? '';
      if (FILE_FLAG.test(each)) return each.replace(FILE_FLAG, '') || [];
      const followsFileFlag = FILE_FLAG.test(previous) && previous.replace(FILE_FLAG, '') === '';
      return followsFileFlag || (LOCAL.test(each) && !each.startsWith('-') && !FLAG_WITH_VALUE.test(previous))
        ? each
        : [];
    })
    .filter((path) => isKnown(path) && !/^[\w+]+:/.test(path));
}

/** The first minor version of JAX that needs each minor version of Python 3. */
const JAX_NEEDS = [
  { jax: 11, python: 12 },
  { jax: 7, python: 11 },
];
export const PYTHON_FOR_CURRENT_JAX = `3.${JAX_NEEDS[0].python}`;

/** The requirement of JAX that a Python cannot meet, or for which pip would settle on a release of before July 2025. */
export function jaxTooNewFor(
  python: string,
  packages: readonly string[],
): { requirement: string; isUnmet: boolean } | undefined {
  const minor = Number(python.split('.')[1]);
  for (const requirement of packages) {
    const [, versions] = /^jax(?:lib)?\s*(?:\[[^\]]*\])?\s*($|[<>=~!].*)/i.exec(requirement) ?? [];
    if (versions === undefined || !isKnown(requirement)) continue;
    const least = Number(/(?:[>=~]=|>)\s*0\.(\d+)/.exec(versions)?.[1] ?? 0);
    if (JAX_NEEDS.some((needs) => least >= needs.jax && minor < needs.python))
      return { requirement, isUnmet: true };
    if (minor < JAX_NEEDS.at(-1)!.python && !/<|[=~]=/.test(versions)) return { requirement, isUnmet: false };
  }
  return undefined;
}
