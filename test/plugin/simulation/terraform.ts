/**
 * As much of Terraform as the provider can tell from the real one: a process for the plan and one for the apply,
 * two plan calls for a replacement, deposed and tainted entries, concurrent changes, Ctrl-C and SIGKILL.
 */
import { deepEqual, doesNotMatch } from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { OUTPUT_ATTRIBUTES } from '../../../src/contract/restore-order';
import { snakeCase } from '../../../src/formats/snake-case';
import { fromWire, toWire } from '../../../src/plugin/protocol/values';
import { providerHandlers } from '../../../src/plugin/provider';
import { node } from '../../../src/plugin/resources/node';
import { queuedResource } from '../../../src/plugin/resources/queued-resource';
import { SETTING_FIELDS } from '../../../src/tpu-api/settings';
import type { Cloud } from './cloud';
import { Folder } from './folder';

const typeAt = (address) => (address.startsWith(node.name) ? node : queuedResource);
const NO_PRIVATE = Buffer.alloc(0);

class Failed extends Error {}

export interface Trouble {
  /** Milliseconds into the apply. */
  interruptAfter?: number;
  killAfter?: number;
  replace?: string;
  isDestroy?: boolean;
  /** The ids that `keep` orders restored. */
  restores?: Set<string>;
}

export class Terraform {
  /** By address: `{ values, createBeforeDestroy?, importFrom?, movedFrom? }`. */
  code: Record<string, any> = {};
  /** Each is `{ address, values, private, isDeposed?, isTainted? }`. */
  state: any[] = [];
  maxRetries?: number = 2;
  said: string[] = [];
  progress: string[] = [];
  actions: Record<string, string> = {};
  /** The entries, as the plan refreshed them, that it showed as destroyed or replaced. */
  doomed: any[] = [];
  interruptedAt?: number;

  constructor(
    private readonly cloud: Cloud,
    private readonly identity = 'ours',
    /** Two states that are run from one folder share its journal. */
    public folder = new Folder(),
  ) {}

  entryAt(address) {
    return this.state.find((each) => each.address === address && !each.isDeposed);
  }

  async deploy(trouble: Trouble = {}): Promise<'done' | 'refused' | 'failed' | 'killed'> {
    this.said = [];
    this.actions = {};
    this.doomed = [];
    this.folder.endProcesses();
    this.interruptedAt = undefined;
    const before = structuredClone(this.state);
    const changes = await this.cloud.run(this.plan(trouble).catch(unlessBug));
    if (!changes) return ((this.state = before), 'refused');

    this.doomed = structuredClone(changes.flatMap(({ destroys }) => destroys?.values ?? []));
    const process = await this.start({ restores: trouble.restores });
    const over = new AbortController();
    const after = (milliseconds) =>
      this.cloud.sleep(milliseconds ?? 1e12, over.signal).then(() => !over.signal.aborted);
    void after(trouble.interruptAfter).then((isDue) => {
      if (isDue) this.interruptedAt = this.cloud.time.now;
      if (isDue) process.call('StopProvider', '', {});
    });
    const killed = after(trouble.killAfter).then((isDue) => (isDue && process.kill(), 'killed' as const));
    const applied = Promise.all(
      changes.map((change) => this.apply(process, change, trouble).catch(unlessBug)),
    ).then((results) => (results.every(Boolean) ? 'done' : 'failed'));
    return this.cloud.run(Promise.race([applied, killed])).finally(() => {
      over.abort();
      this.folder.endProcesses();
    });
  }

