export { EmulatorControls } from './emulator/controls';
export { type Fault, FaultKind } from './emulator/faults';
export type { EmulatorCall, Json } from './emulator/http';
export { TpuEmulator, type TpuEmulatorOptions } from './emulator/tpu-emulator';
export { type SynthResult, TpuTesting } from './tpu-testing';
