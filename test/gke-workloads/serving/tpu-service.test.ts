import { TpuCluster, TpuNetwork, TpuReport } from 'cdktf-google-tpu';
import { addClass, addPool, addService, inMain, newCluster, objectOf } from '../../support/gke';
import { all, expectFindings, expectRefusal, json, newStack, only, variable } from '../../support/stack';

describe('TpuService', () => {
  test('rolls out with no spare chips, and is reached at its url', () => {
    const service = addService(addClass(newCluster()), {
      name: 'llm',
      namespace: 'ml',
      port: 9000,
      replicas: 2,
    });
    const { replicas, strategy, template } = objectOf(service, 'Deployment').spec;
    const { type, selector, ports } = objectOf(service, 'Service').spec;
    expect([replicas, strategy.rollingUpdate]).toEqual([2, { maxSurge: 0, maxUnavailable: 1 }]);
    expect([type, selector]).toEqual(['ClusterIP', template.metadata.labels]);
    expect(template.spec.containers[0].ports).toContainEqual({
      name: ports[0].targetPort,
      containerPort: 9000,
    });
    expect(service.url).toBe(`http://llm.ml.svc.cluster.local:${ports[0].port}`);
    expect(service.logsCommand).toBe(
      'kubectl logs --namespace=ml deployment/llm --container=main --tail=-1 --follow',
    );
  });

  test.each([
    [undefined, { tcpSocket: { port: 'http' } }],
    ['/health', { httpGet: { path: '/health', port: 'http' } }],
    ['health', { httpGet: { path: '/health', port: 'http' } }],
  ])('with the readinessPath %s is probed by %j', (readinessPath, probe) => {
    const service = addService(addClass(newCluster()), { readinessPath });
    expect(objectOf(service, 'Deployment').spec.template.spec.containers[0].readinessProbe).toMatchObject(
      probe,
    );
  });

  test.each([
    [{}, { workerCommand: ['join'] }, /^CONFLICTING_PROPS workerCommand .*v6e-8 is one host/],
    [
      { acceleratorType: 'v6e-16', queuedProvisioning: true, flexStart: {} },
      {},
      /^ROUTE_UNSUPPORTED runOn .*queue/,
    ],
    [{}, { replicas: 2 }, /^INVALID_SLICE_COUNT replicas is 2. app\/cluster\/pool has 1 slice\./],
    [{}, { port: 8431 }, /^INVALID_VALUE port .*metrics/],
    [{}, { readinessPath: 'http://localhost/health' }, /^INVALID_VALUE readinessPath/],
    [{}, { name: 'a'.repeat(50) }, /^INVALID_NAME name .*at most 49/],
    [{}, { name: '7b' }, /^INVALID_NAME name .*start with a letter/],
  ])('on the pool %j refuses %j', (pool, props, pattern) =>
    expectRefusal(
      () => addService(addPool(newCluster(), { acceleratorType: 'v6e-8', ...pool }), props),
      pattern,
    ),
  );
});

const mainOf = (template) => template.spec.containers[0];
const podOfService = (service) => objectOf(service, 'Deployment').spec.template;
const onClass = (props = {}, hardware = {}) => addService(addClass(newCluster(), hardware), props);
const SLICES = { acceleratorType: 'v6e-16' };
const autoscaling = { maxReplicas: 4, metric: 'vllm:num_requests_waiting', target: 10 };

