import type { Generation } from '../../src/catalog/generation';
import { CATALOG_DATE, GENERATIONS, PRICES_DATE, SHARED_SOURCES } from '../../src/catalog/generations';
import { listedShapes } from '../../src/catalog/shapes';
import { code, page, table } from './markdown';

const ROUTES = { 'cloud-tpu': 'Cloud TPU API', compute: 'Compute Engine', gke: 'GKE' };
const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function acceleratorTypes(): string {
  const members = listedShapes().flatMap(({ acceleratorType: type, traits, chips, hosts, topology }) =>
    type
      ? `/** ${plural(chips!, 'chip')} on ${plural(hosts!, 'host')}, ${topology}. */\n${traits!.name.toUpperCase()}_${type.split('-')[1]} = '${type}',`
      : [],
  );
  return `// Written by \`npm run generate\` from catalog/generations.ts.

/** The listed accelerator types, for completion. Every \`acceleratorType\` prop takes any other string too. */
export enum AcceleratorType {\n${members.join('\n')}\n}\n`;
}

function section(generation: Generation): string[] {
  const { name, prices, maxCubeChips } = generation;
  const rates = (byRegion: Record<string, number> = {}): string =>
    Object.entries(byRegion)
      .map((entry) => entry.join(' '))
      .join(', ');
  const facts = [
    ['Routes', generation.routes.map((route) => ROUTES[route]).join(', ')],
    [
      'One chip',
      `${generation.hbmGibPerChip} GiB, ${generation.peakBf16TflopsPerChip} bf16 TFLOPs, ${plural(generation.coresPerChip, 'core')}`,
    ],
    ['Zones', generation.zones?.join(', ')],
    ['Default runtime', code(generation.runtime)],
    ['Disk types', generation.diskTypes?.map(code).join(', ')],
    ['USD per chip-hour', rates(prices.onDemand)],
    ['The same, one host', rates(prices.onDemandSingleHost)],
    ['The same, flex-start', prices.flexStart],
    ['The same, reserved', prices.reserved],
    ['Sources', generation.sources.join('; ')],
  ];
  const shapes = listedShapes().filter(({ traits }) => traits === generation);
  return [
    `## ${name}`,
    table(
      ['Fact', 'Value'],
      facts.filter(([, value]) => value),
    ),
    table(
      ['Accelerator type', 'Topology', 'Chips', 'Hosts', 'Machine type'],
      shapes.map((shape) => [
        code(shape.acceleratorType),
        shape.topology,
        shape.chips,
        shape.hosts,
        code(shape.machineType),
      ]),
    ),
    maxCubeChips ? `Any three ascending multiples of 4 are a topology too, up to ${maxCubeChips} chips.` : '',
  ];
}

export function shapesPage(): string {
  return page(
    'Shapes',
    `The hardware as Google documented it on ${CATALOG_DATE}, with the list prices of ${PRICES_DATE}. None of it was tried against Google Cloud.`,
    "A zone such as `us-south1-ai1b` is an AI zone, which may need the project's `ai-zones-visibility` feature turned on.",
    ...GENERATIONS.flatMap(section),
    '## Sources for every generation',
    SHARED_SOURCES.map((source) => `- ${source}`).join('\n'),
  );
}
