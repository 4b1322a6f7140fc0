import { TpuCluster, TpuJob } from 'cdktf-google-tpu';
import { addPool, IMAGE, newCluster } from '../../support/gke';
import { bareStack, json, newApp, newStack } from '../../support/stack';

/** The platform's stack, when a team's stack has a job on its cluster and when that has left. */
const platforms = (clusterIn) =>
  [true, false].map((hasJob) => {
    const app = newApp();
    const [platform, team] = ['platform', 'team'].map((id) => newStack({}, bareStack(id, app)));
    const cluster = clusterIn(platform);
    const runOn = addPool(cluster);
    cluster.connectFrom(team);
    if (hasJob) new TpuJob(team, 'job', { runOn, image: IMAGE });
    return json(platform);
  });

test("a shared cluster keeps the controller when the teams' last job leaves", () => {
  const [before, after] = platforms((stack) => newCluster({}, stack));
  expect(Object.values(after.resource.helm_release)).toMatchObject([{ name: 'jobset' }]);
  expect(after.resource).toEqual(before.resource);
});

test('a shared cluster that exists gets no controller unasked, and never loses the one that a job brought', () => {
  const [before, after] = platforms((stack) => TpuCluster.fromExisting(stack, 'cluster', { name: 'ours' }));
  const [address] = Object.keys(before.resource.helm_release);
  expect([before.removed, after.resource.helm_release, after.removed]).toEqual([
    undefined,
    undefined,
    [{ from: `helm_release.${address}`, lifecycle: { destroy: false } }],
  ]);
});
