import { KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createServer, type TLSSocket } from 'node:tls';
import {
  BasicConstraintsExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** Accepts only the Terraform that holds the given certificate. Returns the port, and our own certificate as DER. */
export async function listenForTerraform(
  clientCertificate: string,
  accept: (socket: TLSSocket) => void,
): Promise<{ port: number; certificate: Buffer }> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const own = await X509CertificateGenerator.createSelfSigned({
    name: 'CN=localhost',
    keys,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - 60_000),
    extensions: [
      new BasicConstraintsExtension(true),
      new SubjectAlternativeNameExtension([{ type: 'dns', value: 'localhost' }]),
    ],
  });
  // The client's certificate is pinned. Passing it as `ca` would make Node parse all its root certificates at every start.
  const pinned = new X509Certificate(clientCertificate).raw;
  const options = {
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
    cert: own.toString('pem'),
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
    certificate: Buffer.from(own.rawData),
  };
}
