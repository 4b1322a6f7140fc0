/** Whether the APIs that the resources need are enabled, or will be by the deploy. */
import type { Google } from '../google/google';
import { disabledAmong } from '../google/service-usage';
import { isReference } from '../stack/stack';
import { type Finding, groupedBy, note, ok, stops, unique, word } from './finding';
import { Doubt, type Inquiry } from './inquiry';
import { REQUIREMENTS } from './requirements';
import type { Resource } from './resources';

/** The APIs of one project, by their short names. */
export interface ProjectApis {
  readonly google: Google;
  readonly needed: string[];
  readonly enabledByStack: string[];
  /** Among both of those. */
  readonly disabled: string[] | Doubt;
  /** The stack enables further APIs, whose names are references. */
  readonly enablesMore: boolean;
}

const DOMAIN = '.googleapis.com';
/** Google looks for these in the project that a call is charged to. For a person, that is usually not the stack's. */
const CHARGED_TO_CALLER = ['cloudresourcemanager', 'iam', 'storage'];

const fullNames = (apis: string[]): string[] => apis.map((api) => api + DOMAIN);

export function readApis(resources: Resource[], inquiry: Inquiry): Promise<ProjectApis[]> {
  const known = resources.flatMap(({ google, ...rest }) =>
    google instanceof Doubt ? [] : { ...rest, google },
  );
  const ofProjects = groupedBy(known, ({ google }) => google.project).map(async (inProject) => {
    const [{ google }] = inProject;
    // A grant may be on another team's project, whose APIs are not this stack's concern.
    const owned = inProject.filter(({ type }) => !type.endsWith('_iam_member'));
    const needed = unique(
      (owned.length > 0 ? inProject : []).flatMap(({ type }) => REQUIREMENTS[type]?.apis ?? []),
    ).sort();
    const services: string[] = inProject
      .filter(({ type }) => type === 'google_project_service')
      .map(({ block }) => block.service);
    const enabledByStack = services
      .filter((each) => each.endsWith(DOMAIN) && !isReference(each))
      .map((each) => each.slice(0, -DOMAIN.length));
    const asked = fullNames(unique([...needed, ...enabledByStack])).slice(0, 30);
    const disabled =
      asked.length === 0
        ? []
        : await inquiry.ask(google, 'service-usage', 'states', async (connection) =>
            (await disabledAmong(connection, google.project, asked)).map((name) =>
              name.slice(0, -DOMAIN.length),
            ),
          );
    return { google, needed, enabledByStack, disabled, enablesMore: services.some(isReference) };
  });
  return Promise.all(ofProjects);
}

/** It comes after the other questions, whose refusals tell of an API that is disabled in the login's quota project. */
export async function checkApis(apis: ProjectApis, inquiry: Inquiry): Promise<Finding[]> {
  const { google, needed, enabledByStack, disabled, enablesMore } = apis;
  const { project } = google;
  const known = disabled instanceof Doubt ? [] : disabled;
  const left = needed.filter((api) => !enabledByStack.includes(api));
  const off = left.filter((api) => known.includes(api));
  const fault = (some: string[], where = project): string =>
    `${fullNames(some).join(', ')} ${some.length > 1 ? 'are' : 'is'} disabled in project ${where}.`;
  const enable = (some: string[], where = project): string =>
    `gcloud services enable ${fullNames(some).join(' ')} --project=${word(where)}`;

  const findings = disabled instanceof Doubt && left.length > 0 ? [disabled.about('apis')] : [];
  const [, consumer] = [...inquiry.tpuApiDisabledIn].find(([refused]) => refused.project === project) ?? [];
  const isExplained = known.includes('tpu') || (disabled instanceof Doubt && enabledByStack.includes('tpu'));
  if (consumer && !isExplained && !enablesMore)
    findings.push(stops('apis', fault(['tpu'], consumer), enable(['tpu'], consumer)));
  if (off.length > 0 && enablesMore)
    return [new Doubt(`${fault(off)} Which APIs the stack enables is a Terraform reference.`).about('apis')];
  if (off.length > 0) {
    const isCharged =
      google.settings.billingProject === project ||
      (await inquiry.account(google))?.endsWith(`@${project}.iam.gserviceaccount.com`);
    const proviso =
      "That stops only a login whose calls are charged to the project, such as its own service account's.";
    findings.push(
      isCharged || off.some((api) => !CHARGED_TO_CALLER.includes(api))
        ? stops('apis', fault(off), enable(off))
        : note('apis', `${fault(off)} ${proviso}`, enable(off)),
    );
  }
  const coming = enabledByStack.filter((api) => disabled instanceof Doubt || disabled.includes(api));
  const present = needed.filter((api) => !coming.includes(api) && !off.includes(api));
  if (present.length > 0) findings.push(ok('apis', present.join(', ')));
  if (coming.length > 0) findings.push(ok('apis', `the deploy enables ${coming.join(', ')}`));
  return findings;
}
