/** Any value in any prop is refused with a code, or reaches a configuration that Terraform accepts. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import * as library from 'cdktf-google-tpu';
import {
  CONSTRUCTS,
  existingCluster,
  existingPool,
  leastProps,
  leavesOf,
  type Prop,
  propsOf,
  structOf,
} from '../../support/public-props';
import { json, newStack, problems, variable } from '../../support/stack';
import { googleProvider, useProjects } from '../support/project';
import { awkwardValues, MARK, meantValues } from '../support/prop-values';

const SEED = Number(process.env.PROP_SEED ?? 20261226);
const world = useProjects();

const versionFor = (name) => (name === 'TpuNode' ? '6.49.2' : '7.33.0');
const HOSTS = { acceleratorType: 'v6e-16' };
/** What a prop needs beside it to be taken, or to matter. */
const BESIDE: [RegExp, object][] = [
  [/^\w+\.(acceleratorConfig|machineType|nodeSpecs)/, { acceleratorType: undefined }],
  [/^\w+\.topology/, { acceleratorType: undefined, machineType: 'ct6e-standard-4t' }],
  [/\.sharedVpc/, { project: 'host' }],
  [/^TpuSlice.(waitUntilActive|replaceOnScriptChange)/, { ...HOSTS, startupScript: 'true' }],
  [/^TpuNodePool.(sliceCount|autoscaling|placementPolicyName)/, HOSTS],
  [/^TpuNodePool.zones/, { location: 'us-east5' }],
  [/^TpuComputeClass.(capacityOptions|placementPolicyName)/, HOSTS],
  [/^TpuCluster.(project|provider)/, { podRangeName: 'pods' }],
  [/^TpuJob.priority/, { queueName: 'research' }],
  [/^TpuFileSystem.throughputPerTib/, { type: 'LUSTRE' }],
  [/^VllmService.image/, { version: undefined }],
  [/^TpuRun.exclude/, { code: 'examples/training-run' }],
  [/^TpuFleet.dataDisks/, { size: 1 }],
];
/** The same, inside a prop. */
const SIBLINGS = {
  race: { zones: ['us-east5-a', 'us-east5-b'] },
  minSlices: { maxSlices: 9 },
  duration: { startTime: '03:00' },
  days: { startTime: '03:00' },
  'expose.timeout': { type: 'GATEWAY' },
  chart: { install: true },
  version: { install: true },
};
/** Props that this route or provider refuses, but for what it does anyway. The message names one that takes them. */
const NEVER_TAKEN =
  /^(TpuVm|TpuFleet|QueuedResource).*\.(enableVtpm|enableIntegrityMonitoring|provider)$|^Tpu(Vm|Fleet).capacityOptions.(flexStart|waitFor|race)|^TpuComputeClass.capacityOptions.(race|network|acceleratorType|runtimeVersion)|^TpuNodePool.*(maintenanceInterval|enableVtpm)|^TpuQueues.cluster/;
/** Props that show only together with another construct, as the tests of TpuNetwork check. */
const SHOWN_ELSEWHERE =
  /^TpuNetwork.(extraNetworks|nodeRange|proxyCidrBlock)$|^TpuNodePool.network$|^TpuCluster.installMetricsAdapter$|\.modelSizeGb$/;
/** A VllmService passes these on untouched, and they are tried on TpuService. */
const SERVICE_ONLY = /^(mounts|autoscaling|rollout|expose|resources|identity|name|namespace)$/;
/** These check the stack, and add nothing to it. */
const ONLY_CHECK = ['TpuBudget', 'TpuReservation'];

function nest([prop, ...rest]: Prop[], value, made) {
  if (rest.length === 0) return { [prop.name]: value };
  const inner = {
    ...required(structOf(prop.type), rest[0].name, made),
    ...(SIBLINGS[`${prop.name}.${rest[0].name}`] ?? SIBLINGS[rest[0].name]),
    ...nest(rest, value, made),
  };
  return { [prop.name]: prop.type.endsWith('[]') ? [inner] : inner };
}

function required(struct, next, made) {
  if (struct === 'NodeConfig') return next === 'acceleratorConfig' ? {} : { acceleratorType: 'v6e-4' };
  const inner = ({ type }) => required(structOf(type), undefined, made);
  const needed = propsOf(struct).filter(({ isRequired }) => isRequired);
  return Object.fromEntries(
    needed
      .filter(({ name }) => name !== next)
      .map((prop) => [prop.name, structOf(prop.type) ? inner(prop) : made(meantValues(prop)[0])]),
  );
}

