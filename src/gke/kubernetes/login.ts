/**
 * How Helm logs in with Google's token, which is read at plan. When the control plane refuses it, the helm provider takes
 * each release for gone, so an uninstall would succeed and leave its job running. A script stops that.
 */
import { TerraformLocal } from 'cdktf';
import type { Construct } from 'constructs';
import { literal } from '../../terraform/literal';

export const EXEC_API = 'client.authentication.k8s.io/v1beta1';

const REFUSED =
  'The cluster refused the token, which lasts an hour, so the helm provider is stopped. Deploy again, or set useAuthPlugin on the cluster.';

// Kubernetes' client runs this before its first call and after each 401. The provider ignores its errors too, so it ends
// the provider, which is its parent. Terraform then keeps the release in the state.
const HAND_OVER_TOKEN = `status=$(printf 'Authorization: Bearer %s' "$TOKEN" | curl -q -s -m 20 -o /dev/null -w '%{http_code}' -H @- \${CA:+--cacert /dev/fd/3} "$CONTROL_PLANE/api" 2>/dev/null 3<<END
$CA
END
)
if [ "$status" = 401 ]; then
  { echo '${REFUSED}' >/dev/tty; } 2>/dev/null
  kill -KILL "$PPID"
fi
printf '{"apiVersion":"${EXEC_API}","kind":"ExecCredential","status":{"token":"%s"}}' "$TOKEN"`;

const HAS_SHELL = 'fileexists("/bin/sh")';

/** The `token` and `exec` of the provider's `kubernetes` block. Where there is no shell, the token goes unchecked. */
export function tokenLogin(
  scope: Construct,
  env: { TOKEN: string; CONTROL_PLANE: string; CA: string },
): object {
  const args = ['-c', literal(HAND_OVER_TOKEN)];
  const local = new TerraformLocal(scope, 'Exec', { api_version: EXEC_API, command: '/bin/sh', args, env });
  const exec = `local.${local.friendlyUniqueId}`;
  return {
    token: `\${${HAS_SHELL} ? null : ${exec}.env.TOKEN}`,
    exec: `\${${HAS_SHELL} ? ${exec} : null}`,
  };
}
