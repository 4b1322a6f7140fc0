/** Runs every check on one stack. */
import type { Stack } from '../stack/stack';
import { checkApis, readApis } from './apis';
import { demandsIn } from './demands';
import { type Check, condensed, couldNotTell, type Finding, ok, some } from './finding';
import { Blocked, Doubt, Inquiry } from './inquiry';
import { checkPermissions } from './permissions';
import { REQUIREMENTS } from './requirements';
import { type Resource, Resources } from './resources';
import { readState } from './state';
import { checkTools } from './tools';
import { checkTpus } from './tpus';

export interface Report {
  readonly stack: string;
  readonly findings: Finding[];
}

const ABOUT_RESOURCES: Check[] = ['apis', 'permissions', 'types', 'quota'];

/** The checks that a resource has a part in. */
function checksOf({ type }: Resource): Check[] {
  const mayBeTpu =
    REQUIREMENTS[type]?.apis.includes('tpu') || /^google_(compute_instance|container_node_pool)/.test(type);
  return mayBeTpu ? ABOUT_RESOURCES : ['apis', 'permissions'];
}

async function checkLogins(inquiry: Inquiry): Promise<Finding[]> {
  const logins = [...inquiry.accepted];
  if (logins.length === 0) return [];
  const accounts = await Promise.all(logins.map((google) => inquiry.account(google)));
  const projects = logins.map(({ project }) => project).filter((project) => project !== '-');
  return [
    ok('login', some(accounts.map((email) => email ?? 'accepted'))),
    ...(projects.length > 0 ? [ok('project', some(projects))] : []),
  ];
}

async function askGoogle(stack: Stack): Promise<Finding[]> {
  const [resources, inquiry] = [new Resources(stack), new Inquiry()];
  const [apis, { findings: ofState, deployed }] = await Promise.all([
    readApis(resources.all, inquiry),
    readState(stack, resources, inquiry),
  ]);
  const setting = {
    resources,
    apis,
    deployed: new Set(deployed.map(({ type, name }) => `${type}.${name}`)),
    installsCharts: stack.clusterProviders.length > 0,
  };
  const ofResources = await Promise.all([
    checkPermissions(setting, inquiry),
    checkTpus(demandsIn(resources), deployed, inquiry),
  ]);
  const modules = Object.keys(stack.configuration.module ?? {});
  const findings = [
    ...ofState,
    ...(await Promise.all(apis.map((each) => checkApis(each, inquiry)))).flat(),
    ...ofResources.flat(),
    ...resources.all.flatMap((each) =>
      each.google instanceof Doubt ? each.google.about(...checksOf(each)) : [],
    ),
    ...(modules.length > 0
      ? [couldNotTell(ABOUT_RESOURCES, `What is in module ${some(modules)} is not read.`)]
      : []),
  ];
  if (inquiry.accepted.size > 0) return [...findings, ...(await checkLogins(inquiry))];
  // Nothing has shown that the login works. If Google is out of reach, each of its APIs has said so in its own words.
  const doubts = findings.filter(({ verdict }) => verdict === 'could-not-tell');
  if (inquiry.silence) return [inquiry.silence.about('login', ...doubts.flatMap(({ checks }) => checks))];
  return doubts.length > 0 ? [...findings, { ...doubts[0], checks: ['login'] }] : findings;
}

export async function examine(stack: Stack): Promise<Report> {
  const ofGoogle = askGoogle(stack).catch((error) => {
    if (!(error instanceof Blocked)) throw error;
    return [error.finding, couldNotTell(ABOUT_RESOURCES, error.consequence)];
  });
  return {
    stack: stack.name,
    findings: condensed((await Promise.all([checkTools(stack), ofGoogle])).flat()),
  };
}
