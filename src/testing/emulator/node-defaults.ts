/** What the service adds to a node, so that what it returns is not what was sent. */
import { Refusal } from './http';
import { type NetworkInterface, type NodeBody, PROJECT_NUMBER, regionOf } from './stored';

const scopeUrl = (scope: string): string =>
  scope.includes('/') ? scope : `https://www.googleapis.com/auth/${scope}`;
const DEFAULT_SCOPES = [
  'devstorage.read_write',
  'logging.write',
  'service.management',
  'servicecontrol',
  'cloud-platform',
];

/** An accelerator type's prefix, with its config type, its cores a chip and its dimensions. */
const GENERATIONS: [prefix: string, configType: string, cores: number, dimensions: number][] = [
  ['v2', 'V2', 2, 2],
  ['v3', 'V3', 2, 2],
  ['v4', 'V4', 2, 3],
  ['v5litepod', 'V5LITE_POD', 1, 2],
  ['v5p', 'V5P', 2, 3],
  ['v6e', 'V6E', 1, 2],
  ['tpu7x', 'TPU7X', 2, 3],
];

export function checkNode(node: NodeBody): void {
  const { acceleratorType, acceleratorConfig, runtimeVersion, tensorflowVersion, description = '' } = node;
  if (!acceleratorType && !(acceleratorConfig?.type && acceleratorConfig.topology)) {
    throw new Refusal(400, 'Either accelerator_type or a complete accelerator_config must be set.');
  }
  if (!runtimeVersion && !tensorflowVersion) throw new Refusal(400, 'A runtime version must be set.');
  if ([...description].length > 512) throw new Refusal(400, 'The description is longer than 512 characters.');
  if (Object.keys(node.labels ?? {}).length > 64) throw new Refusal(400, 'A node has at most 64 labels.');
  if (Object.values(node.labels ?? {}).some((value) => [...value].length > 63))
    throw new Refusal(400, 'A label value has at most 63 characters.');
  checkSpotModel(node.schedulingConfig?.spot, node.schedulingConfig?.provisioningModel);
}

export function checkSpotModel(spot: unknown, model: string | undefined): void {
  if (spot && model !== undefined && model !== 'SPOT')
    throw new Refusal(400, `Spot cannot be combined with the provisioning model ${model}.`);
}

export function checkId(id: string): void {
  if (!/^[\w.~+%-]+$/.test(id)) throw new Refusal(400, `Invalid resource id "${id}".`);
}

export function withDefaults(node: NodeBody, parent: string): NodeBody {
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
  const completed = ({
    network = 'default',
    subnetwork = 'default',
    ...rest
  }: NetworkInterface = {}): NetworkInterface => ({
    ...rest,
    network: inProject(network, 'global/networks'),
    subnetwork: inProject(subnetwork, `regions/${regionOf(zone)}/subnetworks`),
  });
  const { email = `${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`, scope = DEFAULT_SCOPES } =
    typeof node.serviceAccount === 'object' ? node.serviceAccount : {};
  return {
    shieldedInstanceConfig: {},
    ...common,
    ...bothFormsOfShape(node),
    ...(node.networkConfigs
      ? { networkConfigs: node.networkConfigs.map(completed) }
      : { networkConfig: completed(node.networkConfig) }),
    serviceAccount: { email, scope: [...new Set([...scope, 'pubsub'].map(scopeUrl))] },
    dataDisks: node.dataDisks?.map((disk) => ({ mode: 'READ_WRITE', ...disk })),
  };
}

function chipsOf({ acceleratorType, acceleratorConfig }: NodeBody): number {
  const edges = acceleratorConfig?.topology?.split('x').map((edge) => parseInt(edge));
  if (edges) return edges.reduce((product, edge) => product * edge);
  return (Number(/\d+$/.exec(acceleratorType!)?.[0]) || 1) / (/^(v5lite|v6e)/.test(acceleratorType!) ? 1 : 2);
}

function bothFormsOfShape(node: NodeBody): Pick<NodeBody, 'acceleratorType' | 'acceleratorConfig'> {
  const generation = GENERATIONS.find(
    ([prefix, type]) =>
      node.acceleratorType?.startsWith(`${prefix}-`) ?? node.acceleratorConfig?.type === type,
  );
  if (!generation) return {};
  const [prefix, type, cores, dimensions] = generation;
  const chips = chipsOf(node);
  if (!node.acceleratorType) return { acceleratorType: `${prefix}-${chips * cores}` };
  // Doubling the shortest edge gives Google's topology for every size that is a power of two.
  const edges: number[] = Array(dimensions).fill(1);
  for (let size = 1; size < chips; size *= 2) edges[edges.lastIndexOf(Math.min(...edges))] *= 2;
  const topology = edges.join('x').replace('1x2x2', '2x2x1');
  return Number.isInteger(Math.log2(chips)) ? { acceleratorConfig: { type, topology } } : {};
}

export const typeOf = (node: NodeBody): string | undefined =>
  node.acceleratorType ?? bothFormsOfShape(node).acceleratorType;

export function workersOf(node: NodeBody): number {
  const chips = chipsOf(node);
  return /^(v5lite|v6e)/.test(node.acceleratorType ?? '') && chips <= 8 ? 1 : Math.ceil(chips / 4);
}
