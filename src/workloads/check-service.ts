/** The rules between a service's Deployment, its Service and its command. */
import { entriesOf, type Fields, itemsOf, plain, valueAt } from '../gke/kubernetes/fields';
import { CONTAINER } from '../gke/kubernetes/kubernetes-objects';
import type { Problems } from '../validation/problems';
import { integer } from '../validation/readers';
import { Command } from './check-command';
import { checkPortName, PROBES } from './check-pod';
import { podsOf, problemsAt } from './pod';
import { METRICS_PORT } from './pod-template';

const portsOf = (service: Fields): readonly Fields[] =>
  itemsOf(valueAt(service, ['spec', 'ports']) as Fields[]);

export function checkPatchedService([deployment, service]: Fields[], root: Problems): void {
  const [ofDeployment, ofService] = [root.at('Deployment').at('spec'), root.at('Service').at('spec')];
  integer(0, 100_000)(valueAt(deployment, ['spec', 'replicas']) ?? 0, ofDeployment.at('replicas'));
  const [affinity, config] = ['sessionAffinity', 'sessionAffinityConfig'].map((key) =>
    valueAt(service, ['spec', key]),
  );
  if (plain(config) && plain(affinity ?? 'None') === 'None')
    ofService
      .at('sessionAffinityConfig')
      .refuse(
        'CONFLICTING_PROPS',
        config,
        'Kubernetes drops it without `sessionAffinity: ClientIP`. Set that too.',
      );
  const [{ pod } = { pod: undefined }] = podsOf(deployment);
  if (!pod) return;
  const labels = plain(pod.metadata?.labels ?? {});
  for (const [object, path] of [
    [deployment, ['selector', 'matchLabels']],
    [service, ['selector']],
  ] as const)
    for (const [key, value] of entriesOf(valueAt(object.spec, path) as Fields))
      if (labels && plain(value) && plain(labels[key] ?? '') !== undefined && labels[key] !== value)
        problemsAt(root, [object.kind as string, 'spec', ...path, key]).refuse(
          'CONFLICTING_PROPS',
          value,
          'The pods have no such label, so it selects none. Give them the same with patchPod.',
        );
  portsOf(service).forEach(({ port, targetPort }, index) => {
    const at = ofService.at('ports').at(index);
    integer(1, 65_535)(port, at.at('port'));
    if (plain(pod.spec.containers))
      checkPortName(targetPort, itemsOf(pod.spec.containers), at.at('targetPort'));
  });
  if (plain(pod.spec.restartPolicy ?? 'Always') !== 'Always' && plain(pod.spec.restartPolicy))
    problemsAt(ofDeployment, ['template', 'spec', 'restartPolicy']).refuse(
      'INVALID_VALUE',
      pod.spec.restartPolicy,
      'A service always restarts. Leave it out, or use a TpuJob.',
    );
}

/** Something must listen where the probes and the Service knock. With a second container, that one may. */
export function checkServedPorts([deployment, service]: Fields[], problems: Problems): void {
  const { containers, initContainers } = podsOf(deployment)[0]?.pod.spec ?? {};
  const [main, ...others] = itemsOf(containers);
  if (main?.name !== CONTAINER) return;
  const hasSidecar = others.length > 0 || itemsOf(initContainers).some((each) => 'restartPolicy' in each);
  const numberOf = (port: unknown): unknown =>
    plain(itemsOf(main.ports).find(({ name }) => name === port)?.containerPort ?? port);
  const [first] = portsOf(service);
  const users = [
    ...PROBES.flatMap((probe) =>
      ['httpGet', 'tcpSocket'].map((handler) => [
        `the \`${probe}\``,
        valueAt(main, [probe, handler, 'port']),
      ]),
    ),
    ['the Service', first?.targetPort ?? first?.port],
  ].map(([user, port]) => [user, port === undefined ? port : numberOf(port)]);
  const ports = users.filter(([, port]) => typeof port === 'number' && port !== METRICS_PORT.containerPort);
  if (!hasSidecar) new Command(main).checkPorts(ports as [string, number][], problems);
}
