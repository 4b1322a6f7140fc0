/** The provider process, started and stopped as Terraform does it. */
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type ClientHttp2Session, connect } from 'node:http2';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { ROOT } from '../scripts/support/root';
import type { Sandbox } from '../scripts/support/sandbox';
import { type Benchmark, compare, type Sample } from './pairs';

interface Start {
  readonly until: 'handshake' | 'schema';
  /** Whether there is a `.terraform`, in which the provider keeps its compiled code. */
  readonly keepsCode: boolean;
}

const EMPTY_MESSAGE = Buffer.alloc(5);

function call(session: ClientHttp2Session, path: string): Promise<unknown> {
  const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
  return once(stream.end(EMPTY_MESSAGE), 'data');
}

async function bareNode(sandbox: Sandbox): Promise<Sample> {
  const start = performance.now();
  const { child, finished } = sandbox.start(process.execPath, ['-e', 'console.log(1)']);
  await once(child.stdout!, 'data');
  const milliseconds = performance.now() - start;
  await finished;
  return { milliseconds };
}

function againstBareNode({ until, keepsCode }: Start, timeTarget: number): Benchmark['run'] {
  return async (sandbox) => {
    const { cert, private: key } = await generate(undefined, { keyType: 'ec' });
    const cwd = sandbox.folder();
    if (keepsCode) mkdirSync(join(cwd, '.terraform'));
    const ours = async (): Promise<Sample> => {
      const start = performance.now();
      const { child, finished } = sandbox.start(
        process.execPath,
        [join(ROOT, 'dist/provider/provider.cjs')],
        {
          cwd,
          env: { PLUGIN_CLIENT_CERT: cert },
        },
      );
      const address = String(await once(child.stdout!, 'data')).split('|')[3];
      const handshake = performance.now() - start;
      const session = connect(`https://${address}`, { key, cert, ca: [], rejectUnauthorized: false });
      await call(session, '/tfplugin6.Provider/GetProviderSchema');
      const schema = performance.now() - start;
      // The provider may exit before it answers.
      session.on('error', () => undefined);
      await Promise.race([call(session, '/plugin.GRPCController/Shutdown').catch(() => undefined), finished]);
      await finished;
      session.destroy();
      return { milliseconds: { handshake, schema }[until] };
    };
    await ours();
    return compare({ pairs: 31, ours, baseline: () => bareNode(sandbox), timeTarget });
  };
}

export const PROVIDER_START: Benchmark[] = [
  {
    title: 'Provider process from start to handshake, against bare node',
    run: againstBareNode({ until: 'handshake', keepsCode: true }, 2.5),
  },
  {
    title: 'Provider process from start to its schema, against bare node',
    run: againstBareNode({ until: 'schema', keepsCode: true }, 5),
  },
  {
    title: 'Provider process from start to handshake with no compiled code, against bare node',
    run: againstBareNode({ until: 'handshake', keepsCode: false }, 3),
  },
];
