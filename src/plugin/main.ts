/** The provider process that Terraform starts. */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Transport } from './api/client';
import { Listings } from './api/listings';
import type { Clock } from './api/patience';
import type { Session } from './life-cycle/job';
import { serve } from './protocol/server';
import type { Values } from './protocol/values';
import { providerHandlers } from './provider';
import { type Settings, settingsOf } from './settings';
import { stateIdentity } from './state-identity';

const PARENT_CHECK_MS = 200;
const interruption = new AbortController();
setMaxListeners(0, interruption.signal);

const clock: Clock = {
  now: Date.now,
  sleep: (milliseconds) => sleep(milliseconds, undefined, interruption).catch(() => undefined),
  isInterrupted: () => interruption.signal.aborted,
};

function lazyTransport(settings: Settings): Transport {
  let loaded: Transport | undefined;
  return {
    async send(...call) {
      // Going on with other credentials, or another endpoint, could take a TPU for gone.
      const missing = settings.unknown.filter((name) => name !== 'project' && name !== 'zone');
      if (missing.length > 0)
        throw new Error(
          `The provider's ${missing.join(', ')} is not known yet. Deploy what it refers to first.`,
        );
      const { GoogleTransport } = await import('./api/google-transport.js');
      return (loaded ??= new GoogleTransport(settings)).send(...call);
    },
    forgetToken: () => loaded?.forgetToken(),
  };
}

function startSession(config: Values): Session {
  const settings = settingsOf(config, process.env);
  const identity = stateIdentity(process.cwd(), process.env);
  return {
    settings,
    clock,
    transport: lazyTransport(settings),
    stateIdentity: identity,
    listings: new Listings(),
    claimed: new Set(),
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
  console.log(
    await serve(
      providerHandlers(startSession, () => interruption.abort()),
      certificate,
      () => process.exit(0),
    ),
  );
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
