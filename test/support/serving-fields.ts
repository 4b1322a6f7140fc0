/** Flattens the objects of a vLLM service to what they mean, whatever their names are. */
const meaningOf = (value: string) => (value.startsWith('{') ? JSON.stringify(JSON.parse(value)) : value);

function volumeFields(volume, objects) {
  const named = (kind, name) =>
    objects.find((each) => each.kind === kind && each.metadata.name === name)?.spec;
  if (volume.emptyDir) return { source: volume.emptyDir.medium };
  if (volume.csi) return { source: volume.csi.driver, options: volume.csi.volumeAttributes.mountOptions };
  const claim = named('PersistentVolumeClaim', volume.persistentVolumeClaim.claimName);
  const storageClass = objects.find(({ kind }) => kind === 'StorageClass');
  const shared = { access: claim.accessModes.join() };
  if (!storageClass) {
    const { csi, persistentVolumeReclaimPolicy: reclaim } = named('PersistentVolume', claim.volumeName);
    return {
      ...shared,
      source: csi.driver,
      attributes: Object.keys(csi.volumeAttributes).sort().join(),
      reclaim,
    };
  }
  const {
    provisioner: source,
    parameters,
    reclaimPolicy: reclaim,
    volumeBindingMode: binding,
  } = storageClass;
  return {
    ...shared,
    source,
    type: parameters.type,
    reclaim,
    binding,
    size: claim.resources.requests.storage,
  };
}

export function servingFields(objects: any[]): Record<string, unknown> {
  const specOf = (kind) => objects.findLast((each) => each.kind === kind)?.spec;
  const { replicas, strategy, template } = specOf('Deployment');
  const {
    containers: [main],
    volumes,
    nodeSelector,
    tolerations,
    terminationGracePeriodSeconds,
  } = template.spec;
  const words = [...main.command, ...main.args];
  const [program, flags] = [false, true].map((isFlag) =>
    words.filter((each) => each.startsWith('--') === isFlag),
  );
  const [service, scaler, monitor] = ['Service', 'HorizontalPodAutoscaler', 'PodMonitoring'].map(specOf);
  const portOf = (port) => main.ports.find(({ name }) => name === port)?.containerPort ?? port;
  const { httpGet, tcpSocket, ...timing } = main.readinessProbe;
  const fields = {
    replicas,
    strategy: strategy?.rollingUpdate,
    image: main.image,
    program: program[0] === 'vllm' ? 'vllm serve' : program.join(' '),
    '--model': program[0] === 'vllm' ? program[2] : undefined,
    ...Object.fromEntries(flags.map((flag) => [flag.split('=')[0], meaningOf(flag.replace(/^[^=]*=?/, ''))])),
    ...Object.fromEntries(
      main.env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom.secretKeyRef]),
    ),
    chips: Number(main.resources.limits['google.com/tpu']),
    accelerator: nodeSelector['cloud.google.com/gke-tpu-accelerator'],
    topology: nodeSelector['cloud.google.com/gke-tpu-topology'],
    otherSelectors: Object.keys(nodeSelector).length > 2 || tolerations !== undefined || undefined,
    ports: main.ports.map(({ containerPort }) => containerPort),
    readinessProbe: { path: httpGet?.path, port: portOf((httpGet ?? tcpSocket).port), ...timing },
    ...Object.fromEntries(['startupProbe', 'livenessProbe', 'lifecycle'].map((key) => [key, main[key]])),
    terminationGracePeriodSeconds,
    disruptionBudget: specOf('PodDisruptionBudget')?.maxUnavailable,
    annotations: template.metadata.annotations,
    fuseCache: volumes.find(({ name }) => name === 'gke-gcsfuse-cache')?.emptyDir,
    service: service && {
      type: service.type,
      port: service.ports[0].port,
      to: portOf(service.ports[0].targetPort),
    },
    externalTrafficPolicy: service?.externalTrafficPolicy,
    autoscaler: scaler && {
      min: scaler.minReplicas,
      max: scaler.maxReplicas,
      metric: scaler.metrics[0].pods.metric.name,
      target: Number(scaler.metrics[0].pods.target.averageValue),
    },
    scaleDown: scaler?.behavior?.scaleDown,
    scraping: monitor && { ...monitor.endpoints[0], port: portOf(monitor.endpoints[0].port) },
  };
  for (const { name, mountPath } of main.volumeMounts) {
    const role = mountPath === '/dev/shm' ? 'shm' : 'data';
    const own = {
      path: mountPath,
      ...volumeFields(
        volumes.find((each) => each.name === name),
        objects,
      ),
    };
    for (const [key, value] of Object.entries(own)) fields[`${role}.${key}`] = value;
  }
  return JSON.parse(JSON.stringify(fields));
}
