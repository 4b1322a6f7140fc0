/** Whether the login may create what the stack has. */
import { lastSegment, segmentAfter } from '../../formats/resource-paths';
import type { Google } from '../google/google';
import { defaultAccountOf, heldOn, heldOnBucket } from '../google/iam';
import { isReference } from '../stack/stack';

import type { ProjectApis } from './apis';
import {
  couldNotTell,
  createBucket,
  type Finding,
  groupedBy,
  note,
  ok,
  some,
  stops,
  unique,
  word,
} from './finding';
import { Doubt, type Inquiry } from './inquiry';
import { ACT_AS, ENABLE, INSTALL, LOG_ALERT, type Requirement, REQUIREMENTS } from './requirements';
import { referenceIn, type Resource, type Resources } from './resources';

/** What a permission is needed on. A grant on the project covers all but a bucket, which may be in any project. */
type Target =
  | { readonly kind: 'project' | 'default-account' }
  | { readonly kind: 'bucket' | 'account' | 'other'; readonly name: string };

interface Need extends Pick<Requirement, 'role' | 'permissions'> {
  readonly google: Google;
  readonly project: string;
  readonly target: Target;
  /** The resource exists, so only a change of it needs the permission. */
  readonly isDeployed: boolean;
}

interface Lack extends Need {
  /** Such as `project my-project`. */
  readonly place: string;
  /** The command that grants a role there, without the member and the role. */
  readonly grant: string;
}

export interface Setting {
  readonly resources: Resources;
  readonly apis: ProjectApis[];
  readonly deployed: ReadonlySet<string>;
  readonly installsCharts: boolean;
}

const PROJECT: Target = { kind: 'project' };

function needsOf(
  resource: Resource,
  google: Google,
  { resources, apis, deployed, installsCharts }: Setting,
): (Need | Doubt)[] {
  const { type, address, block } = resource;
  const requirement = REQUIREMENTS[type];
  if (!requirement) return [];
  // One address stands for all copies, of which some may be new. A TPU is read at each plan, and replaced when it ends.
  const isDeployed =
    deployed.has(address) && !block.for_each && !block.count && !requirement.apis.includes('tpu');
  const need = ({ role, permissions }: Requirement, target = PROJECT, project = google.project): Need => ({
    google,
    project,
    target,
    role,
    permissions,
    isDeployed,
  });

  const onResource = (
    asked: Requirement,
    value: string,
    kind: 'bucket' | 'account' | 'other',
  ): (Need | Doubt)[] => {
    const own = resources.behind(value) ?? (kind === 'bucket' ? resources.bucketNamed(value) : undefined);
    const isCreated = own && !own.type.startsWith('data.');
    // A project's owners and editors own its new buckets, through grants that no test on the project shows.
    if (isCreated && kind === 'bucket') return [];
    if (isCreated) return own.google instanceof Doubt ? [] : [need(asked, PROJECT, own.google.project)];
    const name = resources.nameOf(value);
    if (kind === 'bucket')
      return [isReference(name) ? referenceIn(`bucket of ${address}`, name) : need(asked, { kind, name })];
    const project = /@([\w-]+)\.iam\.gserviceaccount\.com$/.exec(name)?.[1] ?? segmentAfter('projects', name);
    const inProject = project && project !== '-' && !isReference(project) ? project : google.project;
    return [
      need(
        asked,
        isReference(name)
          ? { kind: 'other', name: `what ${address} refers to` }
          : { kind, name: lastSegment(name) },
        inProject,
      ),
    ];
  };

  const { on, runsAs } = requirement;
  const kind = type.includes('storage_bucket') ? 'bucket' : on === 'service_account_id' ? 'account' : 'other';
  const ofProject = apis.find((each) => each.google.project === google.project)?.disabled;
  const enables =
    type === 'google_project_service' &&
    Array.isArray(ofProject) &&
    ofProject.includes(block.service.split('.')[0]);
  return [
    ...(on ? onResource(requirement, block[on], kind) : [need(requirement)]),
    ...(runsAs?.(block) ?? []).flatMap((email) =>
      email && email !== 'default'
        ? onResource(ACT_AS, email, 'account')
        : need(ACT_AS, { kind: 'default-account' }),
    ),
    ...(enables ? [{ ...need(ENABLE), isDeployed: false }] : []),
    ...(type === 'google_container_cluster' && installsCharts ? [need(INSTALL)] : []),
    ...(type === 'google_monitoring_alert_policy' && JSON.stringify(block).includes('"condition_matched_log"')
      ? [need(LOG_ALERT)]
      : []),
  ];
}

