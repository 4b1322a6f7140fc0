import { addClass, addPool, addService, newCluster, objectOf } from '../support/gke';
import { expectRefusal } from '../support/stack';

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
    [{ acceleratorType: 'v6e-16' }, {}, /^ROUTE_UNSUPPORTED runOn .*v6e-16 has 4/],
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
