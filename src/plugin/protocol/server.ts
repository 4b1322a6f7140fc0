import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { message, PROVIDER_METHODS } from './messages';
import { listenForTerraform } from './mutual-tls';

export type Handlers = Record<keyof typeof PROVIDER_METHODS, (request: never) => object | Promise<object>>;

/** Serves gRPC behind mutual TLS, and returns the handshake line. */
export async function serve(
  handlers: Handlers,
  clientCertificate: string,
  onShutdown: () => void,
): Promise<string> {
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': -1,
    'grpc.max_send_message_length': -1,
  });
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

  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const { port, certificate } = await listenForTerraform(clientCertificate, (socket) =>
    injector.injectConnection(socket),
  );
  return `1|6|tcp|127.0.0.1:${port}|grpc|${certificate.toString('base64').replace(/=+$/, '')}`;
}
