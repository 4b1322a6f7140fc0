/** What a command says of itself, held against the chips and the port that it is given. */
import type { Shape } from '../catalog/shapes';
import { mapValues } from '../formats/objects';
import { plain } from '../gke/kubernetes/fields';
import type { Problems } from '../validation/problems';
import type { Container } from './pod';

/** JAX sees each chip of these as two devices. */
const TWO_DEVICES_A_CHIP = ['v2', 'v3', 'tpu7x'];
const PARALLELISM = { tensor: 'tp', pipeline: 'pp', data: 'dp' };
const VLLM = /\bvllm serve |\bvllm\.entrypoints\.openai\.api_server\b/;
const VLLM_PORT = 8000;

export const devicesOf = ({ traits, chips }: Shape & { chips: number }): number =>
  chips * (TWO_DEVICES_A_CHIP.includes(traits?.name ?? '') ? 2 : 1);

export class Command {
  private readonly line: string;

  constructor({ command, args }: Pick<Container, 'command' | 'args'>) {
    // A token reads as a shell's variable would.
    const words = [command ?? [], args ?? []]
      .flatMap((list) => plain(list) ?? '$?')
      .map((word) => plain(word) ?? '$?');
    this.line = ` ${words.join(' ').replace(/\\\n/g, ' ').trim()} `;
  }

  /** Whether it may start several programs, of which any could be the one that is meant. */
  private get isCompound(): boolean {
    return /(?<![&>])&(?![&>])|[;\n]/.test(this.line);
  }

  private valuesOf(names: string): string[] {
    return [...this.line.matchAll(new RegExp(`\\s(?:${names})(?:=|\\s+)['"]?([^\\s'";]+)`, 'g'))].map(
      ([, value]) => value,
    );
  }

  /** `names` is a pattern of flags. */
  public has(names: string): boolean {
    return new RegExp(`\\s(?:${names})[=\\s]`).test(this.line);
  }

  /** The sizes that vLLM's flags set. One that is no number is NaN. */
  public get parallelSizes(): Partial<Record<keyof typeof PARALLELISM, number>> {
    return mapValues(PARALLELISM, (short, kind) =>
      this.valuesOf(`--${kind}[-_]parallel[-_]size|-${short}`).map(Number).at(-1),
    );
  }

  public checkDevices(shape: Shape & { chips: number }, slices: number, problems: Problems): void {
    // Other programs count their other sizes in other ways.
    const sizes = VLLM.test(this.line)
      ? Object.values(this.parallelSizes)
      : this.valuesOf('--tensor[-_]parallel[-_]size|--tp[-_]size').map(Number).slice(-1);
    // Copies that divide the data may be on other hosts, which these flags name.
    const spansCopies =
      /\s--(data[-_]parallel[-_](?!size[=\s])|nnodes|headless|distributed[-_]executor[-_]backend[=\s]+ray)/.test(
        this.line,
      );
    const wanted = sizes.reduce((all, each) => all * (each || 1), 1);
    const devices = devicesOf(shape) * slices;
    if (!shape.traits || spansCopies || wanted <= Math.max(devices, 1)) return;
    const remedy = `Its parallel sizes take ${wanted} devices, and it has ${devices}. Lower them, or run on a larger slice.`;
    problems.refuse('COMMAND_MISMATCH', this.line.trim(), remedy);
  }

  /** `ports` are those on which something expects the program, by what that is. */
  public checkPorts(ports: [user: string, port: number][], problems: Problems): void {
    const named = this.valuesOf('--port').map(Number);
    const isVllm = VLLM.test(this.line);
    const own =
      named.length === 0 && isVllm && !/\$|--config\b|--uds\b/.test(this.line) ? [VLLM_PORT] : named;
    const [user, port] = ports.find(([, each]) => !own.includes(each)) ?? [];
    const [host] = this.valuesOf('--host').slice(-1);
    const report = (remedy: string): void =>
      this.isCompound
        ? problems.warn('PORT_NOT_SERVED', this.line.trim(), remedy)
        : problems.refuse('COMMAND_MISMATCH', this.line.trim(), remedy);
    if (user && own.length > 0 && !own.some(Number.isNaN))
      report(
        `It listens on ${own.join(' and ')}, but ${user} uses ${port}. Set port to ${own[0]}, or pass --port=${port}.`,
      );
    else if (ports.length > 0 && /^(localhost|127\.[\d.]+|::1)$/.test(host ?? ''))
      report(`It listens on ${host}, which nothing outside the pod can reach. Pass --host=0.0.0.0.`);
  }
}