/** Undefined if the login has all that it needs. `all` lets one call ask for every permission on a project. */
async function lackOf(need: Need, all: Need[], inquiry: Inquiry): Promise<Lack | Finding | undefined> {
  const { google, project, target } = need;
  const lack = (held: string[], place: string, grant: string): Lack | undefined => {
    const permissions = need.permissions.filter((each) => !held.includes(each));
    return permissions.length > 0 ? { ...need, permissions, place, grant } : undefined;
  };
  const wanted = [...need.permissions];
  if (target.kind === 'bucket') {
    const url = `gs://${target.name}`;
    const held = await inquiry.ask(google, 'storage', `${url} ${wanted}`, (storage) =>
      heldOnBucket(storage, target.name, wanted),
    );
    if (!(held instanceof Doubt))
      return lack(held, url, `gcloud storage buckets add-iam-policy-binding ${word(url)}`);
    return held.code === 404
      ? stops('permissions', `The stack uses ${url}, which does not exist.`, createBucket(url, project))
      : held.about('permissions');
  }

  const held = await inquiry.ask(google, 'resource-manager', project, (connection) => {
    const together = all.filter(
      (each) => each.google === google && each.project === project && each.target.kind !== 'bucket',
    );
    return heldOn(
      connection,
      `projects/${project}`,
      unique(together.flatMap(({ permissions }) => permissions)),
    );
  });
  // An account of another project may be open to a login that cannot see that project.
  if (held instanceof Doubt && (target.kind !== 'account' || !held.code)) return held.about('permissions');
  const onProject = lack(
    held instanceof Doubt ? [] : held,
    `project ${project}`,
    `gcloud projects add-iam-policy-binding ${word(project)} --condition=None`,
  );
  if (!onProject || target.kind === 'project') return onProject;
  const unsure = (name: string): Finding =>
    couldNotTell(
      'permissions',
      `The login lacks ${wanted.join(', ')} on project ${project}. It needs roles/${need.role} there, or on ${name}.`,
    );
  if (target.kind === 'other') return unsure(target.name);

  const email =
    'name' in target
      ? target.name
      : await inquiry.ask(google, 'resource-manager', `number of ${project}`, (connection) =>
          defaultAccountOf(connection, project),
        );
  if (email instanceof Doubt) return unsure("Compute Engine's default service account");
  const onAccount = await inquiry.ask(google, 'iam', `${email} ${wanted}`, (iam) =>
    heldOn(iam, `projects/-/serviceAccounts/${email}`, wanted),
  );
  if (onAccount instanceof Doubt) return unsure(email);
  return lack(
    onAccount,
    email,
    `gcloud iam service-accounts add-iam-policy-binding ${word(email)} --project=${word(project)}`,
  );
}

export async function checkPermissions(setting: Setting, inquiry: Inquiry): Promise<Finding[]> {
  const { all } = setting.resources;
  const asked = all.flatMap((each) =>
    each.google instanceof Doubt ? [] : needsOf(each, each.google, setting),
  );
  const needs = asked.filter((each): each is Need => !(each instanceof Doubt) && each.permissions.length > 0);
  const results = (await Promise.all(needs.map((need) => lackOf(need, needs, inquiry)))).flatMap(
    (each) => each ?? [],
  );

  const byRole = groupedBy(
    results.filter((each) => 'grant' in each),
    ({ grant, role }) => `${grant} ${role}`,
  );
  const faults = byRole.map(async (lacks) => {
    const [{ google, place, grant, role }] = lacks;
    const fault = `The login lacks ${some(lacks.flatMap(({ permissions }) => permissions))} on ${place}.`;
    const remedy = `${grant} ${await inquiry.memberFlag(google)} --role=roles/${role}`;
    return lacks.every(({ isDeployed }) => isDeployed)
      ? note('permissions', `${fault} What needs that is deployed, so it stops only a change of it.`, remedy)
      : stops('permissions', fault, remedy);
  });
  const strangers = all.map(({ type }) => type).filter((type) => !REQUIREMENTS[type]);
  const count = unique(needs.flatMap(({ permissions }) => permissions)).length;
  return [
    ...(await Promise.all(faults)),
    ...results.filter((each) => 'verdict' in each),
    ...asked.filter((each) => each instanceof Doubt).map((doubt) => doubt.about('permissions')),
    ...(strangers.length > 0
      ? [couldNotTell(['apis', 'permissions'], `The library does not know what ${some(strangers)} needs.`)]
      : []),
    ...(count > 0 && byRole.length === 0 ? [ok('permissions', `${count} of ${count} granted`)] : []),
  ];
}
