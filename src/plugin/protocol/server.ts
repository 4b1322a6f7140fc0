import { X509Certificate } from 'node:crypto';
import { promisify } from 'node:util';
import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { generate } from 'selfsigned';
import { message, PROVIDER_METHODS } from './messages';

export type Handlers = Record<keyof typeof PROVIDER_METHODS, (request: never) => object | Promise<object>>;

/** Serves Terraform, and only the Terraform that holds the given certificate. Returns the handshake line. */
export async function serve(
  handlers: Handlers,
  clientCertificate: string,
  onShutdown: () => void,
): Promise<string> {
  const server = new Server({ 'grpc.max_receive_message_length': -1, 'grpc.max_send_message_length': -1 });
  const register = (
    path: string,
    [request, reply]: readonly string[],
    handle: (request: never) => object | Promise<object>,
  ): void => {
    const call: handleUnaryCall<never, object> = async (incoming, respond) =>
      respond(null, await handle(incoming.request));
    const encode = (value: object): Buffer => Buffer.from(message(reply).encode(value).finish());
    server.register(path, call, encode, (bytes) => message(request).decode(bytes) as never, 'unary');
  };
  for (const [method, types] of Object.entries(PROVIDER_METHODS)) {
    register(`/tfplugin6.Provider/${method}`, types, handlers[method as keyof Handlers]);
  }
  register('/plugin.GRPCController/Shutdown', ['Empty', 'Empty'], () => setImmediate(onShutdown));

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
  const keyPair = { private_key: Buffer.from(identity.private), cert_chain: Buffer.from(identity.cert) };
  const credentials = ServerCredentials.createSsl(Buffer.from(clientCertificate), [keyPair], true);
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', credentials);
  return `1|6|tcp|127.0.0.1:${port}|grpc|${new X509Certificate(identity.cert).raw.toString('base64').replace(/=+$/, '')}`;
}