  private async start({ isDestroy = false, restores }: Trouble) {
    const { cloud } = this;
    const journal = this.folder.open();
    const interruption = new AbortController();
    setMaxListeners(0, interruption.signal);
    let isKilled = false;
    const unlessKilled = (result) => (isKilled ? new Promise<never>(() => undefined) : result);
    const environment = {
      variables: {},
      invocation: () => ({ stateIdentities: [this.identity], isDestroy, restores, journal }),
      clock: {
        now: () => cloud.time.now,
        isInterrupted: () => interruption.signal.aborted,
        sleep: (milliseconds, cancel) =>
          cloud.sleep(milliseconds, cancel, interruption.signal).then(unlessKilled),
      },
      transport: () => ({
        send: (call, signal) => cloud.send(call, signal).then(unlessKilled),
        forgetToken: () => undefined,
      }),
      report: (line) => void this.progress.push(line),
      createBeforeDestroy: () =>
        new Map(
          Object.keys(this.code).flatMap((at) => (this.code[at].createBeforeDestroy ? [[at, at]] : [])),
        ),
    };
    const handlers: any = providerHandlers(environment, () => interruption.abort());
    const call = async (method, address, request) => {
      const { name, attributes } = typeAt(address);
      const wire = Object.fromEntries(
        ['config', 'state', 'prior'].map((key) => [key, toWire(request[key], attributes)]),
      );
      const reply = await handlers[method]({
        ...request,
        ...wire,
        type: name,
        private: request.private ?? NO_PRIVATE,
      });
      const diagnostics = reply.diagnostics ?? [];
      this.said.push(...diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`));
      // The provider turns whatever is thrown into a diagnostic, its own bugs included.
      doesNotMatch(this.said.join(), /Cannot read|is not a function|is not iterable|undefined/);
      return { ...reply, hasFailed: diagnostics.some(({ severity }) => severity === 1) };
    };
    const provider = { project: 'p', zone: 'east1-a', maxRetries: this.maxRetries };
    const configured = await handlers.ConfigureProvider({ config: toWire(provider, SETTING_FIELDS) });
    this.said.push(...configured.diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`));
    const must = async (method, address, request) => {
      const reply = await call(method, address, request);
      if (reply.hasFailed) throw new Failed();
      return reply;
    };
    return { call, must, kill: () => (isKilled = true), isStopped: () => interruption.signal.aborted };
  }

  private async plan(trouble: Trouble): Promise<any[]> {
    const { isDestroy, restores } = trouble;
    if (restores) {
      const due = this.state.filter(({ values, isDeposed }) => !isDeposed && restores.has(values.id));
      return due.map((entry) => ({ address: entry.address, updates: entry, writes: true }));
    }
    if (!isDestroy) return this.planCode(trouble);
    // A destroy first makes an ordinary plan, for its refresh.
    if (this.state.length > 0) await this.planCode(trouble);
    const process = await this.start(trouble);
    return Promise.all(this.state.map((entry) => this.planDestroy(process, entry)));
  }

  private async planCode({ replace, isDestroy }: Trouble) {
    const process = await this.start({ isDestroy });
    for (const [address, { movedFrom, importFrom: id }] of Object.entries(this.code)) {
      if (!this.entryAt(address))
        this.state.forEach((each) => each.address === movedFrom && (each.address = address));
      if (!id || this.entryAt(address)) continue;
      const [stub] = (await process.must('ImportResourceState', address, { id })).imported;
      this.state.push({
        address,
        values: decode(stub.state, address).values,
        private: stub.private,
        isImport: true,
      });
    }
    const leftovers = this.state.filter(({ address, isDeposed }) => isDeposed || !this.code[address]);
    const settled = await Promise.allSettled([
      ...leftovers.map(
        async (entry) => (await this.refresh(process, entry)) && this.planDestroy(process, entry),
      ),
      ...Object.keys(this.code).map((address) =>
        this.planResource(process, address, replace === address, isDestroy),
      ),
    ]);
    return settled.flatMap((each) => {
      if (each.status === 'rejected') throw each.reason;
      return each.value || [];
    });
  }

  private async refresh(process, entry) {
    const reply = await process.must('ReadResource', entry.address, {
      state: entry.values,
      private: entry.private,
    });
    this.record(entry, reply);
    if (entry.isDeposed && !entry.values && this.code[entry.address])
      throw new Error('Terraform crashes here.');
    if (entry.isImport && !entry.values) throw new Failed();
    entry.isImport = false;
    return entry.values && entry;
  }

