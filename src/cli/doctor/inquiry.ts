/** The questions to Google about one stack. Each is asked once, and a refusal becomes a doubt and not an error. */
import { lastSegment } from '../../formats/resource-paths';
import type { Connection } from '../../tpu-api/connection';
import { ApiError, consumerOf } from '../../tpu-api/errors';
import { type Api, type Google, serviceOf, whyDenied, whySkipped } from '../google/google';
import { accountOf } from '../google/iam';
import { type Check, couldNotTell, type Finding, stops, word } from './finding';

/** Why a question has no answer. */
export class Doubt {
  constructor(
    public readonly reason: string,
    /** The HTTP status, if Google refused. */
    public readonly code?: number,
  ) {}

  public about(...checks: Check[]): Finding {
    return couldNotTell(checks, this.reason);
  }
}

/** A fault that leaves no question worth asking. */
export class Blocked extends Error {
  constructor(
    public readonly finding: Finding,
    /** What to say of the checks that are left. */
    public readonly consequence: string,
  ) {
    super(finding.message);
  }
}

export const whileDisabled = (service: string): Doubt =>
  new Doubt(`Google does not say until ${service}.googleapis.com is enabled.`);

const LOG_IN = 'gcloud auth application-default login';

/** The remedy depends on where the login came from, since gcloud's is the last that is tried. */
function loginRemedy({
  settings: { accessToken, credentials, impersonateServiceAccount: target },
}: Google): string {
  const grant = target ? ` The login also needs roles/iam.serviceAccountTokenCreator on ${target}.` : '';
  if (accessToken)
    return `Renew the access token, which lasts an hour, or unset it and run \`${LOG_IN}\`.${grant}`;
  if (credentials)
    return `Correct the provider's credentials or GOOGLE_CREDENTIALS, or unset them and run \`${LOG_IN}\`.${grant}`;
  return grant ? `Run \`${LOG_IN}\`.${grant}` : LOG_IN;
}

export class Inquiry {
  /** The logins that Google has answered. */
  public readonly accepted = new Set<Google>();
  /** Why the first call failed that got no answer. */
  public silence?: Doubt;
  /** For each login that the Cloud TPU API has refused as disabled, the project that it names. */
  public readonly tpuApiDisabledIn = new Map<Google, string>();
  private readonly answers = new Map<Google, Map<string, Promise<unknown>>>();

  /** `question` tells it from the others to the same API. It throws only `Blocked`. */
  public ask<T>(
    google: Google,
    api: Api,
    question: string,
    read: (connection: Connection) => Promise<T>,
  ): Promise<T | Doubt> {
    return this.once(google, `${api} ${question}`, async () => {
      const connection = google.connectionFor(api);
      if (!connection) return new Doubt(whySkipped(api));
      try {
        const answer = await read(connection);
        this.accepted.add(google);
        return answer;
      } catch (error) {
        return this.doubtFrom(error as Error, google, api);
      }
    });
  }

  public account(google: Google): Promise<string | undefined> {
    return this.once(google, 'account', () => accountOf(google));
  }

  /** The flag by which gcloud grants a role to the login. */
  public async memberFlag(google: Google): Promise<string> {
    const email = await this.account(google);
    if (!email) return '--member="user:$(gcloud config get-value account)"';
    return `--member=${word(`${email.endsWith('.gserviceaccount.com') ? 'serviceAccount' : 'user'}:${email}`)}`;
  }

  private once<T>(google: Google, key: string, make: () => Promise<T>): Promise<T> {
    const answers = this.answers.get(google) ?? new Map<string, Promise<unknown>>();
    if (!answers.has(key)) this.answers.set(google, answers.set(key, make()));
    return answers.get(key) as Promise<T>;
  }

  private doubtFrom(error: Error, google: Google, api: Api): Doubt {
    const { project } = google;
    const refusal = error instanceof ApiError ? error : undefined;
    const { cause, message } = refusal?.diagnosis ?? { message: error.message };
    // Google's messages go on with links and advice, which the remedy replaces.
    const summary = message.split(/\n\n|(?<=\.) /)[0].replace(/[^.]$/, '$&.');
    if (cause === 'credentials' || (!refusal && message.startsWith('Could not log in')))
      throw new Blocked(stops('login', summary, loginRemedy(google)), 'Not without a login.');
    if (!refusal) return new Doubt(google.explain(error, api));
    if (!refusal.status.code) {
      this.silence ??= new Doubt(summary);
      return new Doubt(summary);
    }
    this.accepted.add(google);
    const consequence = 'Not until the project can be used.';
    // The others are also asked about buckets, accounts and projects that are not the stack's.
    const isAboutProject = !['storage', 'iam', 'resource-manager'].includes(api);
    // The second is how Service Usage words it.
    const isUnseen =
      cause === 'wrong-project' || /^Project '.*' not found or permission denied/.test(message);
    if (isUnseen && isAboutProject) {
      const fault = `Project ${project} does not exist, or the login cannot see it.`;
      throw new Blocked(stops('project', fault, '`gcloud projects list` shows the ids.'), consequence);
    }
    if (cause === 'billing' && isAboutProject) {
      const page = `https://console.cloud.google.com/billing/linkedaccount?project=${project}`;
      throw new Blocked(
        stops('project', `Project ${project} has no billing.`, `Link an account at ${page}`),
        consequence,
      );
    }
    if (cause === 'api-disabled' && api === 'cloud-tpu')
      this.tpuApiDisabledIn.set(google, lastSegment(consumerOf(refusal.status) ?? project));
    if (cause === 'api-disabled' && ['cloud-tpu', 'compute', 'gke'].includes(api))
      return whileDisabled(serviceOf(api));
    // Google names the permission of each call, and one role has them all.
    const lacksRole = /permission '[\w.]+' denied|required '[\w.]+' permission/i.test(message);
    return new Doubt(lacksRole ? whyDenied(api, project) : google.explain(error, api), refusal.status.code);
  }
}
