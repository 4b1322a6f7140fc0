import { DataResource, TerraformOutput, TerraformVariable, TerraformIterator } from 'cdktf';
import { QueuedResource, StartupScript, TpuNode, TpuVm } from 'cdktf-google-tpu';
import fc from 'fast-check';
import { awkwardText } from '../../support/arbitraries';
import { USUAL_ENGINES, googleProvider, PARENT, useProjects } from '../support/project';

const world = useProjects();

describe.each(USUAL_ENGINES)('under %s', (engine) => {
  test('a TpuNode applies through the real google provider, plans no change and destroys to nothing', async () => {
    const project = world.another(engine);
    await project.writeBare((stack) => {
      googleProvider(stack, '6.49.2', { tpuCustomEndpoint: `${world.emulator.endpoint}/v1/` });
      const node = new TpuNode(stack, 'node', {
        name: 'sky_tpu',
        acceleratorType: 'v3-8',
        tensorflowVersion: '2.12.0',
        cidrBlock: '10.2.0.0/29',
        description: 'costs ${MONEY}',
        labels: { team: 'ml' },
        schedulingConfig: { preemptible: true },
      });
      new TerraformOutput(stack, 'ip', { value: node.networkEndpoints.get(0).ipAddress });
    });
    await project.run('apply');
    expect(world.emulator.nodes).toMatchObject([
      { name: `${PARENT}/nodes/sky_tpu`, cidrBlock: '10.2.0.0/29', description: 'costs ${MONEY}' },
    ]);
    expect(project.output('ip')).toBe('10.128.0.2');
    await project.expectNoChange();
    await project.expectDestroyToNothing();
  });

  test('a multislice Spot request applies, reports every worker in order, plans no change and destroys to nothing', async () => {
    const project = world.another(engine);
    await project.write((stack) => {
      const request = new QueuedResource(stack, 'training', {
        nodeSpecs: [
          { multisliceParams: { nodeCount: 11, nodeIdPrefix: 'slice' }, node: { acceleratorType: 'v6e-16' } },
        ],
        spot: true,
        queueingPolicy: { validUntilDuration: '6h' },
        waitUntilActive: true,
      });
      const { state, nodeIds, workerIps, createTime, sshCommand } = request;
      new TerraformOutput(stack, 'all', { value: { state, nodeIds, workerIps, createTime, sshCommand } });
    });
    await project.run('apply');
    expect(project.output('all')).toEqual({
      state: 'ACTIVE',
      createTime: world.emulator.queuedResources[0].createTime,
      nodeIds: Array.from({ length: 11 }, (_, slice) => `slice-${slice}`),
      workerIps: Array.from({ length: 44 }, (_, worker) => `10.128.0.${worker + 2}`),
      sshCommand: `gcloud compute tpus queued-resources ssh '${world.emulator.queuedResources[0].name.split('/').pop()}' --project='my-project' --zone='us-east5-a' --node=0 --worker=0 --tunnel-through-iap`,
    });
    expect(world.emulator.calls.every(({ url }) => url.startsWith('/v2/'))).toBe(true);
    await project.expectNoChange();
    await project.expectDestroyToNothing();
  });

  test('text arrives byte for byte, with its tokens resolved', async () => {
    const project = world.another(engine);
    const script = (token) =>
      `#!/bin/bash\necho "\${HOME}" \${X:-${token}} $${token} $\${x} $$ %%{y}\ncurl -w '%{http_code}\\n' \\\n  "é 訓練 🚀" \`id\` ${token}\n`;
    const samples = fc.sample(fc.array(awkwardText, { minLength: 1, maxLength: 3 }), 300);
    const metadata = (token) => ({
      ...Object.fromEntries(samples.map((parts, index) => [`sample-${index}`, parts.join(token)])),
      marked: `\uFEFF${'x'.repeat(300)}\r\n`,
    });
    await project.write((stack) => {
      const token = new DataResource(stack, 'later', { input: { value: 'li"ve' } }).getStringAttribute(
        'output.value',
      );
      const node = {
        acceleratorType: 'v6e-4',
        startupScript: script(token),
        description: script(token),
        metadata: metadata(token),
      };
      new QueuedResource(stack, 'request', { nodeSpecs: [{ node }] });
    });
    await project.run('apply');
    const { node } = project.calls('POST')[0].body!.tpu.nodeSpec[0];
    expect(node.metadata).toEqual({ ...metadata('li"ve'), 'startup-script': script('li"ve') });
    expect(node.description).toBe(script('li"ve'));
    await project.expectNoChange();
  });
});