/** The configuration, or undefined if the value is refused. Any other error is thrown. */
function synth(name, path: Prop[], value, id) {
  const stack = newStack();
  library.ProviderVersions.google(stack, versionFor(name));
  const reference = variable(stack, MARK);
  const made = (each) => (typeof each === 'function' ? each(stack, id, reference) : each);
  const given = made(value);
  const beside = BESIDE.find(([pattern]) => pattern.test(`${name}.${path[0].name}`))?.[1];
  const onSlices = path[0].name === 'workerCommand' && { runOn: existingPool(stack, 'slices', HOSTS) };
  const alias = name === 'TpuApiProvider' && { alias: id };
  let config;
  problems(() => {
    new library[name](stack, id, {
      ...leastProps(name, stack),
      ...alias,
      ...beside,
      ...onSlices,
      ...nest(path, given, made),
    });
    config = json(stack);
  });
  return config;
}

const TOKENS = {
  string: 'stringValue',
  'string[]': 'listValue',
  number: 'numberValue',
  boolean: 'booleanValue',
};
const tokenFor =
  ({ type }: Prop) =>
  (_, __, reference) =>
    reference[TOKENS[type.split(' ')[0]] ?? 'value'];

/** Adds one configuration to another. Their ids differ, so only the providers and the variable are shared. */
function merge(all, { resource = {}, data = {}, locals, check, provider }) {
  for (const [section, types] of Object.entries({ resource, data }))
    for (const [type, blocks] of Object.entries<object>(types))
      Object.assign(((all[section] ??= {})[type] ??= {}), blocks);
  if (locals) Object.assign((all.locals ??= {}), locals);
  if (check) Object.assign((all.check ??= {}), check);
  for (const [type, blocks] of Object.entries<any[]>(provider))
    all.provider[type].push(
      ...blocks.filter(({ alias }) => alias && !all.provider[type].some((each) => each.alias === alias)),
    );
}

test.each(CONSTRUCTS)('%s', async (name) => {
  const { project } = world;
  await project.write((stack) => [
    googleProvider(stack, versionFor(name)),
    variable(stack, MARK),
    existingCluster(stack),
  ]);
  const all = project.json;
  const faults: string[] = [];
  const tried: string[] = [];

  leavesOf(`${name}Props`).forEach((path, index) => {
    if (name === 'VllmService' && SERVICE_ONLY.test(path[0].name)) return;
    const [leaf, title] = [path.at(-1)!, path.map((each) => each.name).join('.')];
    // It is there for programs that came from the generated class, and any value gets the warning ID_NOT_TAKEN.
    if (name === 'TpuNode' && title === 'id') return;
    const textOf = (value) => {
      const id = `case${tried.push(`${title} = ${inspect(value)}`) - 1}x`;
      try {
        const config = synth(name, path, value, id);
        if (config) merge(all, config);
        const { resource, data, locals, provider } = config ?? {};
        return (
          config &&
          JSON.stringify({ resource, data, locals, provider }).replace(
            /case\d+x(-[\da-f]{8})?|_[\dA-F]{8}\b/g,
            '',
          )
        );
      } catch (error) {
        faults.push(`${tried.at(-1)} throws ${String(error).slice(0, 200)}`);
      }
    };

    // Values that mean different things must give different configurations.
    const meant = meantValues(leaf).map(textOf).filter(Boolean);
    const texts = meant.length === 1 ? [...meant, textOf(undefined)] : meant;
    if (meant.length === 0 && !NEVER_TAKEN.test(`${name}.${title}`)) faults.push(`${title} takes no value`);
    if (ONLY_CHECK.includes(name)) return awkwardValues(leaf, SEED + index).forEach(textOf);
    if (
      new Set(texts).size < texts.length &&
      ![SHOWN_ELSEWHERE, NEVER_TAKEN].some((each) => each.test(`${name}.${title}`))
    )
      faults.push(`${title} is dropped`);

    for (const value of [tokenFor(leaf), ...awkwardValues(leaf, SEED + index)]) {
      const text = textOf(value);
      // A pattern shows only in which files it leaves out, and the proxies' range only beside a gateway.
      const isMarked =
        !['exclude', 'proxyCidrBlock'].includes(title) &&
        (typeof value === 'function' || new RegExp(MARK, 'i').test(inspect(value)));
      if (text && isMarked && !new RegExp(MARK, 'i').test(text)) faults.push(`${tried.at(-1)} is dropped`);
    }
  });

  writeFileSync(join(project.cwd, 'cdk.tf.json'), JSON.stringify(all, null, 1));
  const { diagnostics } = JSON.parse((await project.start('validate', '-json').finished).stdout);
  for (const { severity, summary, detail, address, snippet } of diagnostics) {
    const cause = tried[Number(/case(\d+)x/.exec(`${address} ${snippet?.context}`)?.[1])] ?? snippet?.code;
    if (severity === 'error') faults.push(`${cause} is invalid: ${summary} ${detail}`.slice(0, 330));
  }
  expect([...new Set(faults)]).toEqual([]);
});
