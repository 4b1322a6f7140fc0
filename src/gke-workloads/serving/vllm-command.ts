/** How vLLM starts on a slice. */
import type { MachineShape } from '../../tpu/machine-props';
import { withStringTokens } from '../../terraform/tokens';
import type { Problems } from '../../validation/problems';
import { Command, devicesOf } from '../check-command';
import { DEFAULT_PORT, type TpuServiceProps } from './service-props';
import type { VllmServiceProps } from './vllm-props';

const RAY_PORT = 6379;

// vLLM spreads itself over the nodes that Ray has when it starts. Only the startup probe limits the wait for them.
const LEADER = `set -e
ray start --head --port=${RAY_PORT} --disable-usage-stats
python3 -c '
import os, time, ray
ray.init(address="auto")
while sum(node["Alive"] for node in ray.nodes()) < int(os.environ["LWS_GROUP_SIZE"]):
    time.sleep(2)
'
exec "$@"`;

// A worker that exited would restart its whole copy, so it waits for a leader whose image is still being pulled.
const WORKER = `trap exit TERM
until (: <"/dev/tcp/$LWS_LEADER_ADDRESS/${RAY_PORT}") 2>/dev/null; do sleep 2; done
exec ray start --address="$LWS_LEADER_ADDRESS:${RAY_PORT}" --disable-usage-stats --block`;

const OWN_FLAGS: Readonly<Record<string, string>> = {
  model: 'Set model instead.',
  port: 'Set port instead.',
  host: 'It must listen on every address. Leave it out.',
};

export const argumentsOf = ({ args = [] }: VllmServiceProps): Command =>
  new Command({ command: ['vllm', 'serve'], args });

export function vllmCommand(
  props: VllmServiceProps,
  shape: MachineShape,
  problems: Problems,
): Pick<TpuServiceProps, 'command' | 'workerCommand'> {
  const { model, port = DEFAULT_PORT, args = [] } = props;
  args.forEach((each, index) => {
    const [, flag = ''] = /^--(model|port|host)(?:[=\s]|$)/.exec(each) ?? [];
    if (flag) problems.at(index).refuse('CONFLICTING_PROPS', each, OWN_FLAGS[flag]);
    else if (/^--?[\w-]+\s/.test(each))
      problems
        .at(index)
        .refuse('INVALID_VALUE', each, 'No shell splits it. Put = between the flag and its value.');
  });
  const serve = [
    ...['vllm', 'serve', model, '--host=0.0.0.0', withStringTokens(`--port=${port}`)],
    ...tensorParallelism(props, shape, problems),
  ];
  return shape.hosts === 1
    ? { command: serve }
    : { command: ['bash', '-c', LEADER, 'leader', ...serve], workerCommand: ['bash', '-c', WORKER] };
}

function tensorParallelism(props: VllmServiceProps, shape: MachineShape, problems: Problems): string[] {
  const { tensor, pipeline = 1, data = 1 } = argumentsOf(props).parallelSizes;
  if (tensor !== undefined) return [];
  const size = devicesOf(shape) / (pipeline * data);
  if (Number.isInteger(size)) return [`--tensor-parallel-size=${size}`];
  const remedy = `Its parallel sizes do not divide the slice's ${devicesOf(shape)} devices, or are tokens. Change them, or add --tensor-parallel-size.`;
  return problems.refuse('COMMAND_MISMATCH', props.args, remedy) ?? [];
}