describe('on several hosts', () => {
  test('workers have their own command and no probe, and get every patch of the pod', () => {
    const service = onClass(
      { name: 'llm', command: ['serve'], args: ['--fast'], workerCommand: ['join', '$(HOME)'] },
      SLICES,
    );
    service.patchPod(inMain({ workingDir: '/app' }));
    const { size, leaderTemplate, workerTemplate } = objectOf(service, 'LeaderWorkerSet').spec
      .leaderWorkerTemplate;
    const { command, args, startupProbe, readinessProbe, ...shared } = mainOf(leaderTemplate);
    expect([size, command, args, Boolean(startupProbe && readinessProbe)]).toEqual([
      4,
      ['serve'],
      ['--fast'],
      true,
    ]);
    expect(mainOf(workerTemplate)).toEqual({ ...shared, workingDir: '/app', command: ['join', '$$(HOME)'] });
    expect(service.url).toBe('http://llm-leader.default.svc.cluster.local:8000');
  });

  test('a name leaves room for the number of the last copy', () =>
    expectRefusal(
      () => onClass({ name: 'a'.repeat(49), replicas: 101 }, SLICES),
      /^INVALID_NAME name .*at most 48/,
    ));

  test('a copy has the devices of one slice, however many copies there are', () =>
    expectFindings(
      (stack) =>
        addService(addClass(newCluster({}, stack), SLICES), {
          replicas: 2,
          command: ['vllm', 'serve', 'm', '-tp', '32'],
        }),
      /^COMMAND_MISMATCH .*take 32 devices, and it has 16/,
    ));

  test("a patch is checked against the controller's schema", () =>
    expectRefusal(
      () => onClass({}, SLICES).patch('LeaderWorkerSet', { spec: { startupPolcy: 'LeaderReady' } }),
      /^UNKNOWN_FIELD .*startupPolicy/,
    ));
});

describe('probes and the drain', () => {
  test('by default allow an hour to start, ten seconds to answer and thirty to drain', () => {
    const pod = podOfService(onClass({ readinessPath: '/health_generate' }));
    const { startupProbe, readinessProbe, livenessProbe, lifecycle } = mainOf(pod);
    expect(startupProbe).toEqual({
      httpGet: readinessProbe.httpGet,
      periodSeconds: 10,
      timeoutSeconds: 10,
      failureThreshold: 360,
    });
    expect([
      readinessProbe.timeoutSeconds,
      livenessProbe,
      lifecycle,
      pod.spec.terminationGracePeriodSeconds,
    ]).toEqual([10, undefined, { preStop: { sleep: { seconds: 30 } } }, 130]);
  });

  test('follow their props in any spelling', () => {
    const pod = podOfService(
      onClass({
        probes: { startupFor: ' 2 Hours', timeout: 'PT1M', restartAfter: '95s' },
        rollout: { drainFor: '0' },
      }),
    );
    const { startupProbe, livenessProbe, lifecycle } = mainOf(pod);
    expect([
      startupProbe.failureThreshold,
      livenessProbe.failureThreshold,
      livenessProbe.timeoutSeconds,
      lifecycle,
    ]).toEqual([720, 10, 60, undefined]);
  });

  test.each([{}, { probes: {} }])('with %j give way to patches', (props) => {
    const patched = (fields) => {
      const service = onClass(props);
      service.patchPod(fields);
      return mainOf(podOfService(service));
    };
    const own = { exec: { command: ['true'] } };
    expect(patched(inMain({ startupProbe: own })).startupProbe).toEqual(own);
    expect(patched(inMain({ startupProbe: { failureThreshold: 7 } })).startupProbe).toMatchObject({
      tcpSocket: {},
      failureThreshold: 7,
    });
    for (const key of ['startupProbe', 'readinessProbe'])
      expect(patched(inMain({ [key]: null })).startupProbe).toBeUndefined();
    expect(patched(inMain({ lifecycle: { preStop: own } })).lifecycle).toEqual({ preStop: own });
    expect(patched({ spec: { terminationGracePeriodSeconds: 20 } }).lifecycle).toBeUndefined();
  });

  test('a grace period that is shorter than the drain is refused', () =>
    expectFindings(
      (stack) =>
        addService(addClass(newCluster({}, stack), SLICES), { rollout: { drainFor: '5m' } }).patchPod({
          spec: { terminationGracePeriodSeconds: 60 },
        }),
      /^CONFLICTING_PROPS .*terminationGracePeriodSeconds is 60. It includes the drain of 300 s/,
    ));
});

