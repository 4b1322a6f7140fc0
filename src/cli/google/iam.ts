/** Who is logged in, and which permissions that account holds. Asking for those needs none. */
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { parseObject } from '../../formats/objects';
import type { Call, Connection } from '../../tpu-api/connection';
import type { Google } from './google';

async function heldBy(connection: Connection, call: Call): Promise<string[]> {
  const accepts = ({ error }: { error?: unknown }): boolean => !error;
  return (
    (await connection.call<{ permissions?: string[]; error?: unknown }>(call, { accepts })).permissions ?? []
  );
}

/** `path` is that of a project or of a service account. The call is a POST, and changes nothing. */
export function heldOn(connection: Connection, path: string, permissions: string[]): Promise<string[]> {
  const url = `/${path.split('/').map(encodeURIComponent).join('/')}:testIamPermissions`;
  return heldBy(connection, { method: 'POST', url, body: { permissions } });
}

export function heldOnBucket(
  connection: Connection,
  bucket: string,
  permissions: string[],
): Promise<string[]> {
  const query = new URLSearchParams(permissions.map((each): [string, string] => ['permissions', each]));
  const url = `/storage/v1/b/${encodeURIComponent(bucket)}/iam/testPermissions?${query}`;
  return heldBy(connection, { method: 'GET', url });
}

/** The account that a host has unless it names another. */
export async function defaultAccountOf(connection: Connection, project: string): Promise<string> {
  const { projectNumber } = await connection.call<{ projectNumber: string }>(
    { method: 'GET', url: `/projects/${encodeURIComponent(project)}` },
    { accepts: (found) => found.projectNumber !== undefined },
  );
  return `${projectNumber}-compute@developer.gserviceaccount.com`;
}

/** The email of the login. Undefined if neither the settings nor Google tell it. */
export async function accountOf({ settings, openId }: Google): Promise<string | undefined> {
  const {
    impersonateServiceAccount,
    accessToken,
    credentials = process.env.GOOGLE_APPLICATION_CREDENTIALS,
  } = settings;
  try {
    if (impersonateServiceAccount) return impersonateServiceAccount;
    const key =
      accessToken || !credentials
        ? ''
        : credentials.startsWith('{')
          ? credentials
          : readFileSync(credentials.replace(/^~(?=\/)/, homedir()), 'utf8');
    const call = { method: 'GET', url: '/userinfo' } as const;
    return (
      parseObject<{ client_email?: string }>(key)?.client_email ??
      (await openId?.call<{ email: string }>(call, { accepts: ({ email }) => Boolean(email) }))?.email
    );
  } catch {
    // Whatever is wrong with the login shows at the other calls.
    return undefined;
  }
}
