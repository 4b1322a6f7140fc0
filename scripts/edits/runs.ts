import { join } from 'node:path';
import { QueuedResource, TpuApiProvider, TpuBucket, TpuRun, type TpuRunProps } from '../../src';
import { ROOT } from '../support/root';
import { EXISTING, rename, setUpGoogle, WIRING } from './common';
import type { Copy, Edit, EditRoute, EditTable } from './format';

const CODE = join(ROOT, 'examples/training-run');
const NEW_CODE = ['replace Agent', 'replace Code', 'update Default'];
const MOVED = ['replace Agent', 'replace Code', 'replace Default', 'replace tpu/Default'];

const restarts = (prop: string, after: unknown, more: Partial<Edit> = {}): Edit => ({
  prop,
  after,
  effect: 'restarts job',
  ...more,
});
const inPlace = (prop: string, after: unknown, appears: string): Edit => ({
  prop,
  after,
  appears,
  effect: 'in place',
});

function tpuOf({ stack, id, shared }: Copy, child: string): QueuedResource {
  const made = stack.node.tryFindChild(`${id}-${child}`) as QueuedResource | undefined;
  return (
    made ??
    new QueuedResource(stack, `${id}-${child}`, {
      acceleratorType: 'v6e-4',
      identity: shared.identity as never,
    })
  );
}

const run: EditTable = {
  construct: 'TpuRun',
  introduction:
    'Adding a run to a `QueuedResource` that exists, or taking one off, replaces it once, since its startup script changes. A `TpuVm` that has an `identity` is kept, and the plan says how to start the run on it.',
  create: (copy, props: TpuRunProps) => new TpuRun(copy.stack, copy.id, props),
  columns: [
    {
      title: 'Effect',
      props: (copy) => ({
        runOn: tpuOf(copy, 'tpu'),
        bucket: copy.shared.bucket,
        code: CODE,
        command: ['python', 'train.py'],
      }),
      replaced: MOVED,
    },
  ],
  edits: [
    restarts('code', join(ROOT, 'examples/python'), {
      plan: NEW_CODE,
      appears: null,
      note: "So does a change of a file's content, name or executable bit.",
    }),
    restarts('exclude', ['*.txt'], { plan: NEW_CODE, appears: null, note: 'If it changes which files go.' }),
    restarts('requirements', 'requirements.txt', { given: { exclude: ['*.txt'] }, plan: NEW_CODE }),
    restarts('python', '3.13', { appears: '"python":"3.13"' }),
    restarts('setup', 'make everything'),
    restarts('image', 'python:3.13'),
    restarts('command', ['python', 'evaluate.py']),
    restarts('env', { MODE: 'quick' }),
    restarts(
      'secrets',
      { TOKEN: 'hf-token' },
      { note: 'A new version of a secret is read at the next attempt.' },
    ),
    inPlace('maxRestarts', 7, '"maxRestarts":7'),
    inPlace('stopGrace', '5m', '"stopGraceSeconds":300'),
    inPlace('silenceLimit', '1h', '"silenceLimitSeconds":3600'),
    inPlace('requireDoneFile', true, 'requireDoneFile'),
    inPlace('whenDone', 'KEEP', 'KEEP'),
    inPlace('linger', '1h', '"lingerSeconds":3600'),
    { ...rename, effect: 'replace', note: 'The run starts over, with other checkpoints. A `TpuVm` is kept.' },
    {
      prop: 'bucket',
      after: (copy: Copy) => copy.shared.other,
      appears: 'gs://elsewhere',
      effect: 'replace',
      note: 'The same.',
    },
    {
      prop: 'runOn',
      given: (copy) => (tpuOf(copy, 'other'), {}),
      after: (copy: Copy) => tpuOf(copy, 'other'),
      appears: null,
      plan: ['replace other/Default', 'replace tpu/Default'],
      effect: 'replace',
      note: 'Both requests are replaced, and the job goes on from its checkpoints.',
    },
    ...WIRING,
  ],
};

export const runs: EditRoute = {
  name: 'Runs',
  existing: { ...EXISTING, 'b/runs': {}, 'b/elsewhere': {}, 'projects/my-project/secrets/hf-token': {} },
  hasObjects: true,
  setUp(stack, { google, tpuApi }) {
    const shared = setUpGoogle(stack, '7.33.0', google);
    new TpuApiProvider(stack, 'tpu', { endpoint: tpuApi });
    const [bucket, other] = ['runs', 'elsewhere'].map((name) => TpuBucket.fromName(stack, name, name));
    other.grantReadWrite(shared.identity);
    shared.identity.grantSecretAccess('hf-token');
    return { ...shared, bucket, other };
  },
  tables: [run],
};
