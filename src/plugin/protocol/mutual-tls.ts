import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createServer, type TLSSocket } from 'node:tls';
import { generate } from 'selfsigned';

/** Accepts only the Terraform that holds the given certificate. Returns the port, and our own certificate as DER. */
export async function listenForTerraform(
  clientCertificate: string,
  accept: (socket: TLSSocket) => void,
): Promise<{ port: number; certificate: Buffer }> {
  const identity = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    curve: 'P-256',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - 60_000),
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 2, value: 'localhost' }] },
    ],
  });
  // The client's certificate is pinned. Passing it as `ca` would make Node parse all its root certificates at every start.
  const pinned = new X509Certificate(clientCertificate).raw;
  const options = {
    key: identity.private,
    cert: identity.cert,
    ca: [],
    requestCert: true,
    rejectUnauthorized: false,
    ALPNProtocols: ['h2'],
  };
  const server = createServer(options, (socket) =>
    socket.getPeerX509Certificate()?.raw.equals(pinned) ? accept(socket) : socket.destroy(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    certificate: new X509Certificate(identity.cert).raw,
  };
}