describe('a service that a release could have deployed', () => {
  function sent(props, patch?) {
    const stack = newStack();
    const service = addService(
      addClass(newCluster({}, stack)),
      typeof props === 'function' ? props(stack) : props,
    );
    if (patch) service.patch('PodDisruptionBudget', patch);
    const { resource, locals } = json(stack);
    const [values] = resource.helm_release.service.values;
    return JSON.stringify([values, locals[/local\.(\w+)/.exec(values)![1]]]);
  }

  test.each([
    ['plain props', { replicas: 2 }],
    ['a token in its path', (stack) => ({ readinessPath: variable(stack, 'path').stringValue })],
    ['a token as its name', (stack) => ({ replicas: 2, name: variable(stack, 'name').stringValue })],
  ])('with %s shows Terraform none of the newer defaults', (_, props) =>
    expect(sent(props)).not.toMatch(/startupProbe|preStop|Budget|amended/),
  );

  test('shows it a patch of its disruption budget, so that the patch is deployed', () =>
    expect(sent({}, { spec: { maxUnavailable: 2 } })).toMatch(/Budget.*"maxUnavailable":2/));

  test('can go without that budget', () =>
    expect(
      objectOf(onClass({ rollout: { disruptionBudget: false } }), 'PodDisruptionBudget'),
    ).toBeUndefined());
});

describe('autoscaling', () => {
  const metricOf = (own) =>
    objectOf(onClass({ autoscaling: { ...autoscaling, ...own } }), 'HorizontalPodAutoscaler').spec.metrics[0]
      .pods;

  test.each([
    [{ target: 0.7 }, 'vllm:num_requests_waiting|gauge', '700m'],
    [{ metric: ' prometheus.googleapis.com|queue_size|gauge' }, 'queue_size|gauge', '10'],
    [{ metric: 'requests_total' }, 'requests_total|counter', '10'],
  ])('with %j asks the adapter for %s', (own, name, averageValue) =>
    expect(metricOf(own)).toEqual({
      metric: { name: `prometheus.googleapis.com|${name}` },
      target: { type: 'AverageValue', averageValue },
    }),
  );

  test('a budget counts the maximum and the surge, also after a patch', () => {
    const stack = newStack();
    const service = addService(addClass(newCluster({}, stack)), { autoscaling, rollout: { surge: 1 } });
    expect(TpuReport.of(stack).chips).toBe(40);
    service.patch('HorizontalPodAutoscaler', { spec: { maxReplicas: 9 } });
    expect(TpuReport.of(stack).chips).toBe(80);
  });

  test("services share one adapter, whose grant is not another cluster's", () => {
    const stack = newStack();
    for (const id of ['east', 'west']) {
      const nodes = addClass(new TpuCluster(stack, id), {}, `${id}-class`);
      for (const copy of ['a', 'b']) addService(nodes, { autoscaling }, id + copy);
    }
    const readers = all(stack, 'google_project_iam_member').filter(
      ({ role }) => role === 'roles/monitoring.viewer',
    );
    const members = readers.map(({ member }) => member).filter((each) => each.includes('[custom-metrics/'));
    expect([members.length, new Set(members).size]).toEqual([2, 2]);
  });

  test('a cluster that has an adapter gets none', () => {
    const stack = newStack();
    addService(addClass(newCluster({ installMetricsAdapter: false }, stack)), { autoscaling });
    expect(JSON.stringify(json(stack))).not.toContain('custom-metrics');
  });
});

