/** The rules between a service's copies, its Service and its command. */
import { COPY_LABELS } from '../../contract/job-labels';
import { entriesOf, type Fields, isToken, itemsOf, plain, valueAt } from '../../gke/kubernetes/fields';
import { CONTAINER } from '../../gke/kubernetes/kubernetes-objects';
import type { Problems } from '../../validation/problems';
import { integer } from '../../validation/readers';
import { Command } from '../check-command';
import { checkPortName } from '../check-pod';
import { mainOf, type Pod, podsOf, PROBE_PORTS, problemsAt } from '../pod';
import { METRICS_PORT } from '../pod-template';

const portsOf = (service: Fields): readonly Fields[] =>
  itemsOf(valueAt(service, ['spec', 'ports']) as Fields[]);

export function checkPatchedService([copies, service]: Fields[], root: Problems): void {
  const [ofCopies, ofService] = [root.at(copies.kind as string).at('spec'), root.at('Service').at('spec')];
  integer(0, 100_000)(valueAt(copies, ['spec', 'replicas']) ?? 0, ofCopies.at('replicas'));
  checkSessionAffinity(service, ofService);
  const { pod, path } = podsOf(copies).at(0) ?? {};
  if (!pod) return;
  const ofPod = problemsAt(ofCopies, [...path!.slice(1), 'spec']);
  checkDrain(pod, ofPod.at('terminationGracePeriodSeconds'));
  checkSelects(
    valueAt(copies, ['spec', 'selector', 'matchLabels']),
    pod,
    ofCopies.at('selector').at('matchLabels'),
  );
  checkSelects(valueAt(service, ['spec', 'selector']), pod, ofService.at('selector'));
  portsOf(service).forEach(({ port, targetPort }, index) => {
    const at = ofService.at('ports').at(index);
    integer(1, 65_535)(port, at.at('port'));
    if (plain(pod.spec.containers))
      checkPortName(targetPort, itemsOf(pod.spec.containers), at.at('targetPort'));
  });
  const policy = plain(pod.spec.restartPolicy) ?? 'Always';
  if (policy !== 'Always') {
    const remedy = 'A service always restarts. Leave it out, or use a TpuJob.';
    ofPod.at('restartPolicy').refuse('INVALID_VALUE', policy, remedy);
  }
}

function checkDrain(pod: Pod, problems: Problems): void {
  const drain = plain(valueAt(mainOf(pod), ['lifecycle', 'preStop', 'sleep', 'seconds']));
  const grace = plain(pod.spec.terminationGracePeriodSeconds);
  if (Number(drain) > Number(grace))
    problems.refuse(
      'CONFLICTING_PROPS',
      grace,
      `It includes the drain of ${drain} s. Raise it, or leave it out.`,
    );
}

function checkSessionAffinity(service: Fields, problems: Problems): void {
  const config = plain(valueAt(service, ['spec', 'sessionAffinityConfig']));
  if (!config || (valueAt(service, ['spec', 'sessionAffinity']) ?? 'None') !== 'None') return;
  const remedy = 'Kubernetes drops it without `sessionAffinity: ClientIP`. Set that too.';
  problems.at('sessionAffinityConfig').refuse('CONFLICTING_PROPS', config, remedy);
}

function checkSelects(selector: unknown, pod: Pod, problems: Problems): void {
  const remedy = 'The pods have no such label, so it selects none. Give them the same with patchPod.';
  for (const [key, value] of entriesOf(selector as Fields)) {
    const label = valueAt(pod, ['metadata', 'labels', key]);
    if (label !== value && key !== COPY_LABELS.host && ![label, value].some(isToken))
      problems.at(key).refuse('CONFLICTING_PROPS', value, remedy);
  }
}

/** Something must listen where the probes and the Service knock. With a second container, that one may. */
export function checkServedPorts([copies, service]: Fields[], problems: Problems): void {
  const { containers, initContainers } = podsOf(copies)[0]?.pod.spec ?? {};
  const [main, ...others] = itemsOf(containers);
  if (main?.name !== CONTAINER) return;
  const hasSidecar = others.length > 0 || itemsOf(initContainers).some((each) => 'restartPolicy' in each);
  const numberOf = (port: unknown): unknown =>
    plain(itemsOf(main.ports).find(({ name }) => name === port)?.containerPort ?? port);
  const [first] = portsOf(service);
  const users = [
    ...PROBE_PORTS.map((path) => [`the \`${path[0]}\``, valueAt(main, path)]),
    ['the Service', first?.targetPort ?? first?.port],
  ].map(([user, port]) => [user, port === undefined ? port : numberOf(port)]);
  const ports = users.filter(([, port]) => typeof port === 'number' && port !== METRICS_PORT.containerPort);
  if (!hasSidecar) new Command(main).checkPorts(ports as [string, number][], problems);
}
