import type { TerraformProvider } from 'cdktf';
import type { Construct } from 'constructs';
import { googleProviderClass } from '../terraform/bindings';
import { scopeReader } from '../validation/meta-arguments';
import { readArgument, readArguments } from '../validation/read-arguments';
import { objectOf } from '../validation/readers';
import { project, region, zone } from '../validation/values';

/** The options of `TpuProviders.addGoogle`. */
export interface GoogleProviderOptions {
  /**
   * The project's id.
   * @default - `GOOGLE_PROJECT` at each deploy
   */
  readonly project?: string;
  /**
   * The zone of whatever names none.
   * @default - each TPU names its own
   */
  readonly zone?: string;
  /**
   * The region of networks, buckets and clusters that name none.
   * @default - the zone's
   */
  readonly region?: string;
}

const providerOptions = objectOf<GoogleProviderOptions>({ project, zone, region });

/**
 * Adds a provider without an import of its bindings, all of which Python would load.
 * @example
 * TpuProviders.addGoogle(this, { project: 'my-project', zone: 'us-east5-a' });
 * new TpuBucket(this, 'bucket');
 */
export class TpuProviders {
  /** Adds the stack's `GoogleProvider`, with the id `google`. Its `addOverride` takes any other setting. */
  public static addGoogle(scope: Construct, options: GoogleProviderOptions = {}): TerraformProvider {
    readArgument('TpuProviders.addGoogle', 'scope', scope, scopeReader);
    const read = readArguments('TpuProviders.addGoogle', options ?? {}, providerOptions);
    return new (googleProviderClass())(scope, 'google', read);
  }

  private constructor() {}
}