describe('expose', () => {
  function exposed(expose, clusterProps: any = () => ({})) {
    const stack = newStack();
    const service = addService(addClass(newCluster(clusterProps(stack), stack)), {
      name: 'llm',
      expose,
      readinessPath: '/health',
    });
    return { stack, service, address: only(stack, 'google_compute_address') };
  }
  const frontOf = ({ manifests }) => manifests.find(({ metadata }) => metadata.name === 'llm-lb');

  test('is internal unless it is said to be public', () => {
    const [inner, outer] = [{}, { public: true, allowFrom: ['203.0.113.0/24'] }].map((each) => exposed(each));
    expect([inner.address.address_type, frontOf(inner.service).metadata.annotations]).toEqual([
      'INTERNAL',
      { 'networking.gke.io/load-balancer-type': 'Internal' },
    ]);
    expect([outer.address.address_type, frontOf(outer.service).spec.loadBalancerSourceRanges]).toEqual([
      'EXTERNAL',
      ['203.0.113.0/24'],
    ]);
  });

  test('a gateway has its subnet, a rule for its proxies, a health check and time for a streamed answer', () => {
    const { stack, service } = exposed({ type: ' gateway' }, (stack) => ({
      network: new TpuNetwork(stack, 'network', { proxyCidrBlock: '172.20.0.0/23' }),
    }));
    expect(all(stack, 'google_compute_subnetwork').filter(({ purpose }) => purpose)).toMatchObject([
      { purpose: 'REGIONAL_MANAGED_PROXY', ip_cidr_range: '172.20.0.0/23' },
    ]);
    expect(all(stack, 'google_compute_firewall').find(({ name }) => name.endsWith('-gateway'))).toMatchObject(
      {
        source_ranges: ['35.191.0.0/16', '130.211.0.0/22', '172.20.0.0/23'],
        allow: [{ protocol: 'tcp', ports: ['8000'] }],
      },
    );
    expect([
      objectOf(service, 'HealthCheckPolicy').spec.default.config.httpHealthCheck.requestPath,
      objectOf(service, 'GCPBackendPolicy').spec.default.timeoutSec,
    ]).toEqual(['/health', 3600]);
  });

  test('a network that exists gets nothing unasked', () => {
    const { stack } = exposed({ type: 'GATEWAY' }, (stack) => ({
      network: TpuNetwork.fromExisting(stack, 'network'),
    }));
    expect([...all(stack, 'google_compute_subnetwork'), ...all(stack, 'google_compute_firewall')]).toEqual(
      [],
    );
  });

  test("proxies that would overlap the cluster's subnet are refused", () =>
    expectRefusal(
      () =>
        exposed({ type: 'GATEWAY' }, (stack) => ({
          network: new TpuNetwork(stack, 'network', { cidrBlock: '192.168.0.0/16' }),
        })),
      /^CIDR_OVERLAP expose.type .*app\/network another proxyCidrBlock/,
    ));

  test('without it the address is the one in the cluster', () => {
    const service = onClass();
    expect(service.address).toBe(service.url);
  });
});

test.each([
  [
    { replicas: 2, rollout: { surge: 1 } },
    /^INVALID_SLICE_COUNT rollout.surge is 1. With 2 copies an edit takes 3 slices.* has 2/,
  ],
  [{ autoscaling }, /^INVALID_SLICE_COUNT autoscaling.maxReplicas is 4/],
  [{ autoscaling: { ...autoscaling, maxReplicas: 2 }, replicas: 1 }, /^CONFLICTING_PROPS replicas/],
  [
    { autoscaling: { ...autoscaling, maxReplicas: 2, minReplicas: 0 } },
    /^INVALID_VALUE autoscaling.minReplicas is 0. No copy/,
  ],
  [{ autoscaling: { ...autoscaling, minReplicas: 5 } }, /^CONFLICTING_PROPS autoscaling.minReplicas/],
  [{ autoscaling: { ...autoscaling, metric: 'vllm:gpu_cache_usage_perc' } }, /Use vllm:kv_cache_usage_perc/],
  [{ autoscaling: { ...autoscaling, metric: 'vllm:time_to_first_token_seconds' } }, /histogram/],
  [{ autoscaling: { ...autoscaling, metric: 'rate(x[5m])' } }, /a metric's name alone/],
  [{ rollout: { waitUntilReady: '30m' }, deploy: false }, /^CONFLICTING_PROPS rollout.waitUntilReady/],
  [{ rollout: { waitUntilReady: '2h' } }, /^warning LOGIN_MAY_EXPIRE .*useAuthPlugin/],
  [{ probes: { timeout: '10' } }, /^INVALID_DURATION probes.timeout .*no unit/],
  [{ expose: { timeout: '1h' } }, /^CONFLICTING_PROPS expose.timeout/],
  [{ expose: { type: 'GATEWAY', allowFrom: ['10.0.0.0/8'] } }, /^CONFLICTING_PROPS expose.allowFrom/],
  [{ expose: { public: true, allowFrom: [] } }, /^INVALID_VALUE expose.allowFrom .*everyone/],
])('on two slices, %j is told of', (props, pattern) =>
  expectFindings((stack) => addService(addPool(newCluster({}, stack), { sliceCount: 2 }), props), pattern),
);
