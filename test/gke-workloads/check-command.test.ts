import { addClass, addJob, addPool, addService, newCluster } from '../support/gke';
import { expectFindings, findings, newStack, variable } from '../support/stack';

const serve = (...flags) => ['vllm', 'serve', 'Qwen/Qwen3-32B', ...flags];
const service = (props) => (stack) => addService(addClass(newCluster({}, stack)), props);

test.each([
  [
    { command: serve('--port=9000') },
    /^COMMAND_MISMATCH command .*listens on 9000, but the `readinessProbe` uses 8000. Set port to 9000/,
  ],
  [{ args: ['--port', '9000'] }, /^COMMAND_MISMATCH/],
  [
    { command: ['bash', '-c', 'pip install vllm && vllm serve model \\\n  --port "9000"'] },
    /^COMMAND_MISMATCH/,
  ],
  [{ command: serve(), port: 9000 }, /^COMMAND_MISMATCH .*listens on 8000.*--port=9000/],
  [{ command: serve('--host', '127.0.0.1') }, /^COMMAND_MISMATCH .*--host=0.0.0.0/],
  [{ command: ['bash', '-c', 'vllm serve model --port 9000 & nginx'] }, /^warning PORT_NOT_SERVED/],
  [{ command: serve('--tensor-parallel-size=16') }, /^COMMAND_MISMATCH .*16 devices, and it has 8/],
  [{ args: ['--tensor_parallel_size', '16'] }, /^COMMAND_MISMATCH .*16 devices/],
  [{ command: serve('-tp', '8', '--data-parallel-size=2') }, /^COMMAND_MISMATCH .*16 devices/],
])('a service with %j is reported', (props, pattern) => expectFindings(service(props), pattern));

test.each([
  { command: serve('--port=9000', '--tensor-parallel-size=4', '-dp=2'), port: 9000 },
  { command: ['bash', '-c', 'vllm serve model --port $PORT'], port: 9000 },
  { command: serve('--config=serve.yaml'), port: 9000 },
  { command: ['serve', '--metrics-port=9090', '-pp', '100'] },
])('a service with %j passes', (props) => expectFindings(service(props)));

test('a token, a patch that moves the port and a proxy beside the server all pass', () =>
  expectFindings((stack) => {
    const runOn = addClass(newCluster({}, stack));
    addService(runOn, { command: serve(`--port=${variable(stack, 'port').stringValue}`) }, 'token');
    const [moved, proxied] = ['moved', 'proxied'].map((id) =>
      addService(runOn, { command: serve('--port=9000') }, id),
    );
    moved.patchPod({
      spec: { containers: [{ name: 'main', ports: [{ name: 'http', containerPort: 9000 }] }] },
    });
    proxied.patchPod({ spec: { containers: [{ name: 'proxy', image: 'nginx' }] } });
  }));

test.each([
  ['tpu7x-8', 1, 8, 0],
  ['tpu7x-8', 1, 16, 1],
  ['tpu7x-16', 2, 32, 0],
  ['tpu7x-16', 2, 64, 1],
])(
  'a job on %s with %i slices and a parallel size of %i has %i faults',
  (acceleratorType, sliceCount, size, faults) => {
    const build = (stack) =>
      addJob(addPool(newCluster({}, stack), { acceleratorType, sliceCount }), {
        args: [`--tensor-parallel-size=${size}`],
      });
    expect(findings(build, newStack({ zone: 'us-central1-c' }))).toHaveLength(faults);
  },
);
