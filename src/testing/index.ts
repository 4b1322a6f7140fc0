export { EmulatorControls } from './emulator/controls';
export { type Fault, FaultKind } from './emulator/faults';
export type { EmulatorCall, Json } from './emulator/http';
export type { Offer } from './emulator/offers';
export type { TpuEmulatorOptions } from './emulator/options';
export type { Shortage } from './emulator/supply';
export { TpuEmulator } from './emulator/tpu-emulator';
export { type MatcherType, type SynthResult, TpuTesting } from './tpu-testing';
