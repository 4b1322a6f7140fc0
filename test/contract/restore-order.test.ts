import { isOutput } from '../../src/contract/attributes';
import { OUTPUT_ATTRIBUTES } from '../../src/contract/restore-order';
import { snakeCase } from '../../src/formats/snake-case';
import { node } from '../../src/plugin/resources/node';
import { queuedResource } from '../../src/plugin/resources/queued-resource';

test("keep knows every output of the provider's schema", () => {
  const outputs = Object.entries({ ...node.attributes, ...queuedResource.attributes })
    .filter(([, attribute]) => isOutput(attribute))
    .map(([key]) => snakeCase(key));
  expect(OUTPUT_ATTRIBUTES.toSorted()).toEqual(outputs.sort());
});