test('values that only Terraform knows are cleaned as they would have been at synth', async () => {
  const { project } = world;
  await project.write((stack) => {
    const variable = (name, value, type = 'string') =>
      new TerraformVariable(stack, name, { default: value, type });
    const node = {
      acceleratorType: variable('type', 'v6e-4').stringValue,
      runtimeVersion: 'v2-alpha-tpuv6e',
      labels: variable('labels', { team: 'ml' }, 'map(string)').value,
      metadata: variable('metadata', { a: '1' }, 'map(string)').value,
      tags: variable('tags', ['a'], 'list(string)').listValue,
      startupScript: 'echo ${HOME}',
    };
    new QueuedResource(stack, 'request', {
      name: 'run-${var.slices}',
      nodeSpecs: [{ multisliceParams: { nodeCount: variable('slices', 2, 'number').numberValue }, node }],
      spot: variable('spot', true, 'bool').booleanValue,
      queueingPolicy: { validUntilDuration: variable('deadline', ' 1H 30m').stringValue },
    });
  });
  await project.run('apply');
  expect(world.emulator.queuedResources).toMatchObject([
    {
      name: `${PARENT}/queuedResources/run-2`,
      spot: {},
      queueingPolicy: { validUntilDuration: '5400s' },
      tpu: {
        nodeSpec: Array(2).fill({
          node: {
            labels: { team: 'ml' },
            tags: ['a'],
            metadata: { a: '1', 'startup-script': 'echo ${HOME}' },
          },
        }),
      },
    },
  ]);
  expect(await project.fail('apply', '-var=deadline=soon')).toContain('validUntilDuration is "soon"');
  expect(world.emulator.queuedResources).toHaveLength(1);
});

test('a token inside a composed script is quoted for the shell once Terraform knows it', async () => {
  const { project } = world;
  await project.write((stack) => {
    const path = new TerraformVariable(stack, 'path', { default: "/mnt/it's $here" }).stringValue;
    const startupScript = StartupScript.compose([
      StartupScript.mountDisk({ mountPath: path }),
      `echo "\${HOME}" ${path}`,
    ]);
    new TpuVm(stack, 'vm', { acceleratorType: 'v6e-4', startupScript });
  });
  await project.run('apply');
  const path = "/mnt/it's $here";
  const expected = StartupScript.compose([
    StartupScript.mountDisk({ mountPath: path }),
    `echo "\${HOME}" ${path}`,
  ]).text;
  expect(world.emulator.nodes[0].metadata['startup-script']).toBe(expected);
});

test('names are text in URLs, and count and forEach give each copy its own name and owner', async () => {
  const { project } = world;
  await project.write((stack) => {
    new TpuVm(stack, 'odd', { name: 'A_b.c~d+e%2F', acceleratorType: 'v6e-1' });
    new TpuVm(stack, 'counted', { name: 'c-${count.index}', count: 2, acceleratorType: 'v6e-1' });
    const forEach = TerraformIterator.fromList(['x', 'y']);
    new TpuVm(stack, 'each', { name: `e-${forEach.key}`, forEach, acceleratorType: 'v6e-1' });
  });
  await project.run('apply');
  const { nodes } = world.emulator;
  expect(nodes.map(({ name }) => name.replace(`${PARENT}/nodes/`, '')).sort()).toEqual([
    'A_b.c~d+e%2F',
    'c-0',
    'c-1',
    'e-x',
    'e-y',
  ]);
  expect(new Set(nodes.map(({ labels }) => labels['cdktf-tpu-owner'])).size).toBe(5);
  await project.expectNoChange();
  await project.expectDestroyToNothing();
});

test('v2alpha1 is used for the requests that need it, and for no other', async () => {
  const { project } = world;
  await project.write((stack) => {
    new TpuVm(stack, 'plain', { name: 'plain', acceleratorType: 'v6e-4', autocheckpointEnabled: false });
    new TpuVm(stack, 'big', {
      name: 'big',
      acceleratorType: 'v6e-4',
      bootDiskConfig: { diskSizeGb: 500 },
      schedulingConfig: { reservationName: 'ours' },
    });
    const nodeSpecs = [{ multisliceParams: { nodeCount: 2 }, node: { acceleratorType: 'v6e-4' } }];
    new QueuedResource(stack, 'flex', {
      name: 'flex',
      nodeSpecs,
      flexStart: { maxRunDuration: '4h' },
      waitUntilActive: true,
    });
  });
  await project.run('apply');
  const sent = Object.fromEntries(
    project
      .calls('POST')
      .map(({ url, body }) => [/Id=(\w+)/.exec(url)![1], { version: url.split('/')[1], body }]),
  );
  expect(sent).toMatchObject({
    plain: { version: 'v2' },
    big: {
      version: 'v2alpha1',
      body: {
        bootDiskConfig: { diskSizeGb: 500 },
        schedulingConfig: { reservationName: `${PARENT}/reservations/ours` },
      },
    },
    flex: {
      version: 'v2alpha1',
      body: {
        provisioningModel: 'FLEX_START',
        runDuration: { maxRunDuration: '14400s' },
        tpu: { nodeSpec: [{ multiNodeParams: { nodeCount: 2 } }] },
      },
    },
  });
  await project.expectNoChange();
  await project.expectDestroyToNothing();
});
