/** Terraform deletes before it creates, so what Google would refuse the successor for is asked while the TPU still runs. */
import type { TpuModel } from '../../contract/state';
import type { Catalog } from '../../tpu-api/client';
import { withBothShapeForms } from '../resources/meaning';
import { asGranted, type ResourceType } from '../resources/resource-type';
import { Action } from './action';
import { type Candidate, candidatesOf } from './candidates';
import type { Sides } from './compare';
import { givesBackGrant } from './replacement';
import type { Session } from './session';

interface Need {
  readonly catalog: Catalog;
  readonly name: string;
}

const WORDS = {
  acceleratorTypes: { prop: 'acceleratorType', group: 'accelerator-types' },
  runtimeVersions: { prop: 'runtimeVersion', group: 'versions' },
};

class NotOffered extends Error {}

/** A value that is not known until the apply is no need. */
function needsOf<M extends TpuModel>(type: ResourceType<M>, values: M): Need[] {
  return type
    .nodeBodies(values)
    .flatMap((node) => [
      { catalog: 'acceleratorTypes', name: withBothShapeForms(node).acceleratorType },
      { catalog: 'runtimeVersions', name: node.runtimeVersion },
    ])
    .filter((need): need is Need => need.name !== undefined);
}

/** Throws unless one of the successor's zones has the accelerator type and the runtime that it would be asked for. */
export async function checkOffered<M extends TpuModel>(
  session: Session,
  type: ResourceType<M>,
  { prior, config, unknowns }: Sides<M>,
): Promise<void> {
  if (!givesBackGrant(type, prior) || ['project', 'zone', 'capacityOptions'].some((key) => unknowns.has(key)))
    return;
  const { api } = new Action(session, type, config, 'read');
  const project = config.project!;
  // The TPU that runs is proof of its own type and runtime, even of a runtime that Google no longer lists.
  const isProven = (need: Need, zone: string): boolean =>
    project === prior.project &&
    zone === prior.zone &&
    needsOf(type, asGranted(type, prior)).some(
      ({ catalog, name }) => catalog === need.catalog && name === need.name,
    );
  const checkPlace = async ({ zone, values }: Candidate<M>): Promise<void> => {
    for (const { catalog, name } of needsOf(type, values).filter((need) => !isProven(need, zone))) {
      const question = `${api.version} ${project} ${zone} ${catalog} ${name}`;
      if (await session.once(question, () => api.offers(catalog, { project, zone, name }))) continue;
      const { prop, group } = WORDS[catalog];
      throw new NotOffered(
        `${prop} is "${name}", which Google does not offer in ${zone}. \`gcloud compute tpus tpu-vm ${group} list --zone=${zone}\` shows what it does.`,
      );
    }
  };
  const candidates = candidatesOf(type, config, session.provider.settings.zone);
  await Promise.any(candidates.map(checkPlace)).catch(({ errors }: AggregateError) => {
    const lines = errors.map((error: Error, index) =>
      error instanceof NotOffered
        ? error.message
        : `Google could not be asked what ${candidates[index].zone} offers. ${error.message}`,
    );
    throw new Error(
      `${prior.name} is ${prior.state}, and would be given back for a TPU that may not exist. So nothing was changed.\n\n${[...new Set(lines)].join('\n\n')}`,
    );
  });
}
