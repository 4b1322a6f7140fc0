/** Holds a patched pod to the rules of the props. The JobSet controller would meet these faults only after the deploy. */
import { didYouMean } from '../formats/suggestions';
import { shapeSelector } from '../gke/common/scheduling';
import { entriesOf, itemsOf, plain, valueAt } from '../gke/kubernetes/fields';
import { checkLabels, checkMetadata } from '../gke/kubernetes/patches/check-object';
import type { Problems } from '../validation/problems';
import { image, warnIfSecret } from '../validation/process';
import { integer } from '../validation/readers';
import { dnsLabel } from '../gke/kubernetes/kubernetes-names';
import { chipsOf, type Container, type Pod, type PodSpec, PROBE_PORTS, problemsAt, TPU } from './pod';
import { needsAccount, type ResolvedWorkload } from './resolve-workload';
import { SECRET_REFERENCE } from './variables';

const RESOURCES = ['cpu', 'memory', 'ephemeral-storage', TPU];

export function checkPod({ metadata, spec }: Pod, { props }: ResolvedWorkload, problems: Problems): void {
  const ofSpec = problems.at('spec');
  checkMetadata(plain(metadata), problems.at('metadata'));
  checkLabels(spec.nodeSelector, ofSpec.at('nodeSelector'));
  itemsOf(spec.volumes).forEach(({ name }, index) =>
    dnsLabel(name, ofSpec.at('volumes').at(index).at('name')),
  );
  for (const list of ['containers', 'initContainers'] as const)
    itemsOf(spec[list]).forEach((container, index) => {
      const at = ofSpec.at(list).at(index);
      checkContainer(container, at);
      checkVolumeMounts(container, spec, at.at('volumeMounts'));
      itemsOf(container.env).forEach(({ name, value }, position) => {
        if (props.env?.[name] === undefined)
          warnIfSecret(name, value, SECRET_REFERENCE, at.at('env').at(position).at('value'));
      });
    });
}

function checkContainer(container: Container, problems: Problems): void {
  dnsLabel(container.name, problems.at('name'));
  if (container.image === undefined)
    problems.at('image').refuse('MISSING_PROP', undefined, 'A container needs one. Set it in the patch.');
  else image(container.image, problems.at('image'));
  const ports = itemsOf(container.ports);
  ports.forEach(({ containerPort }, index) =>
    integer(1, 65_535)(containerPort, problems.at('ports').at(index).at('containerPort')),
  );
  // A service's other probes follow its readiness probe, and would repeat its fault.
  const probed = PROBE_PORTS.map((path) => valueAt(container, path));
  PROBE_PORTS.forEach((path, index) => {
    if (probed.indexOf(probed[index]) === index)
      checkPortName(probed[index], [container], problemsAt(problems, path));
  });
  for (const kind of ['limits', 'requests'])
    for (const [name, amount] of entriesOf(
      valueAt(container, ['resources', kind]) as Record<string, unknown>,
    )) {
      const isKnown =
        RESOURCES.includes(name) ||
        name.startsWith('hugepages-') ||
        (name.includes('/') && !/^google\.com\/tpu/i.test(name));
      if (!isKnown && plain(name))
        problems
          .at('resources')
          .at(kind)
          .at(name)
          .refuse('UNKNOWN_FIELD', amount, `There is no such resource. ${didYouMean(name, RESOURCES)}`);
    }
  const [limit, request] = ['limits', 'requests'].map((kind) =>
    plain(valueAt(container, ['resources', kind, TPU])),
  );
  if (request !== undefined && Number(request) !== Number(limit ?? 0))
    problems
      .at('resources')
      .at('requests')
      .at(TPU)
      .refuse('CONFLICTING_PROPS', request, `It must equal the limit, ${limit ?? 0}. Leave it out.`);
}

/** A port that is given by name must be one that a container declares. */
export function checkPortName(port: unknown, containers: readonly Container[], problems: Problems): void {
  const isToldLater = containers.some(({ ports }) => ports && !plain(ports));
  const names = containers.flatMap(({ ports }) => itemsOf(ports).flatMap(({ name }) => name ?? []));
  if (typeof plain(port) !== 'string' || isToldLater || names.includes(port as string)) return;
  const remedy = `No port has that name. Give a number, or name each item of \`ports\`, since a list with an unnamed one replaces ours.`;
  problems.refuse('INVALID_VALUE', port, remedy);
}

