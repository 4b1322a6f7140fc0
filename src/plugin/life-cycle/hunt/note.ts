import type { TpuModel } from '../../../contract/state';
import type { Action } from '../action';
import type { Slot } from './slot';

/** A hunt's note in the journal. */
export class Note<M extends TpuModel> {
  private written = '[]';

  constructor(
    private readonly action: Action<M>,
    private readonly huntId: string,
    private readonly hasEntry: boolean,
  ) {}

  public update(slots: Iterable<Slot<M>>): void {
    const { huntId, hasEntry } = this;
    const { session, type, values } = this.action;
    const attempts = [...slots].flatMap(({ note }) => note ?? []);
    const text = JSON.stringify(attempts);
    if (text === this.written) return;
    this.written = text;
    const { leftovers, invocation } = session;
    leftovers.supersede(huntId);
    const { ownerKey = '', project = '', name = '' } = values;
    const place = { state: leftovers.state, ownerKey, collection: type.collection, project, name };
    if (attempts.length === 0) invocation.journal.remove(huntId);
    else invocation.journal.write({ huntId, ...place, hasEntry, attempts });
  }

  /** Call it when Terraform is about to get the result. */
  public release(): void {
    this.action.session.invocation.journal.release(this.huntId);
  }
}
