import { flagsOf } from '../../src/plugin/invocation';

test.each<[string, object, boolean, string?]>([
  ['destroy -auto-approve', {}, true],
  ['-chdir=stack destroy', {}, true],
  ['apply -destroy', {}, true],
  ['plan --destroy=true', {}, true],
  ['apply', { TF_CLI_ARGS_apply: '-destroy' }, true],
  ['apply -destroy=false', { TF_CLI_ARGS: '-destroy' }, false],
  ['plan', { TF_CLI_ARGS_apply: '-destroy' }, false],
  ['apply destroy', {}, false],
  ['apply -var=mode=-destroy -target=tpuapi_node.destroy', {}, false],
  ['apply -state=a=b.tfstate -state-out=c', {}, false, 'a=b.tfstate'],
  ['apply -state prod.tfstate', { TF_CLI_ARGS: '-state=dev.tfstate' }, false, 'prod.tfstate'],
])('`terraform %s` with %j is read as Terraform reads it', (line, environment, isDestroy, ...[state]) => {
  expect(flagsOf(line.split(' '), { ...environment })).toEqual({ isDestroy, state });
});
