/** Decides, for each TPU, the construct that imports it or why none does. */
import { hasEnded } from '../../tpu-api/status';
import { type CloudTpu, isAbandoned, safeguardsOf } from '../google/cloud-tpus';
import { byTerraform } from '../ls/row';
import { checkPlaces, Inexpressible } from './limits';
import { nodeProps, schedulingProps } from './node-props';
import { ifAny, type Props } from './props';
import { requestProps } from './request-props';

export interface Declaration {
  readonly construct: 'TpuVm' | 'QueuedResource';
  readonly id: string;
  readonly importId: string;
  readonly props: Props;
  readonly notes: string[];
}

export interface LeftOut {
  readonly name: string;
  readonly zone: string;
  readonly why: string;
  /** False when it has no need of adopting. */
  readonly isShortfall: boolean;
}

export interface Adoption {
  readonly declarations: Declaration[];
  readonly leftOut: LeftOut[];
}

/** Ids that mean something to cdktf, or that a stack's providers and backend commonly have. */
const TAKEN_IDS = 'Default Resource backend provider google google-beta tpu TpuChecks';

/** `isNamed` is whether the user asked for each of them by name. */
export function declare(tpus: readonly CloudTpu[], isNamed: boolean): Adoption {
  const ids = new Set(TAKEN_IDS.split(' '));
  const adoption: Adoption = { declarations: [], leftOut: [] };
  for (const tpu of tpus) {
    const { project, zone, name } = tpu;
    const needless = whyNeedless(tpu, isNamed);
    try {
      if (needless) throw new Inexpressible(needless);
      const notes = new Set(notesOn(tpu));
      const props = ifAny({
        name,
        project,
        zone,
        ...propsOf(tpu, (text) => notes.add(text)),
        ...safeguardsOf(tpu),
      })!;
      checkPlaces(props, zone);
      const construct = tpu.collection === 'nodes' ? 'TpuVm' : 'QueuedResource';
      const importId = `${project}/${zone}/${name}`;
      adoption.declarations.push({ construct, id: takeId(tpu, ids), importId, props, notes: [...notes] });
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      adoption.leftOut.push({ name, zone, why: error.message, isShortfall: !needless });
    }
  }
  return adoption;
}

function whyNeedless(tpu: CloudTpu, isNamed: boolean): string | undefined {
  if (tpu.status.phase === 'deleting') return 'it is being deleted';
  if (tpu.label && !isAbandoned(tpu) && !isNamed)
    return 'a stack of this library made it, and two states must not hold one TPU. Name it to adopt it anyway';
  return undefined;
}

function notesOn({ status, nodes, label }: CloudTpu): string[] {
  return [
    hasEnded(status.phase) &&
      `It is ${status.state}, and is imported so. With replaceWhenEnded: true it is created again.`,
    !label &&
      byTerraform(nodes[0]?.labels) &&
      'Terraform made it. If a state still has it, remove it from there first.',
  ].filter((note) => typeof note === 'string');
}

function propsOf(tpu: CloudTpu, note: (text: string) => void): Props {
  if (!/^[\w.~+%-]+$/.test(tpu.name)) throw new Inexpressible('the library would refuse its name');
  if (tpu.collection === 'queuedResources') return requestProps(tpu.remote, { ...tpu, note });
  const node = tpu.remote;
  if (node.queuedResource)
    throw new Inexpressible('it belongs to a request that was not listed. Run adopt again');
  if (node.apiVersion === 'V1')
    throw new Inexpressible('it is a TPU Node of the old architecture. Import it with TpuNode');
  const scheduling = schedulingProps(node, tpu);
  const { spot, reserved, reservationName } = scheduling ?? {};
  const short =
    Object.keys(scheduling ?? {}).length === 1 &&
    ifAny({ spot, reservationName: reserved ? '-' : reservationName });
  return nodeProps(node, short || { schedulingConfig: scheduling }, {
    ...tpu,
    isInRequest: false,
    slices: 1,
    note,
  });
}

/** An id becomes a Terraform address, which takes fewer characters than a name and must be the only one of its kind. */
function takeId({ name, zone }: CloudTpu, taken: Set<string>): string {
  const base = name.replace(/[^\w-]/g, '-').replace(/^(?![A-Za-z_])/, 'tpu-');
  let id = taken.has(base) ? `${base}-${zone}` : base;
  for (let count = 2; taken.has(id); count++) id = `${base}-${zone}-${count}`;
  taken.add(id);
  return id;
}
