import { KINDS, newDeployment } from '../../simulation/deployment';

describe.each(KINDS)('$kind', ({ type, tpu }) => {
  const code = { [`${type}.tpu`]: tpu() };

  test('that another state made from the same code is not adopted', async () => {
    const { cloud, terraform, deploy } = newDeployment();
    await newDeployment(cloud, 'theirs').deploy(code);
    const [theirs] = cloud.tpus;

    expect(await deploy(code)).toBe('failed');
    expect(terraform.said.join()).toContain('did not create it, so it is left alone');
    expect([cloud.tpus, terraform.state]).toEqual([[theirs], []]);
  });

  test('that a killed deploy left outside state is adopted by the next', async () => {
    const { cloud, terraform, deploy } = newDeployment();
    expect([await deploy(code, { killAfter: 5000 }), terraform.state]).toEqual(['killed', []]);
    const [{ createTime }] = cloud.tpus;

    expect(await deploy(code)).toBe('done');
    expect(terraform.state).toMatchObject([{ values: { createTime } }]);
  });
});
