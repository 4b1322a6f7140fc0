/** Takes the place of `src/plugin/service.ts`. It has the same schemas, calls no API and hands every state back unread. */
import type { Request } from '../src/plugin/protocol/requests';
import { grpcServer } from '../src/plugin/protocol/server';
import { providerHandlers } from '../src/plugin/provider';

export const startService = (): ReturnType<typeof grpcServer> =>
  grpcServer(
    {
      ...providerHandlers(undefined as never, () => undefined),
      ValidateProviderConfig: () => ({}),
      ConfigureProvider: () => ({}),
      UpgradeResourceState: ({ raw }: Request) => ({ state: { json: raw.json } }),
      ReadResource: (request: Request) => request,
      PlanResourceChange: (request: Request) => ({ planned: request.prior, private: request.private }),
    },
    () => process.exit(0),
  );
