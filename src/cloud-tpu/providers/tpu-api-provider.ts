import type { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { Lazy, TerraformProvider, Tokenization } from 'cdktf';
import type { Construct } from 'constructs';
import { requiredProviders } from '../../app/provider-versions';
import { readProps } from '../../app/read-props';
import { type Review, StackChecks } from '../../app/stack-checks';
import { onSynthesize } from '../../terraform/cdktf-internals';
import { literal } from '../../terraform/literal';
import { findProvider } from '../../terraform/providers';
import { strayTemplate } from '../../terraform/tokens';
import { labels } from '../../validation/labels';
import { LIMITS } from '../../validation/limits';
import { integer, knownAtSynth, objectOf, type Reader, refine, word } from '../../validation/readers';
import { accountEmail, project, zone } from '../../validation/values';
import { prepareLockFile } from './lock-file';
import { PROVIDER_SOURCE, PROVIDER_VERSION, writePluginFiles } from './plugin-files';

/** The props of `TpuApiProvider`. Any that is left out comes from the stack's Google provider with the same alias, or else its default one. */
export interface TpuApiProviderProps {
  /**
   * The default project of its TPUs.
   * @default - the Google provider's, or else `GOOGLE_PROJECT`
   */
  readonly project?: string;
  /**
   * The default zone of its TPUs.
   * @default - the Google provider's, or else `GOOGLE_ZONE`
   */
  readonly zone?: string;
  /**
   * A credentials file's path or its JSON. It excludes `accessToken`.
   * @default - the Google provider's, or else `GOOGLE_CREDENTIALS`, or else application default credentials
   */
  readonly credentials?: string;
  /**
   * An OAuth access token. It cannot be renewed, so it does not suit long waits.
   * @default - the Google provider's, or else `GOOGLE_OAUTH_ACCESS_TOKEN`
   */
  readonly accessToken?: string;
  /**
   * A service account to act as.
   * @default - the Google provider's, or else `GOOGLE_IMPERSONATE_SERVICE_ACCOUNT`
   */
  readonly impersonateServiceAccount?: string;
  /**
   * The project that API quota is charged to.
   * @default - the Google provider's if it sets `userProjectOverride`, or else that of the credentials
   */
  readonly billingProject?: string;
  /**
   * The API's origin, with no version, such as a `TpuEmulator`'s `endpoint`.
   * @default - `TPUAPI_ENDPOINT`, or else `https://tpu.googleapis.com`
   */
  readonly endpoint?: string;
  /**
   * How often a call is retried after a 429, a 5xx or a lost connection.
   * @default - 8, which takes about a minute
   */
  readonly maxRetries?: number;
  /**
   * Labels for every TPU that is created from now on. A TPU's own come first, and one that exists is left as it is.
   * @default - the Google provider's
   */
  readonly defaultLabels?: { [key: string]: string };
  /**
   * Tells several of these providers apart.
   * @default - it is the stack's default one
   */
  readonly alias?: string;
}

const secret: Reader<string> = (value, problems) => {
  if (Tokenization.isResolvable(value)) return word(value, problems);
  const given = typeof value === 'string' && value.length <= LIMITS.text.most ? value.trim() : '';
  if (given === '')
    return problems.refuse(
      'WRONG_TYPE',
      '(hidden)',
      "Pass a string: a file's path, its JSON text or a token.",
    );
  return strayTemplate(given) ? literal(given) : given;
};

const origin = refine(word, (value, problems) => {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol.startsWith('http') && url.href === `${url.origin}/`) return url.origin;
  const example = url?.protocol.startsWith('http') ? url.origin : 'https://tpu.googleapis.com';
  return problems.refuse(
    'INVALID_VALUE',
    value,
    `Pass an origin with no path or version, such as ${example}.`,
  );
});

const providerProps = objectOf<TpuApiProviderProps>({
  project,
  zone,
  credentials: secret,
  accessToken: secret,
  impersonateServiceAccount: accountEmail,
  billingProject: project,
  endpoint: origin,
  maxRetries: integer(0),
  defaultLabels: labels,
  alias: refine(knownAtSynth(word), (value, problems) =>
    /^[A-Za-z_][\w-]*$/.test(value)
      ? value
      : problems.refuse('INVALID_NAME', value, 'Start with a letter, then use letters, digits, _ and -.'),
  ),
});

