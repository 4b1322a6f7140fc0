import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createServer, type TLSSocket } from 'node:tls';
import { selfSigned } from './certificate';

/** Accepts only the Terraform that holds the given certificate. Returns the handshake line, with the port and our own. */
export async function listenForTerraform(
  clientCertificate: string,
  accept: (socket: TLSSocket) => void,
): Promise<string> {
  const { key, certificate } = selfSigned('localhost');
  // The client's certificate is pinned. Passing it as `ca` would make Node parse all its root certificates at every start.
  const pinned = new X509Certificate(clientCertificate).raw;
  const options = {
    key,
    cert: certificate.toString(),
    ca: [],
    requestCert: true,
    rejectUnauthorized: false,
    ALPNProtocols: ['h2'],
  };
  const server = createServer(options, (socket) =>
    socket.getPeerX509Certificate()?.raw.equals(pinned) ? accept(socket) : socket.destroy(),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return `1|6|tcp|127.0.0.1:${port}|grpc|${certificate.raw.toString('base64').replace(/=+$/, '')}`;
}
