import { DataResource } from 'cdktf';
import { TpuBucket, TpuBudget, TpuIdentity, TpuNetwork, TpuVm } from 'cdktf-google-tpu';
import { useGoogle } from '../support/google-project';
import { USUAL_ENGINES, googleProvider } from '../support/project';

const world = useGoogle();

test.each(USUAL_ENGINES)(
  'under %s, a TPU waits for all of many grants, which the JSON lists once',
  async (engine) => {
    const project = world.another(engine);
    await project.write((stack) => {
      googleProvider(stack, '7.33.0', world.endpoints);
      const identity = new TpuIdentity(stack, 'trainer');
      ['first', 'second'].forEach((id) => new TpuVm(stack, id, { acceleratorType: 'v6e-4', identity }));
      for (let index = 0; index < 17; index++) new TpuBucket(stack, `data${index}`).grantRead(identity);
    });
    expect(project.json.resource.tpuapi_node.first.depends_on).toHaveLength(1);
    await project.run('apply');
    const grants = project.instances
      .map(({ address }) => address)
      .filter((address) => address.includes('bucket_iam_member'));
    expect(grants.length).toBeGreaterThanOrEqual(17);
    for (const { address, dependencies } of project.instances)
      if (address.startsWith('tpuapi')) expect(dependencies).toEqual(expect.arrayContaining(grants));
    await project.expectNoChange();
    await project.expectDestroyToNothing();
  },
);

test.each(USUAL_ENGINES)(
  'under %s, what depends on a network, an identity or a bucket waits for all of its resources',
  async (engine) => {
    const project = world.another(engine);
    await project.write((stack) => {
      googleProvider(stack, '7.33.0', world.endpoints);
      const [identity, bucket] = [new TpuIdentity(stack, 'trainer'), new TpuBucket(stack, 'data')];
      const budget = new TpuBudget(stack, 'budget', { maxChips: 4 });
      new TpuVm(stack, 'vm', {
        acceleratorType: 'v6e-4',
        dependsOn: [new TpuNetwork(stack, 'network'), identity, budget],
      });
      new DataResource(stack, 'own', { dependsOn: [bucket] });
      bucket.grantRead(identity);
    });
    await project.run('apply');
    const awaitedBy = (address) => project.instances.find((each) => each.address === address).dependencies;
    const ofGoogle = project.instances
      .map(({ address }) => address)
      .filter((address) => address.startsWith('google_'));
    expect(ofGoogle.length).toBeGreaterThan(10);
    expect(awaitedBy('tpuapi_node.vm').sort()).toEqual(ofGoogle.sort());
    expect(awaitedBy('terraform_data.own')).toEqual(['google_storage_bucket.data']);
    await project.expectNoChange();
    await project.expectDestroyToNothing();
  },
);