/**
 * The Terraform provider that ships inside this package and carries all of the Cloud TPU API.
 * Keep it in the stack until its last TPU is destroyed.
 * @example
 * new TpuApiProvider(this, 'tpu', { project: 'my-project', zone: 'us-east5-a' });
 */
export class TpuApiProvider extends TerraformProvider {
  /** The Terraform type, for cdktf's matchers such as `toHaveProvider`. */
  public static readonly tfResourceType: string = 'tpuapi';

  private readonly props: TpuApiProviderProps;

  constructor(scope: Construct, id: string, props: TpuApiProviderProps = {}) {
    super(scope, id, {
      terraformResourceType: 'tpuapi',
      terraformProviderSource: PROVIDER_SOURCE,
      terraformGeneratorMetadata: { providerName: 'tpuapi', providerVersion: PROVIDER_VERSION },
    });
    this.props = readProps(this, props, providerProps, (read, problems) => {
      if (read.credentials && read.accessToken) {
        problems
          .at('accessToken')
          .refuse('CONFLICTING_PROPS', '(hidden)', 'It excludes credentials. Keep one of the two.');
      }
      return read;
    });
    StackChecks.of(this).add((review) => this.checkInheritance(review));
    onSynthesize(this, (workingDirectory) => {
      writePluginFiles(workingDirectory);
      prepareLockFile(workingDirectory, requiredProviders(this.cdktfStack));
    });
  }

  /**
   * The alias, if it has one.
   * @jsii ignore
   */
  public override get alias(): string | undefined {
    return this.props.alias;
  }

  /** The default project, if the code names one. */
  public get project(): string | undefined {
    return this.props.project ?? this.google?.project;
  }

  /** The default zone, if the code names one. */
  public get zone(): string | undefined {
    return this.props.zone ?? this.google?.zone;
  }

  private get google(): GoogleProvider | undefined {
    const withAlias = (alias?: string): TerraformProvider | undefined =>
      findProvider(this, 'google', alias) ?? findProvider(this, 'google-beta', alias);
    return (withAlias(this.alias) ?? withAlias()) as GoogleProvider | undefined;
  }

  private get hasOwnCredentials(): boolean {
    return (this.props.credentials ?? this.props.accessToken) !== undefined;
  }

  // Falling back to other credentials, or to the public API, would silently act as someone else.
  private checkInheritance(review: Review): void {
    const unsupported = [
      this.google?.externalCredentials && !this.hasOwnCredentials && ['credentials', 'externalCredentials'],
      this.google?.universeDomain && !this.props.endpoint && ['endpoint', 'universeDomain'],
    ];
    for (const [own, googles] of unsupported.filter((each) => Array.isArray(each))) {
      const remedy = `The Google provider's ${googles} cannot be taken over. Set ${own} here.`;
      review.problemsOf(this).at(own).refuse('MISSING_PROP', undefined, remedy);
    }
  }

  protected override synthesizeAttributes(): { [name: string]: unknown } {
    const { props, google } = this;
    const login = this.hasOwnCredentials ? props : google;
    return {
      project: this.project,
      zone: this.zone,
      credentials: login?.credentials,
      access_token: login?.accessToken,
      scopes: google?.scopes,
      impersonate_service_account: props.impersonateServiceAccount ?? google?.impersonateServiceAccount,
      impersonate_service_account_delegates: props.impersonateServiceAccount
        ? undefined
        : google?.impersonateServiceAccountDelegates,
      billing_project: props.billingProject ?? google?.billingProject,
      user_project_override: props.billingProject ? true : google?.userProjectOverride,
      endpoint: props.endpoint,
      max_retries: props.maxRetries,
      // cdktf rewrites the keys of a provider's maps, but not of one that is resolved later.
      default_labels: Lazy.anyValue({ produce: () => props.defaultLabels ?? google?.defaultLabels }),
    };
  }
}
