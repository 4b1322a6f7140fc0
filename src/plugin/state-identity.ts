import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';

// The settings that say where a backend keeps its state. The others, such as tokens, may change from run to run.
const LOCATORS =
  'address bucket container_name hostname key namespace organization path prefix schema_name secret_suffix storage_account_name workspace_dir workspace_key_prefix workspaces';

/** Tells this Terraform state from every other, so that two copies of one program never take each other's TPUs. */
export function stateIdentity(workingDirectory: string, environment: NodeJS.ProcessEnv): string {
  const read = (name: string): string | undefined => {
    const path = join(environment.TF_DATA_DIR ?? join(workingDirectory, '.terraform'), name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  };
  const { type = 'local', config = {} } = JSON.parse(read('terraform.tfstate') ?? '{}').backend ?? {};
  const workspace = environment.TF_WORKSPACE ?? read('environment')?.trim() ?? 'default';
  const machine = type === 'local' ? [hostname(), workingDirectory] : [];
  return JSON.stringify([type, workspace, LOCATORS.split(' ').map((name) => config[name]), machine]);
}
