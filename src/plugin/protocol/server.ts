import type { Duplex } from 'node:stream';
import { type handleUnaryCall, Server, ServerCredentials } from '@grpc/grpc-js';
import { message, PROVIDER_METHODS } from './messages';

export type Handlers = Record<keyof typeof PROVIDER_METHODS, (request: never) => object | Promise<object>>;

/** Returns what serves gRPC on a connection, which the caller has authenticated. */
export function grpcServer(handlers: Handlers, onShutdown: () => void): (connection: Duplex) => void {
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
  return (connection) => injector.injectConnection(connection);
}
