import { KINDS, newDeployment } from '../simulation/deployment';

test.each(KINDS)(
  '$kind with deletionProtection is not destroyed when it leaves the code',
  async ({ type, tpu }) => {
    const { cloud, terraform, deploy } = newDeployment();
    await deploy({ [`${type}.tpu`]: tpu({ deletionProtection: true }) });

    expect([await deploy({}), cloud.tpus.length]).toEqual(['refused', 1]);
    expect(terraform.said.join()).toContain('tpu has deletionProtection');
  },
);

describe.each(KINDS)('$kind', ({ type, tpu }) => {
  const address = `${type}.tpu`;
  const labelsOf = ({ nodes }) => Object.keys(nodes[0].labels);

  test('whose own labels leave no room is protected by its state alone', async () => {
    const { cloud, deploy } = newDeployment();
    const labels = Object.fromEntries(Array.from({ length: 63 }, (_, index) => [`k${index}`, 'v']));
    const { values } = tpu({ deletionProtection: true });
    const code = { values: { ...values, ...(values.nodeSpecs ? { addedLabels: labels } : { labels }) } };
    expect([await deploy({ [address]: code }), labelsOf(cloud).length]).toEqual(['done', 64]);
    expect(await deploy({})).toBe('refused');
  });

  test('that has ended with the protection label is not deleted for its name by a state that looks the same', async () => {
    const { cloud, deploy } = newDeployment();
    await deploy({ [address]: tpu({ deletionProtection: true }) });
    cloud.preempt('tpu');
    const twin = newDeployment(cloud);
    expect([await twin.deploy({ [address]: tpu() }), cloud.tpus.length]).toEqual(['failed', 1]);
    expect(twin.terraform.said.join()).toContain('has deletionProtection');
  });

  test('with protection is not deleted by keep once it has ended', async () => {
    const { cloud, terraform, deploy } = newDeployment();
    await deploy({ [address]: tpu({ deletionProtection: true }) });
    cloud.preempt('tpu');
    const [{ createTime }] = cloud.tpus;
    await terraform.deploy({ restores: new Set([terraform.state[0].values.id]) });
    expect(cloud.tpus).toMatchObject([{ createTime }]);
  });

  test('that keep is told to restore, though it runs, is kept', async () => {
    const { cloud, terraform, deploy } = newDeployment();
    await deploy({ [address]: tpu() });
    const before = cloud.tpus;
    expect(await terraform.deploy({ restores: new Set([terraform.state[0].values.id]) })).toBe('done');
    expect(cloud.tpus).toEqual(before);
  });
});

test.each(KINDS)(
  '$kind that an entry has recorded twice is not taken for the later of two grants',
  async ({ type, tpu }) => {
    const { cloud, terraform, deploy } = newDeployment();
    const code = { [`${type}.tpu`]: tpu() };
    await deploy(code);
    const before = cloud.tpus;
    const [{ values }] = terraform.state;
    const record = { zone: values.zone, capacityType: values.capacityType, createTime: values.createTime };
    Object.assign(values, { pending: true, attempts: [record, record] });
    expect([await terraform.deploy({ restores: new Set([values.id]) }), cloud.tpus]).toEqual([
      'done',
      before,
    ]);
    Object.assign(terraform.state[0].values, { pending: true, attempts: [record, record] });
    expect([await deploy(code), cloud.tpus]).toEqual(['done', before]);
  },
);
