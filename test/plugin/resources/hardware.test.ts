import { isSameHardware } from '../../../src/plugin/resources/hardware';
import { Cloud, stateOf } from '../simulation/cloud';
import { KINDS, newDeployment } from '../simulation/deployment';
import { Folder } from '../simulation/folder';
import { nodeOf } from '../simulation/referee';

const V6E = { acceleratorType: 'v6e-4', runtimeVersion: 'v2-alpha-tpuv6e' };
const V5E = { acceleratorType: 'v5litepod-8', runtimeVersion: 'v2-alpha-tpuv5-lite' };
const V5P = { acceleratorType: 'v5p-8', runtimeVersion: 'v2-alpha-tpuv5' };
const FALLBACK = [{ waitFor: '2m' }, V5E];
const config = (type, topology) => ({ acceleratorConfig: { type, topology } });

test.each([
  [{ acceleratorType: 'v6e-4' }, config('V6E', '2x2'), true],
  [{ acceleratorType: 'v5p-128' }, config('V5P', '4x4x4_twisted'), false],
  [{ acceleratorType: 'v9-8' }, { acceleratorType: 'v9-8', ...config('V9', '2x4') }, true],
  [config('V9', '2x4'), { acceleratorType: 'v9-8', ...config('V9', '2x4') }, true],
  [{ acceleratorType: 'v9-8' }, { acceleratorType: 'v9-16' }, false],
  [V6E, { ...V6E, runtimeVersion: 'other' }, false],
])('%j and %j are the same hardware: %s', (a, b, isSame) => {
  expect([isSameHardware(a, b), isSameHardware(b, a)]).toEqual([isSame, isSame]);
});

