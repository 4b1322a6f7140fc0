/** The provider process that Terraform starts. */
import { appendFileSync } from 'node:fs';
import { systemClock } from '../tpu-api/deadline';
import { lazyTransport } from '../tpu-api/lazy-transport';
import { dataDirectory } from '../tpu-api/state-identity';
import { createBeforeDestroySources } from './create-before-destroy';
import { readInvocation } from './invocation';
import type { Environment } from './life-cycle/environment';
import { serve } from './protocol/server';
import { providerHandlers } from './provider';

const PARENT_CHECK_MS = 200;

/**
 * Terraform shows nothing of a provider until a call returns, and keeps its output for TF_LOG.
 * The terminal is shared, though, and the cdktf CLI gives Terraform one even in CI.
 */
function report(line: string): void {
  console.error(`[INFO] ${line}`);
  try {
    appendFileSync(process.env.TPUAPI_PROGRESS || '/dev/tty', `${line}\n`);
  } catch {
    // There is no terminal. The line is still in Terraform's log.
  }
}

function processEnvironment(interruption: AbortSignal): Environment & { close(): void } {
  let sources: Map<string, string> | undefined;
  let invocation: ReturnType<typeof readInvocation> | undefined;
  return {
    close: () => invocation?.journal.close(),
    clock: systemClock(interruption),
    variables: process.env,
    invocation() {
      // From here on Terraform may be waiting for a result, and it takes SIGTERM as it takes Ctrl-C.
      if (!invocation) process.on('SIGTERM', () => undefined);
      return (invocation ??= readInvocation());
    },
    transport: lazyTransport,
    report,
    createBeforeDestroy: () =>
      (sources ??= createBeforeDestroySources(process.cwd(), dataDirectory(process.cwd(), process.env))),
  };
}

async function main(): Promise<void> {
  const certificate = process.env.PLUGIN_CLIENT_CERT;
  if (!certificate)
    throw new Error('This is the Terraform provider of cdktf-google-tpu. Terraform starts it; you need not.');
  // Ctrl-C reaches the whole process group. Terraform then calls StopProvider, and waits for the state.
  process.on('SIGINT', () => undefined);
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), PARENT_CHECK_MS);
  const interruption = new AbortController();
  const environment = processEnvironment(interruption.signal);
  const handlers = providerHandlers(environment, () => interruption.abort());
  const shutDown = (): void => {
    environment.close();
    process.exit(0);
  };
  console.log(await serve(handlers, certificate, shutDown));
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
