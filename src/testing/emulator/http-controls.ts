import type { EmulatorControls } from './controls';
import { type Fault, oneOf } from './faults';
import { type Json, Refusal } from './http';

interface Inspected extends EmulatorControls {
  readonly environment: Json;
  readonly otherResources: Json;
}

/** The controls as `POST /emulator/NAME`, which takes the arguments as a JSON object. */
export function control(controls: Inspected, command: string, given: Json): Json {
  // A misspelt key would otherwise leave the control to act on everything, or on nothing.
  const named = <T extends unknown[]>(...keys: string[]): T => {
    if (keys.length === 0 && Object.keys(given).length > 0)
      throw new Refusal(400, `TpuEmulator: ${command} takes no arguments, and got ${JSON.stringify(given)}.`);
    Object.keys(given).forEach((key) => oneOf(`a key of ${command}`, key, keys, true));
    return keys.map((key) => given[key] ?? undefined) as T;
  };
  const commands: Record<string, () => Json | void> = {
    state: () => {
      const { nodes, queuedResources, otherResources } = controls;
      return { nodes, queuedResources, ...(Object.keys(otherResources).length > 0 && { otherResources }) };
    },
    environment: () => controls.environment,
    inject: () => controls.inject(given as Fault),
    clearFaults: () => controls.clearFaults(...named<[]>()),
    hold: () => controls.hold(...named<[string, string]>('state', 'zone')),
    release: () => controls.release(...named<[string]>('zone')),
    runOutOfCapacity: () => controls.runOutOfCapacity(given),
    restoreCapacity: () => controls.restoreCapacity(given),
    runOutOfQuota: () => controls.runOutOfQuota(given),
    restoreQuota: () => controls.restoreQuota(given),
    offer: () => controls.offer(given),
    stopOffering: () => controls.stopOffering(given),
    setUnreachable: () => controls.setUnreachable(named<[string[]?]>('zones')[0] ?? []),
    sicken: () => controls.sicken(...named<[string, string]>('name', 'how')),
    heal: () => controls.heal(...named<[string]>('name')),
    preempt: () => controls.preempt(...named<[string]>('name')),
    fail: () => controls.fail(...named<[string, string]>('name', 'message')),
    remove: () => controls.remove(...named<[string]>('name')),
    addMetadata: () => controls.addMetadata(...named<[string, string, string]>('name', 'key', 'value')),
    expireTokens: () => controls.expireTokens(...named<[]>()),
  };
  return commands[oneOf('the command', command, Object.keys(commands))]() ?? {};
}
