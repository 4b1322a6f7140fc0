import { REQUIREMENTS } from '../../../src/cli/doctor/requirements';
import { BUNDLE_TYPE } from '../../../src/contract/keeper';
import { RESOURCE_TYPES } from '../../../src/contract/resource-types';
import { google, googleBeta } from '../../../src/terraform/bindings';

test('every type that the library can make has its permissions, and the APIs that TpuApis enables for it', () => {
  const bindings = Object.entries({ ...google, ...googleBeta }).map(([name, load]) => {
    const isData = name.startsWith('Data');
    return { type: `${isData ? 'data.' : ''}${load().tfResourceType}`, isData, apis: load.apis };
  });
  const bundled = [BUNDLE_TYPE, ...Object.values(RESOURCE_TYPES).map((each) => each.bundled)];
  expect(Object.keys(REQUIREMENTS).sort()).toEqual([...bindings.map(({ type }) => type), ...bundled].sort());
  for (const { type, apis } of bindings.filter(({ isData }) => !isData))
    expect([type, REQUIREMENTS[type]!.apis]).toEqual([type, apis]);
  const withoutAny = Object.keys(REQUIREMENTS).filter((type) => REQUIREMENTS[type]!.permissions.length === 0);
  expect(withoutAny).toEqual([BUNDLE_TYPE, 'data.google_client_config']);
});
