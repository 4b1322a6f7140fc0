/**
 * How Helm logs in with Google's token, which is read at plan. When the control plane refuses it, the helm provider takes
 * each release for gone, so an uninstall would succeed and leave its job running. Two guards stop that.
 */
import { TerraformLocal } from 'cdktf';
import type { Construct } from 'constructs';
import { literal } from '../../terraform/literal';

export const EXEC_API = 'client.authentication.k8s.io/v1beta1';

// Kubernetes' client runs this before its first call and after each 401. The provider ignores its errors too, so it ends
// the provider, which is its parent. Terraform then keeps the release in the state.
const HAND_OVER_TOKEN = `status=$(printf 'Authorization: Bearer %s' "$TOKEN" | curl -q -s -m 20 -o /dev/null -w '%{http_code}' -H @- \${CA:+--cacert /dev/fd/3} "$CONTROL_PLANE/api" 2>/dev/null 3<<END
$CA
END
)
[ "$status" != 401 ] || kill -KILL "$PPID"
printf '{"apiVersion":"${EXEC_API}","kind":"ExecCredential","status":{"token":"%s"}}' "$TOKEN"`;

const TOO_OLD =
  'This plan is over an hour old, so its token for the cluster has expired. Plan again, or set useAuthPlugin on the cluster.';

/** The `token` and `exec` of the provider's `kubernetes` block. Where there is no shell, only the plan's age is checked. */
export function tokenLogin(
  scope: Construct,
  env: { TOKEN: string; CONTROL_PLANE: string; CA: string },
): object {
  const local = (id: string, value: unknown): string =>
    `local.${new TerraformLocal(scope, id, value).friendlyUniqueId}`;
  const exec = local('Exec', {
    api_version: EXEC_API,
    command: '/bin/sh',
    args: ['-c', literal(HAND_OVER_TOKEN)],
    env,
  });
  // It is unknown at plan, and fails at apply. The provider waits for it without taking its value.
  const isFresh = local(
    'PlanIsFresh',
    `\${tobool(try(timecmp(timestamp(), timeadd(plantimestamp(), "1h")) < 0, true) ? "true" : "${TOO_OLD}")}`,
  );
  return {
    token: `\${[fileexists("/bin/sh") ? null : ${exec}.env.TOKEN, ${isFresh}][0]}`,
    exec: `\${fileexists("/bin/sh") ? ${exec} : null}`,
  };
}
