/** The provider behind its handshake. It is a bundle of its own, which loads while Terraform connects. */
import { appendFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { systemClock } from '../tpu-api/deadline';
import { lazyTransport } from '../tpu-api/lazy-transport';
import { dataDirectory } from '../tpu-api/state-identity';
import { createBeforeDestroySources } from './create-before-destroy';
import { readInvocation } from './invocation';
import type { Environment } from './life-cycle/environment';
import { grpcServer } from './protocol/server';
import { providerHandlers } from './provider';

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

/** Returns what serves a connection. */
export function startService(): (connection: Duplex) => void {
  const interruption = new AbortController();
  const environment = processEnvironment(interruption.signal);
  const handlers = providerHandlers(environment, () => interruption.abort());
  return grpcServer(handlers, () => {
    environment.close();
    process.exit(0);
  });
}
