import { snakeCase } from '../../src/formats/snake-case';
import { isOutput } from '../../src/plugin/protocol/schema';
import { node } from '../../src/plugin/resources/node';
import { queuedResource } from '../../src/plugin/resources/queued-resource';
import { OUTPUT_ATTRIBUTES } from '../../src/tpu-api/restore-order';

test("keep knows every output of the provider's schema", () => {
  const outputs = Object.entries({ ...node.attributes, ...queuedResource.attributes })
    .filter(([, attribute]) => isOutput(attribute))
    .map(([key]) => snakeCase(key));
  expect(OUTPUT_ATTRIBUTES.toSorted()).toEqual(outputs.sort());
});
