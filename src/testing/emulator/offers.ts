import { oneOf } from './faults';
import { Refusal } from './http';
import { typeOf } from './node-defaults';
import { contains, locationOf } from './scope';
import type { NodeBody } from './stored';

/** An accelerator type or a runtime, and where. */
export interface Offer {
  /**
   * A zone, or a region for all its zones.
   * @default - every zone
   */
  readonly zone?: string;
  /**
   * An accelerator type, such as `v6e-512`.
   * @default - none
   */
  readonly acceleratorType?: string;
  /**
   * A runtime version.
   * @default - none
   */
  readonly runtimeVersion?: string;
}

type Kind = 'acceleratorType' | 'runtimeVersion';

/** Small slices, and then any number of cubes of 64 chips. The number in these types counts two cores a chip. */
const cubic =
  (mostChips: number, ...smallest: number[]) =>
  (size: number): boolean =>
    [...smallest, 8, 16, 32, 64].includes(size) || (size % 128 === 0 && size <= 2 * mostChips);
const oneOfSizes =
  (...sizes: number[]) =>
  (size: number): boolean =>
    sizes.includes(size);

/** The sizes in Google's tables of each generation. */
const SIZES: Partial<Record<string, (size: number) => boolean>> = {
  v2: oneOfSizes(8, 32, 128, 256, 512),
  v3: oneOfSizes(8, 32, 64, 128, 256, 512, 1024, 2048),
  v4: cubic(4096),
  v5litepod: oneOfSizes(1, 4, 8, 16, 32, 64, 128, 256),
  v5p: cubic(6144),
  v6e: oneOfSizes(1, 4, 8, 16, 32, 64, 128, 256),
  tpu7x: cubic(9216, 2),
};

/** The runtimes that Google's pages and its own test suites name. */
const RUNTIMES = [
  /^tpu-ubuntu2[02]04-base$/,
  /^tpu-vm-(v4-)?base$/,
  /^tpu-vm-(v4-)?(tf|pt)-[\w.-]+$/,
  /^v2-alpha(-tpuv4(-pod)?|-tpuv5(-lite)?|-tpuv6e|-tpu7-ubuntu2404)?$/,
  /^v6e-ubuntu-2404$/,
];

/** What the zones have at all, as opposed to what they have free. */
export class Offers {
  private readonly settings: (Offer & { readonly isOffered: boolean })[] = [];

  public set(offer: Offer, isOffered: boolean): void {
    Object.keys(offer).forEach((key) =>
      oneOf("an offer's key", key, ['zone', 'acceleratorType', 'runtimeVersion'], true),
    );
    if (!offer.acceleratorType && !offer.runtimeVersion)
      throw new Refusal(400, 'TpuEmulator: an offer needs an acceleratorType or a runtimeVersion.');
    const cleaned = Object.entries(offer).map(([key, value]) => [key, value?.trim().toLowerCase()]);
    this.settings.unshift({ ...Object.fromEntries(cleaned), zone: locationOf(offer.zone), isOffered });
  }

  /** A generation that it does not know may be newer than it, so that has every size. */
  public has(zone: string, kind: Kind, name: string): boolean {
    const [, generation, size] = /^(.*)-([1-9]\d*)$/.exec(name) ?? [];
    const byDefault =
      kind === 'runtimeVersion'
        ? RUNTIMES.some((pattern) => pattern.test(name))
        : generation !== undefined && (SIZES[generation]?.(Number(size)) ?? true);
    return this.setting(zone, kind, name) ?? byDefault;
  }

  /** Google's list may lack a runtime that it takes, so a create is refused only one that a test has taken away. */
  public check(zone: string, node: NodeBody): void {
    const [type, runtime = ''] = [typeOf(node), node.runtimeVersion];
    if (type !== undefined && !this.has(zone, 'acceleratorType', type))
      throw new Refusal(
        400,
        `Cloud TPU received a bad request. The accelerator ${type} was not found in zone ${zone}`,
      );
    if (this.setting(zone, 'runtimeVersion', runtime) === false)
      throw new Refusal(
        400,
        `Cloud TPU received a bad request. The runtime ${runtime} was not found in zone ${zone}`,
      );
  }

  private setting(zone: string, kind: Kind, name: string): boolean | undefined {
    return this.settings.find((each) => each[kind] === name && contains({ zone: each.zone }, { zone }))
      ?.isOffered;
  }
}
