import { apisDeclaredFor } from '../../../src/surroundings/apis/needs-apis';
import { google, googleBeta } from '../../../src/terraform/bindings';
import { everyConstruct } from '../../languages/every-construct/stack';

const undeclared = (types) => types.filter((type) => apisDeclaredFor(type) === undefined);

test("every generated resource class that the library loads declares its APIs under Terraform's name for it", () => {
  const resources = Object.entries({ ...google, ...googleBeta }).filter(([name]) => !name.startsWith('Data'));
  expect(undeclared(resources.map(([, load]) => load().tfResourceType))).toEqual([]);
});

test("every type of Google's that the constructs create declares its APIs", () => {
  const types = Object.keys(JSON.parse(everyConstruct()).resource).filter((type) => /^google_/.test(type));
  expect(types.length).toBeGreaterThan(10);
  expect(undeclared([...types, 'google_redis_instance'])).toEqual(['google_redis_instance']);
});
