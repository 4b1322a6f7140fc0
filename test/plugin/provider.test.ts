import { fromWire } from '../../src/plugin/protocol/values';
import { providerHandlers } from '../../src/plugin/provider';
import { node } from '../../src/plugin/resources/node';

test('state of a later schema version is refused, and that of version 1 is not', async () => {
  const { UpgradeResourceState }: any = providerHandlers({} as any, () => undefined);
  const upgrade = (version) =>
    UpgradeResourceState({ type: 'tpuapi_node', version, raw: { json: Buffer.from('{}') } });
  expect((await upgrade(2)).diagnostics).toMatchObject([
    { detail: expect.stringContaining('Upgrade the package') },
  ]);
  expect((await upgrade(1)).diagnostics).toBeUndefined();
});

test('state of an earlier release gains the granted type as it is loaded, so no refresh reports a change', async () => {
  const { UpgradeResourceState }: any = providerHandlers({} as any, () => undefined);
  const raw = { json: Buffer.from('{"accelerator_config":{"type":"V6E","topology":"2x4"}}') };
  const { state } = await UpgradeResourceState({ type: node.name, version: 1, raw });
  expect(fromWire<any>(state, node.attributes).values.grantedAcceleratorType).toBe('v6e-8');
});
