import type { Values } from '../protocol/values';

/** Google's answer, or the lack of one, which has status 0. */
export class ApiError extends Error {
  constructor(
    message: string,
    public readonly httpStatus: number,
    private readonly status: Values = {},
  ) {
    super(message);
  }

  /** Only Google's own word counts: a proxy's 404 page says nothing about a TPU. */
  public get isNotFound(): boolean {
    return this.httpStatus === 404 && this.status.status === 'NOT_FOUND';
  }

  /** The call may have taken effect. */
  public get isAmbiguous(): boolean {
    return this.httpStatus === 0 || this.httpStatus === 408 || this.httpStatus >= 500;
  }

  public get isTransient(): boolean {
    return (
      this.isAmbiguous ||
      (this.httpStatus === 429 && !isOutOfQuota(this.message) && !isOutOfStock(this.message))
    );
  }
}

// Google answers 429 both for too many calls a minute, which passes, and for too many chips, which does not.
const isOutOfQuota = (message: string): boolean =>
  /quota/i.test(message) && !/per ?(minute|second)|requests/i.test(message);
const isOutOfStock = (message: string): boolean =>
  /no more capacity|insufficient capacity|stock.?out/i.test(message);

/** Google's message for a call or an operation, followed by what to do about it. */
export function explain(status: Values, project: string): string {
  const message = String(status.message ?? 'Google gave no reason.');
  return [message, advice(status, message, project)].filter(Boolean).join('\n\n');
}

function advice({ code, details }: Values, message: string, project: string): string | undefined {
  const disabled = (details ?? []).find((detail: Values) => detail.reason === 'SERVICE_DISABLED');
  if (disabled) {
    const consumer = disabled.metadata?.consumer?.replace('projects/', '') ?? project;
    return `Run \`gcloud services enable tpu.googleapis.com --project=${consumer}\`, or add TpuApis.enable(stack), and deploy again.`;
  }
  if (isOutOfQuota(message)) {
    return `Ask for more at https://console.cloud.google.com/iam-admin/quotas?project=${project}, or use another zone. Spot has its own quota, and a suspended or failed request holds quota until it is deleted.`;
  }
  if (isOutOfStock(message))
    return 'Try later, or in another zone. Only a queued resource can wait for capacity, until its queueingPolicy runs out.';
  if (code === 403 || code === 7) {
    return `The deploying account needs roles/tpu.admin on project ${project}, and roles/iam.serviceAccountUser on the TPU's service account.`;
  }
  if (code === 401) {
    return 'Run `gcloud auth application-default login`, or give the provider valid credentials. A plain access token cannot be renewed.';
  }
  return undefined;
}
