/** The stack's state, read where the backend keeps it, since Terraform would need an `init` first. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseObject } from '../../formats/objects';
import { backendOf } from '../../tpu-api/state-identity';
import { heldOnBucket } from '../google/iam';
import type { Stack } from '../stack/stack';
import { resourcesIn, type StateResource } from '../stack/state';
import { createBucket, type Finding, ok, stops, word } from './finding';
import { Doubt, type Inquiry } from './inquiry';
import type { Block, Resources } from './resources';

export interface State {
  readonly findings: Finding[];
  /** Empty also for a state that cannot be read, which makes every resource count as new. */
  readonly deployed: StateResource[];
}

/** The backend lists the workspaces, reads and writes the state, and creates and deletes its lock. */
const PERMISSIONS = ['list', 'get', 'create', 'delete'].map((verb) => `storage.objects.${verb}`);

const deployedIn = (text: string): StateResource[] =>
  parseObject(text) ? resourcesIn(text).filter(({ mode, module }) => mode === 'managed' && !module) : [];

export async function readState(stack: Stack, resources: Resources, inquiry: Inquiry): Promise<State> {
  const { backend = { local: {} }, cloud } = (stack.configuration.terraform ?? {}) as Block;
  const initialized = backendOf(stack.folder, process.env);
  const { workspace } = initialized;
  if (backend.gcs) {
    // What the code leaves out may have come from -backend-config.
    const given =
      initialized.type === 'gcs' ? Object.entries(initialized.config).filter(([, value]) => value) : [];
    return inBucket({ ...Object.fromEntries(given), ...backend.gcs }, workspace, resources, inquiry);
  }
  if (cloud || !backend.local) return { findings: [], deployed: [] };
  const { path = 'terraform.tfstate', workspace_dir: others = 'terraform.tfstate.d' } = backend.local;
  const file = resolve(
    stack.folder,
    workspace === 'default' ? path : `${others}/${workspace}/terraform.tfstate`,
  );
  return { findings: [], deployed: existsSync(file) ? deployedIn(readFileSync(file, 'utf8')) : [] };
}

async function inBucket(
  backend: Block,
  workspace: string,
  resources: Resources,
  inquiry: Inquiry,
): Promise<State> {
  const only = (finding: Finding): State => ({ findings: [finding], deployed: [] });
  const { bucket, prefix = '' } = backend;
  if (!bucket) return only(new Doubt('The gcs backend gets its bucket only at `init`.').about('state'));
  // The backend has a login of its own, and takes nothing from the providers.
  const google = resources.loginOf(
    {
      credentials: process.env.GOOGLE_BACKEND_CREDENTIALS,
      impersonate_service_account: process.env.GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT,
      storage_custom_endpoint:
        process.env.GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT || process.env.GOOGLE_STORAGE_CUSTOM_ENDPOINT,
      ...backend,
    },
    'the gcs backend',
  );
  if (google instanceof Doubt) return only(google.about('state'));
  const url = `gs://${bucket}`;
  const held = await inquiry.ask(google, 'storage', 'permissions', (storage) =>
    heldOnBucket(storage, bucket, PERMISSIONS),
  );
  if (held instanceof Doubt) {
    if (held.code !== 404) return only(held.about('state'));
    const project = resources.all.flatMap((each) =>
      each.google instanceof Doubt ? [] : each.google.project,
    )[0];
    return only(stops('state', `The state's bucket ${url} does not exist.`, createBucket(url, project)));
  }
  const missing = PERMISSIONS.filter((each) => !held.includes(each));
  if (missing.length > 0) {
    const fault = `The login lacks ${missing.join(', ')} on the state's bucket ${url}.${held.length > 0 ? '' : " The name may be someone else's."}`;
    const grant = `gcloud storage buckets add-iam-policy-binding ${word(url)} ${await inquiry.memberFlag(google)} --role=roles/storage.objectUser`;
    return only(stops('state', fault, grant));
  }
  const folder = [url, ...prefix.split('/').filter(Boolean)].join('/');
  const stored = await google
    .folderAt(folder)
    .readText(`${workspace}.tfstate`)
    .catch(() => undefined);
  return { findings: [ok('state', folder)], deployed: deployedIn(stored?.value ?? '') };
}
