/** What the service adds to a node, so that what it returns is not what was sent. */
import { type Json, Refusal } from './http';

const PROJECT_NUMBER = '123456789012';
const SCOPES = 'https://www.googleapis.com/auth';

export function checkNode(node: Json): void {
  const { acceleratorType, acceleratorConfig, runtimeVersion, tensorflowVersion, description = '' } = node;
  if (!acceleratorType && !(acceleratorConfig?.type && acceleratorConfig.topology)) {
    throw new Refusal(400, 'Either accelerator_type or a complete accelerator_config must be set.');
  }
  if (!runtimeVersion && !tensorflowVersion) throw new Refusal(400, 'A runtime version must be set.');
  if ([...description].length > 512) throw new Refusal(400, 'The description is longer than 512 characters.');
  if (Object.keys(node.labels ?? {}).length > 64) throw new Refusal(400, 'A node has at most 64 labels.');
}

export function checkId(id: string): void {
  if (!/^[\w.~+%-]+$/.test(id)) throw new Refusal(400, `Invalid resource id "${id}".`);
}

export function withDefaults(node: Json, parent: string): Json {
  const [, project, , zone] = parent.split('/');
  const inProject = (name: string, collection: string): string =>
    name.includes('/') ? name : `projects/${project}/${collection}/${name}`;
  const common = { cidrBlock: '10.128.0.0/20', schedulingConfig: {}, ...node };
  if (node.tensorflowVersion) {
    const serviceAccount = `service-${PROJECT_NUMBER}@cloud-tpu.iam.gserviceaccount.com`;
    return {
      ...common,
      cidrBlock: node.cidrBlock ?? '10.240.1.0/29',
      network: node.network ?? 'default',
      serviceAccount,
    };
  }
  const completed = ({ network = 'default', subnetwork = 'default', ...rest }: Json = {}): Json => ({
    ...rest,
    network: inProject(network, 'global/networks'),
    subnetwork: inProject(subnetwork, `regions/${zone.replace(/-[^-]+$/, '')}/subnetworks`),
  });
  const {
    email = `${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`,
    scope = [`${SCOPES}/cloud-platform`],
  } = node.serviceAccount ?? {};
  return {
    shieldedInstanceConfig: {},
    ...common,
    ...(node.networkConfigs
      ? { networkConfigs: node.networkConfigs.map(completed) }
      : { networkConfig: completed(node.networkConfig) }),
    serviceAccount: { email, scope: [...new Set([...scope, `${SCOPES}/pubsub`])] },
    dataDisks: node.dataDisks?.map((disk: Json) => ({ mode: 'READ_WRITE', ...disk })),
  };
}

export function workersOf({ acceleratorType, acceleratorConfig }: Json): number {
  const countsChips = /^(v5lite|v6e)/i.test(acceleratorType ?? acceleratorConfig.type);
  const chips = acceleratorType
    ? (Number(/\d+$/.exec(acceleratorType)?.[0]) || 1) / (countsChips ? 1 : 2)
    : acceleratorConfig.topology
        .split('x')
        .reduce((product: number, edge: string) => product * parseInt(edge), 1);
  return countsChips && chips <= 8 ? 1 : Math.ceil(chips / 4);
}
