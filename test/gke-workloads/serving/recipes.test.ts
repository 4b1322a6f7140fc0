import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as recipes from '../../../examples/serving-recipes';
import { ROOT } from '../../../scripts/support/root';
import published from '../../fixtures/serving-recipes.json';
import { newCluster } from '../../support/gke';
import { servingFields } from '../../support/serving-fields';
import { newStack, warningCodes } from '../../support/stack';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const NAMES = Object.keys(published);

function build(name: string) {
  const stack = newStack({ zone: name === 'llama' ? 'us-east5-a' : 'us-central1-c' });
  const { manifests } = recipes[name](stack, newCluster({}, stack));
  const claim = stack.node.tryFindChild('gemma-cache') as any;
  return { stack, fields: servingFields([...manifests, ...(claim?.manifests ?? [])]) };
}

test.each(NAMES)('%s takes under 20 lines and no patch', (name) => {
  const [source] = new RegExp(`^export function ${name}\\([^]*?^}`, 'm').exec(
    read('examples/serving-recipes.ts'),
  )!;
  expect([source.split('\n').length < 20, /patch|Override/.test(source)]).toEqual([true, false]);
  expect(warningCodes(build(name).stack)).toEqual(name === 'llama' ? ['CACHE_MAY_OVERFLOW'] : []);
});

test("the comparison explains every field in which they differ from Google's, and no other", () => {
  const differing = NAMES.flatMap((name) => {
    const [ours, theirs] = [build(name).fields, published[name].fields];
    return Object.keys({ ...ours, ...theirs }).filter((key) => !isDeepStrictEqual(ours[key], theirs[key]));
  });
  const section = read('docs/comparison.md')
    .split(/^## /m)
    .find((each) => each.startsWith('A vLLM service'))!;
  const explained = [...section.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, cell]) =>
    cell.match(/(?<=`)[\w.-]+(?=`)/g)!,
  );
  expect(explained.sort()).toEqual([...new Set(differing)].sort());
});
