/** How the emulator behaves. */
export interface TpuEmulatorOptions {
  /**
   * The port on 127.0.0.1.
   * @default - any free one
   */
  readonly port?: number;
  /**
   * Also serves the other APIs that this library's constructs use, such as Cloud Storage, Compute Engine and IAM.
   * @default - false: it serves only the Cloud TPU API
   */
  readonly allApis?: boolean;
  /**
   * The cdktf project below whose `cdktf.out` a rehearsal synthesizes. Without one it gets a temporary folder.
   * @internal
   */
  readonly projectFolder?: string;
  /**
   * How long each state lasts, in milliseconds.
   * @default 20
   */
  readonly stepMs?: number;
  /**
   * The most items in one page of a list.
   * @default 100
   */
  readonly pageSize?: number;
  /**
   * How long the tokens from its `/token` endpoint last.
   * @default 3600
   */
  readonly tokenLifetimeSeconds?: number;
  /**
   * How long each API call takes to be answered, in milliseconds.
   * @default 0
   */
  readonly latencyMs?: number;
  /**
   * The most creates in any minute. More are answered with 429.
   * @default - no limit
   */
  readonly createsPerMinute?: number;
  /**
   * Answers a delete that the state does not allow with HTTP 400. Google's way is inferred from reports.
   * @default - false: the call gets 200, and its operation fails with code 9
   */
  readonly refusesDeletesOverHttp?: boolean;
  /**
   * Reads a multislice back with its count block. Google's way is inferred from reports.
   * @default - false: it has one node spec for each slice
   */
  readonly echoesMultisliceParams?: boolean;
}
