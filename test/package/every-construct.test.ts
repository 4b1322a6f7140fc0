import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONSTRUCTS } from '../support/public-props';

test('the page of constructs has every one', () => {
  const page = readFileSync(join(__dirname, '../../docs/api.md'), 'utf8');
  expect(CONSTRUCTS.filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
});

test('the stack that is compared across languages has every construct', () => {
  const source = readFileSync(join(__dirname, '../languages/every-construct/stack.ts'), 'utf8');
  expect(CONSTRUCTS.filter((name) => !source.includes(`new tpu.${name}(`))).toEqual([]);
});