  private async planDestroy(process, entry) {
    await process.must('PlanResourceChange', entry.address, { prior: entry.values, private: entry.private });
    return { address: entry.address, destroys: entry };
  }

  private planCall(process, address, entry, plannedPrivate = entry?.private, given?) {
    const config = given ?? { ...this.code[address].values, ownerKey: address };
    return process.must('PlanResourceChange', address, {
      prior: entry?.values,
      config,
      private: plannedPrivate,
    });
  }

  private async planResource(process, address, isForced, isDestroy) {
    const entry = this.entryAt(address) && (await this.refresh(process, this.entryAt(address)));
    const first = await this.planCall(process, address, entry?.isTainted ? undefined : entry);
    if (isDestroy) return undefined;
    const planned = decode(first.planned, address);
    const replaces = entry && (isForced || entry.isTainted || first.replace?.length > 0);
    const last =
      replaces && !entry.isTainted ? await this.planCall(process, address, undefined, first.private) : first;
    const isSame = planned.unknowns.paths.length === 0 && isDeepStrictEqual(planned.values, entry?.values);
    if (isSame && !replaces) {
      if (entry.values.pending) throw new Error('A pending entry was planned as unchanged.');
      return undefined;
    }
    this.actions[address] = replaces ? 'replace' : entry ? 'update' : 'create';
    return {
      address,
      destroys: replaces ? entry : undefined,
      plannedPrivate: last.private,
      updates: replaces ? undefined : entry,
      writes: true,
    };
  }

  private async apply(
    process,
    { address, destroys, updates, writes, plannedPrivate }: any,
    { restores }: Trouble,
  ) {
    const createsFirst = writes && destroys && this.code[address].createBeforeDestroy;
    if (createsFirst) destroys.isDeposed = true;
    else if (destroys) await this.destroy(process, destroys, plannedPrivate);
    try {
      if (writes) await this.write(process, address, updates, restores && asDeployed(updates));
    } finally {
      if (createsFirst && !this.entryAt(address)) destroys.isDeposed = false;
    }
    if (createsFirst) await this.destroy(process, destroys, plannedPrivate);
    return true;
  }

  private async destroy(process, entry, plannedPrivate = entry.private) {
    if (process.isStopped()) throw new Failed();
    const planned = toWire(undefined, {});
    const reply = await process.call('ApplyResourceChange', entry.address, {
      prior: entry.values,
      planned,
      private: plannedPrivate,
    });
    this.record(entry, reply);
    if (reply.hasFailed) throw new Failed();
  }

  private async write(process, address, existing, config?) {
    if (process.isStopped()) throw new Failed();
    const plan = await this.planCall(process, address, existing, existing?.private, config);
    const reply = await process.call('ApplyResourceChange', address, { ...plan, prior: existing?.values });
    const entry = existing ?? { address, isTainted: reply.hasFailed };
    if (!existing) this.state.push(entry);
    this.record(entry, reply);
    if (reply.hasFailed) throw new Failed();
    // Terraform's own contract: what was planned as known is what is stored.
    const { values, unknowns } = decode(plan.planned, address);
    const known = (of) => Object.entries(of).filter(([key]) => !unknowns.has(key));
    deepEqual(known(entry.values), known(values));
    // The construct's postcondition.
    if (entry.values.pending) throw new Failed();
  }

  private record(entry, reply) {
    const { values, unknowns } = decode(reply.state, entry.address);
    if (unknowns.paths.length > 0) throw new Error(`State holds unknown values: ${unknowns.paths}`);
    Object.assign(entry, { values, private: reply.private });
    if (!values) this.state = this.state.filter((each) => each !== entry);
  }
}

/** What `keep` makes Terraform pass as the configuration. */
const asDeployed = ({ values }) =>
  Object.fromEntries(
    Object.entries(values).filter(([key]) => ![...OUTPUT_ATTRIBUTES, 'zone'].includes(snakeCase(key))),
  );

const decode = (value, address) => fromWire<any>(value, typeAt(address).attributes);

function unlessBug(error) {
  if (!(error instanceof Failed)) throw error;
  return undefined;
}
