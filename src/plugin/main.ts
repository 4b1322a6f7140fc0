/** The provider process that Terraform starts. */
import { listenForTerraform } from './protocol/mutual-tls';

const PARENT_CHECK_MS = 200;

async function main(): Promise<void> {
  const certificate = process.env.PLUGIN_CLIENT_CERT;
  if (!certificate)
    throw new Error('This is the Terraform provider of cdktf-google-tpu. Terraform starts it; you need not.');
  // Ctrl-C reaches the whole process group. Terraform then calls StopProvider, and waits for the state.
  process.on('SIGINT', () => undefined);
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), PARENT_CHECK_MS);
  const handshake = await listenForTerraform(certificate, async (socket) => (await service)(socket));
  console.log(handshake);
  const service = import('./service.js').then(({ startService }) => startService());
  await service;
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
