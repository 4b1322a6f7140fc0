import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type TerraformProvider, TerraformResource, TerraformVariable } from 'cdktf';
import type { Construct } from 'constructs';
import { shippedFile } from '../../app/shipped-file';
import { BUNDLE_TYPE, KEEPER_PROGRAM, SYNTHESIZED_KEEPER } from '../../contract/keeper';
import { onSynthesize } from '../../terraform/cdktf-internals';
import { providersOf } from '../../terraform/providers';
import { replacedWith, stableKey } from '../../terraform/references';
import type { Setting } from './setting';

/** The TpuApiProvider whose login the keeper's bucket is reached with. */
export function bundleProviderFor(keeper: Construct): TerraformProvider | undefined {
  const providers = providersOf(keeper).filter(({ terraformResourceType: type }) => type === 'tpuapi');
  return providers.find(({ alias }) => alias === undefined) ?? providers[0];
}

/** The bundled provider packs the stack's folder at each deploy that changes it, and uploads it. */
export class BundleResource extends TerraformResource {
  constructor(
    private readonly setting: Setting,
    private readonly bucket: string,
  ) {
    const provider = bundleProviderFor(setting.keeper);
    super(setting.keeper, 'Bundle', {
      terraformResourceType: BUNDLE_TYPE,
      terraformGeneratorMetadata: { providerName: 'tpuapi' },
      provider: provider?.alias === undefined ? undefined : provider,
      // A bucket that is replaced under the same name has lost its objects.
      lifecycle: replacedWith(setting.keeper, bucket, 'google_storage_bucket'),
    });
    onSynthesize(this, (workingDirectory) => {
      const file = join(workingDirectory, SYNTHESIZED_KEEPER);
      mkdirSync(dirname(file), { recursive: true });
      copyFileSync(shippedFile('run', KEEPER_PROGRAM), file);
    });
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    const pairs = this.variableNames.map((name) => `"${name}" = var.${name}`);
    const variables = pairs.length > 0 ? `\${jsonencode({ ${pairs.join(', ')} })}` : undefined;
    return { bucket: this.bucket, job: this.setting.jobPath, variables };
  }

  /** A provider's login is no business of the keeper's, and a token would differ at every deploy. */
  private get variableNames(): string[] {
    const stack = this.cdktfStack;
    const logins = providersOf(stack).flatMap((provider) => {
      const blocks = Object.values<Record<string, unknown>[]>(provider.toTerraform().provider).flat();
      return blocks.flatMap(({ credentials, access_token: token }) => [credentials, token]);
    });
    const inLogins: string[] = logins.flatMap((login) =>
      typeof login === 'string' ? (stableKey(login, stack).match(/(?<=\bvar\.)[\w-]+/g) ?? []) : [],
    );
    return stack.node
      .findAll()
      .flatMap((each) => (each instanceof TerraformVariable ? [each.friendlyUniqueId] : []))
      .filter((name) => !inLogins.includes(name))
      .sort();
  }
}
