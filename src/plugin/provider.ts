/** Answers Terraform's calls by way of the life cycle. */
import { apply } from './life-cycle/apply';
import { Job, type Notice, type Session } from './life-cycle/job';
import { plan } from './life-cycle/plan';
import { read } from './life-cycle/read';
import { schemaMessage } from './protocol/schema';
import type { Handlers } from './protocol/server';
import { fromWire, toWire, type Values, type WireValue } from './protocol/values';
import { type Kind, SCHEMA_VERSION } from './resources/kind';
import { node } from './resources/node';
import { parseImportId, type Place } from './resources/place';
import { queuedResource } from './resources/queued-resource';
import { PROVIDER_ATTRIBUTES } from './settings';

interface Request {
  readonly type: string;
  readonly sourceType: string;
  readonly id: string;
  readonly version: unknown;
  readonly raw: { readonly json: Uint8Array };
  readonly private: Uint8Array;
  readonly config: WireValue;
  readonly state: WireValue;
  readonly prior: WireValue;
  readonly planned: WireValue;
}

const KINDS = [node, queuedResource];
/** Terraform keeps this mark beside the state from an import or move until the first apply. */
const OBSERVED = Buffer.from('{"observed":true}');

function diagnostics(warnings: (Notice | undefined)[], error?: Notice): object[] {
  return [
    ...warnings.flatMap((warning) => (warning ? { severity: 2, ...warning } : [])),
    ...(error ? [{ severity: 1, ...error }] : []),
  ];
}

function forResource(
  verb: string,
  handle: (request: Request, kind: Kind) => object | Promise<object>,
): (request: Request) => Promise<object> {
  return async (request) => {
    try {
      return await handle(
        request,
        KINDS.find(({ type }) => type === request.type)!,
      );
    } catch (error) {
      return {
        diagnostics: diagnostics([], {
          summary: `Could not ${verb} the TPU`,
          detail: (error as Error).message,
        }),
      };
    }
  };
}

/** Just enough state to find the TPU. The read that follows fills in the rest. */
function stub(place: Place, kind: Kind): object {
  return { type: kind.type, state: toWire({ ...place, owner_key: '' }, kind.attributes), private: OBSERVED };
}

const parseRaw = ({ raw }: Request): Values => JSON.parse(Buffer.from(raw.json).toString());

export function providerHandlers(startSession: (config: Values) => Session, interrupt: () => void): Handlers {
  let session: Session;
  return {
    GetProviderSchema: () => ({
      provider: schemaMessage(PROVIDER_ATTRIBUTES, 0),
      resources: Object.fromEntries(
        KINDS.map(({ type, attributes }) => [type, schemaMessage(attributes, SCHEMA_VERSION)]),
      ),
      capabilities: { planDestroy: true, schemaOptional: true, moveResourceState: true },
    }),
    // The constructs have checked what was known at synth, and the plan checks the rest.
    ValidateProviderConfig: () => ({}),
    ValidateResourceConfig: () => ({}),

    ConfigureProvider: forResource('configure the provider of', ({ config }) => {
      session = startSession(fromWire(config)!);
      return {};
    }),

    UpgradeResourceState: forResource('load the state of', (request, kind) => {
      if (Number(request.version) > SCHEMA_VERSION)
        throw new Error('A later cdktf-google-tpu wrote it. Upgrade the package.');
      return { state: toWire(parseRaw(request), kind.attributes) };
    }),

    ReadResource: forResource('read', async (request, kind) => {
      const job = new Job(session, kind, fromWire(request.state)!, 'read');
      const { state, warning, isObserved } = await read(job, request.private.length > 0);
      return {
        state: toWire(state, kind.attributes),
        private: isObserved ? OBSERVED : undefined,
        diagnostics: diagnostics([warning]),
      };
    }),

    PlanResourceChange: forResource('plan for', async (request, kind) => {
      const change = {
        prior: fromWire(request.prior),
        config: fromWire(request.config),
        isObserved: request.private.length > 0,
      };
      const { planned, replace, warnings } = await plan(session, kind, change);
      return {
        planned: toWire(planned, kind.attributes),
        replace: replace.map((attribute) => ({ steps: [{ attribute }] })),
        private: request.private,
        diagnostics: diagnostics(warnings),
      };
    }),

    ApplyResourceChange: forResource('change', async (request, kind) => {
      const { state, warning, error } = await apply(
        session,
        kind,
        fromWire(request.prior),
        fromWire(request.planned),
      );
      // A failed change hands the prior state back, so the mark must stay with it.
      return {
        state: toWire(state, kind.attributes),
        private: error && request.private,
        diagnostics: diagnostics([warning], error),
      };
    }),

    ImportResourceState: forResource('import', ({ id }, kind) => ({
      imported: [stub(parseImportId(id, kind.collection, session.settings), kind)],
    })),

    MoveResourceState: forResource('move', (request, kind) => {
      if (request.sourceType !== kind.betaType)
        throw new Error(
          `A ${kind.type} takes over only from a ${kind.betaType}, not from a ${request.sourceType}.`,
        );
      return stub(parseImportId(parseRaw(request).id, kind.collection, {}), kind);
    }),

    StopProvider: () => {
      interrupt();
      return {};
    },
  };
}
