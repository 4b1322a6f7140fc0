/** What holds for every construct of a kind, so that users can take one for another. */
import * as library from 'cdktf-google-tpu';
import { CONSTRUCTS, leastProps } from '../support/public-props';
import { addVm, bareStack, expectRefusal, json, newApp, newStack, problems } from '../support/stack';

function made(name) {
  const stack = newStack();
  return { stack, construct: new library[name](stack, 'it', leastProps(name, stack)) };
}

// Terraform takes no provider in depends_on.
test.each(CONSTRUCTS.filter((name) => name !== 'TpuApiProvider'))('a %s can stand in dependsOn', (name) => {
  const { stack, construct } = made(name);
  addVm(stack, { dependsOn: [construct] }, 'after');
  const { resource, locals } = json(stack);
  const [type, id] = resource.tpuapi_node.after.depends_on[0].split('.');
  expect((type === 'local' ? locals : resource[type])[id]).toBeDefined();
});

test.each(['TpuVm', 'TpuFleet', 'QueuedResource', 'TpuSlice', 'TpuNodePool'])(
  'a %s is an ITpuHosts',
  (name) => {
    const { accelerator, sshCommand } = made(name).construct;
    expect([accelerator.chips, sshCommand]).toEqual([4, expect.stringContaining(' ssh ')]);
    expect(made(name).construct.allWorkersCommand('uptime')).toContain('--command=uptime');
  },
);

test.each(['TpuVm', 'TpuFleet', 'QueuedResource', 'TpuSlice', 'TpuNodePool', 'TpuCluster'])(
  'addOverride on a %s reaches its resource',
  (name) => {
    const { stack, construct } = made(name);
    construct.addOverride('newer.field', 7);
    expect(json(stack).resource[construct.resource.terraformResourceType].it.newer).toEqual({ field: 7 });
  },
);

test('a construct that is not one resource cannot trigger a replacement, which Terraform would refuse only at plan', () => {
  const triggeredBy = (name) => () => {
    const { stack, construct } = made(name);
    return addVm(stack, { lifecycle: { replaceTriggeredBy: [construct] } }, 'after');
  };
  expectRefusal(
    triggeredBy('TpuNetwork'),
    /^INVALID_VALUE lifecycle.replaceTriggeredBy\[0\] .*Pass its resource/,
  );
  expect(problems(triggeredBy('TpuBucket'))).toEqual([]);
});

test("an identity in another stack's dependsOn orders the stacks", () => {
  const app = newApp();
  const [platform, team] = ['platform', 'team'].map((id) => newStack({}, bareStack(id, app)));
  addVm(team, { dependsOn: [new library.TpuIdentity(platform, 'trainer')] });
  expect([json(team).resource.tpuapi_node.vm.depends_on ?? [], team.dependencies]).toEqual([[], [platform]]);
});