function checkVolumeMounts({ volumeMounts }: Container, { volumes }: PodSpec, problems: Problems): void {
  const names = new Set(itemsOf(volumes).map(({ name }) => name));
  const areKnown = (!volumes || plain(volumes)?.every((each) => plain(plain(each)?.name))) ?? false;
  const paths = new Set<string>();
  itemsOf(volumeMounts).forEach(({ name, mountPath }, index) => {
    // GKE adds the volumes of its sidecar.
    if (areKnown && plain(name) && !names.has(name) && !name.startsWith('gke-gcsfuse-'))
      problems
        .at(index)
        .at('name')
        .refuse(
          'INVALID_VALUE',
          name,
          `The pod has no such volume. Add it to \`volumes\`, or use one of \`${[...names].slice(0, 8).join(', ')}\`.`,
        );
    if (paths.has(mountPath))
      problems
        .at(index)
        .at('mountPath')
        .refuse('CONFLICTING_PROPS', mountPath, 'Another volume is there too. Move one.');
    paths.add(mountPath);
  });
}

/** The further rules for the pods that take the TPUs. */
export function checkTpuPod(pod: Pod, workload: ResolvedWorkload, root: Problems): void {
  const [{ spec }, { runOn }, problems] = [pod, workload.props, root.at('spec')];
  const chips = chipsOf(pod);
  if (!Number.isNaN(chips) && chips !== runOn.chipsPerPod) {
    const remedy = `GKE admits only a pod that takes all ${runOn.chipsPerPod} chips of its host. For another size, change runOn.`;
    problems.at('containers').refuse('SHAPE_MISMATCH', `${chips} of ${TPU}`, remedy);
  }
  if (plain(spec.nodeSelector ?? {}))
    checkSelector(spec.nodeSelector ?? {}, workload, problems.at('nodeSelector'));
  if (plain(spec.tolerations ?? []))
    checkTolerations(itemsOf(spec.tolerations), workload, problems.at('tolerations'));
  checkAccount(spec, workload, problems);
}

function checkSelector(
  selector: Record<string, string>,
  { props: { runOn }, nodes }: ResolvedWorkload,
  problems: Problems,
): void {
  for (const [key, own] of Object.entries(runOn.nodeSelector)) {
    const [value, isShape] = [selector[key], key in shapeSelector(nodes.shape)];
    if (value === own || (value === undefined ? !isShape : !plain(value) || !plain(own))) continue;
    const remedy = `The nodes of ${runOn.node.path} have ${own}, and the checks and the budget count on them. Change runOn instead.`;
    problems.at(key).refuse(isShape ? 'SHAPE_MISMATCH' : 'CONFLICTING_PROPS', value, remedy);
  }
}

function checkTolerations(
  tolerations: Readonly<NonNullable<PodSpec['tolerations']>>,
  { props: { runOn } }: ResolvedWorkload,
  problems: Problems,
): void {
  // GKE itself lets a pod tolerate the taints of the TPU and of the class that it asks for.
  const taints = runOn.tolerations.filter(
    ({ key, effect }) => effect !== 'PreferNoSchedule' && !/google\.com\/(tpu|compute-class)$/.test(key),
  );
  for (const taint of taints) {
    const isTolerated = tolerations.some(
      ({ key, operator, value, effect }) =>
        (!key || key === taint.key) &&
        (!effect || effect === taint.effect) &&
        (operator === 'Exists' || (value ?? '') === taint.value),
    );
    if (!isTolerated)
      problems.warn(
        'TAINT_NOT_TOLERATED',
        tolerations,
        `The list replaces ours, and the nodes have the taint ${taint.key}. Add runOn.tolerations to it.`,
      );
  }
}

function checkAccount(
  spec: PodSpec,
  { props, name, hostNetwork }: ResolvedWorkload,
  problems: Problems,
): void {
  if (!needsAccount(props)) return;
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  if (account !== name)
    problems
      .at('serviceAccountName')
      .warn(
        'IDENTITY_BYPASSED',
        account,
        `The grants are for the account ${name}. Leave it as it is, or grant the other what it needs.`,
      );
  if (spec.hostNetwork === true && !hostNetwork)
    problems
      .at('hostNetwork')
      .warn(
        'IDENTITY_BYPASSED',
        true,
        "On the host's network the program and its mounts act as the nodes' account. A job's hostNetwork prop keeps the mounts' own access.",
      );
}