describe.each(KINDS)('$kind', ({ type, tpu }) => {
  const address = `${type}.tpu`;
  const code = (capacityOptions, own = V6E, values = {}) => ({
    [address]: tpu({
      capacityOptions,
      ...(type === 'tpuapi_node' ? own : { nodeSpecs: [{ node: own }] }),
      ...values,
    }),
  });
  function start(cloud = new Cloud(), identity?) {
    const world = newDeployment(cloud, identity);
    const held = () =>
      cloud.tpus
        .map(nodeOf)
        .map(({ acceleratorType, runtimeVersion }) => ({ acceleratorType, runtimeVersion }));
    const entry = () => world.terraform.entryAt(address).values;
    return { ...world, held, entry };
  }
  async function fallenBack(values = {}) {
    const world = start();
    world.cloud.runOutOfCapacity({ acceleratorType: 'v6e-4' });
    expect(await world.deploy(code(FALLBACK, V6E, values))).toBe('done');
    return world;
  }

  test('falls back to other hardware in the same zone, and then plans nothing', async () => {
    const { terraform, held, entry, deploy } = await fallenBack();
    expect([held(), entry().grantedAcceleratorType]).toEqual([[V5E], 'v5litepod-8']);
    expect([await deploy(code(FALLBACK)), terraform.actions]).toEqual(['done', {}]);
  });

  test('without options it reports its own type, also for a topology', async () => {
    const { deploy, terraform } = newDeployment();
    await deploy(code(undefined, { ...V6E, acceleratorType: undefined as any, ...config('V6E', '2x4') }));
    expect(terraform.entryAt(address).values.grantedAcceleratorType).toBe('v6e-8');
  });

  test("a region's quota for one hardware does not skip another, and the error names each", async () => {
    const { cloud, terraform, deploy } = newDeployment();
    cloud.runOutOfQuota({ zone: 'east1' });
    expect(await deploy(code([{ zones: ['east1-a', 'east1-b'] }, V5E]))).toBe('failed');
    expect(terraform.said.join().match(/- east1.*?\)/g)).toEqual([
      '- east1-a (on demand)',
      '- east1-a (on demand, v5litepod-8)',
    ]);
  });

  test.each([
    ['reordered options', code([V5E, {}])],
    ['a better option in front', code([V5P, ...FALLBACK])],
    ['an edit of its own hardware', code(FALLBACK, V5P)],
    ['the two swapped', code([V6E, {}], V5E)],
    ['another spelling', code([{ ...config('V5LITE_POD', '2x4'), runtimeVersion: V5E.runtimeVersion }])],
    ['no options, and that hardware as its own', code(undefined, V5E)],
  ])('the grant survives %s, and the way back', async (_, edited) => {
    const { cloud, terraform, deploy, entry } = await fallenBack();
    const before = cloud.tpus;
    for (const each of [edited, code(FALLBACK)]) {
      expect([await deploy(each), terraform.actions[address]]).toEqual(['done', 'update']);
      expect([await deploy(each), terraform.actions]).toEqual(['done', {}]);
    }
    expect([cloud.tpus, entry().grantedAcceleratorType]).toEqual([before, 'v5litepod-8']);
  });

  test.each([
    ['other hardware', [V5P], V5P],
    ['another runtime', [{ ...V5E, runtimeVersion: 'v2-alpha' }], { ...V5E, runtimeVersion: 'v2-alpha' }],
    ['that hardware only as Spot', [V5P, { ...V5E, spot: true }], V5P],
  ])('options with %s replace it, unless that is forbidden', async (_, options, successor) => {
    const { terraform, deploy, held } = await fallenBack();
    expect(await deploy(code(options, V6E, { allowReplacement: false }))).toBe('refused');
    expect([terraform.said.join(), held()]).toEqual([expect.stringContaining('its capacityOptions'), [V5E]]);
    expect([await deploy(code(options)), held()]).toEqual(['done', [successor]]);
  });

  test('an edit of its own hardware names that prop when it replaces', async () => {
    const { terraform, deploy } = newDeployment();
    await deploy(code([{}]));
    expect(await deploy(code([{}], V5P, { allowReplacement: false }))).toBe('refused');
    expect(terraform.said.join()).toContain('its acceleratorType, runtimeVersion takes');
  });

  test("it is not given back unless Google offers some option's own hardware", async () => {
    const { terraform, deploy, held } = await fallenBack();
    const lacking = { ...V6E, acceleratorType: 'v6e-512' };
    expect([await deploy(code([lacking])), held()]).toEqual(['refused', [V5E]]);
    expect(terraform.said.join()).toContain('"v6e-512", which Google does not offer');
    expect([await deploy(code([{}, V5P], lacking)), held()]).toEqual(['done', [V5P]]);
  });

  test('one that has run once is not run again for a reordering', async () => {
    const { cloud, deploy } = await fallenBack({ runOnce: true });
    cloud.remove(cloud.tpus[0].name);
    expect([await deploy(code([V5E, {}], V6E, { runOnce: true })), cloud.tpus]).toEqual(['done', []]);
  });

  test('an import takes the option with its hardware, and is refused without one', async () => {
    const { cloud, entry: theirs } = await fallenBack();
    const { terraform, deploy, entry } = start(cloud, 'other');
    const importing = (options) => ({ [address]: { ...code(options)[address], importFrom: theirs().id } });
    expect(await deploy(importing([{}, V5P]))).toBe('refused');
    expect(terraform.said.join()).toContain('Google has "v5litepod-8"');
    expect([await deploy(importing(FALLBACK)), entry().createTime]).toEqual(['done', theirs().createTime]);
    expect([await deploy(code(FALLBACK)), terraform.actions]).toEqual(['done', {}]);
  });

  test('what a killed deploy was granted is taken over, even once the hardware has swapped places', async () => {
    const { cloud, deploy, entry } = start();
    expect(await deploy(code([{}, V5E]), { killAfter: 5000 })).toBe('killed');
    await cloud.run(cloud.sleep(600_000));
    const before = cloud.tpus;
    expect([await deploy(code([{}, V6E], V5E)), cloud.tpus]).toEqual(['done', before]);
    expect(entry().grantedAcceleratorType).toBe('v6e-4');
  });

  test('what a keep that was killed on another machine got is known by its hardware', async () => {
    const { cloud, terraform, deploy, entry } = start();
    await deploy(code(FALLBACK));
    cloud.preempt('tpu');
    cloud.runOutOfQuota({ acceleratorType: 'v6e-4' });
    cloud.hold(type === 'tpuapi_node' ? 'CREATING' : 'PROVISIONING');
    const restores = new Set<string>([entry().id]);
    expect(await terraform.deploy({ restores, killAfter: 600_000 })).toBe('killed');
    cloud.release();
    await cloud.run(cloud.sleep(600_000));
    terraform.folder = new Folder();
    const before = cloud.tpus;
    expect(before.map(stateOf)).toEqual([expect.stringMatching(/ACTIVE|READY/)]);
    expect([await deploy(code([V5E])), cloud.tpus]).toEqual(['done', before]);
    expect(entry().grantedAcceleratorType).toBe('v5litepod-8');
  });
});

test('a queued request is withdrawn once no option has its hardware, and the others of its race stay', async () => {
  const { cloud, terraform, deploy } = newDeployment();
  const [, { type, tpu }] = KINDS;
  const code = (capacityOptions) => ({ [`${type}.tpu`]: tpu({ capacityOptions }) });
  cloud.runOutOfCapacity({ acceleratorType: 'v6e-4' });
  await deploy(code([{ zones: ['east1-a', 'east1-b'], race: true }]), { interruptAfter: 90_000 });
  const [first] = cloud.tpus;
  const options = [{ zones: ['east1-b'], waitFor: '5m', ...V5E }, { zones: ['east1-a'] }];
  cloud.hold('WAITING_FOR_RESOURCES');
  await deploy(code(options), { interruptAfter: 90_000 });
  expect([terraform.actions[`${type}.tpu`], cloud.tpus]).toEqual(['update', [first]]);
});

test('a request that was left queued hunts on when a later option has other hardware in its zone', async () => {
  const { cloud, deploy } = newDeployment();
  const [, { type, tpu }] = KINDS;
  const code = (capacityOptions) => ({ [`${type}.tpu`]: tpu({ capacityOptions, waitUntilActive: false }) });
  cloud.runOutOfCapacity({ acceleratorType: 'v6e-4' });
  await deploy(code(undefined));
  expect([await deploy(code(FALLBACK)), cloud.tpus.map(nodeOf)]).toMatchObject(['done', [V5E]]);
});
