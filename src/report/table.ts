import type { TpuReportRow } from './tpu-report';

type Totals = Pick<TpuReportRow, 'chips' | 'usdPerHour' | 'usdPerMonth'>;

const HEADINGS = [
  'TPU',
  'Construct',
  'Shape',
  'Zone',
  'Capacity',
  'Slices',
  'Chips',
  'USD/hour',
  'USD/month',
];
const FIRST_NUMBER = HEADINGS.indexOf('Slices');
const UNKNOWN = 'unknown';

export function amount(value: number | undefined, decimals = 0): string {
  return (
    value?.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals }) ??
    UNKNOWN
  );
}

const figures = ({ chips, usdPerHour, usdPerMonth }: Totals): string[] => [
  amount(chips),
  amount(usdPerHour, 2),
  amount(usdPerMonth, 2),
];

export function renderReport(rows: readonly TpuReportRow[], totals: Totals, pricesDate: string): string {
  const cells = [
    HEADINGS,
    ...rows.map((row) => [
      ...[row.path, row.kind, row.shape, row.zone].map((text = UNKNOWN) => text.replaceAll('|', '\\|')),
      row.capacity?.toLowerCase().replace('_', '-') ?? UNKNOWN,
      amount(row.slices),
      ...figures(row),
    ]),
    ['Total', '', '', '', '', '', ...figures(totals)],
  ];
  const widths = HEADINGS.map((_, column) =>
    cells.reduce((widest, line) => Math.max(widest, line[column].length), 0),
  );
  const line = (texts: string[]): string =>
    `| ${texts.map((text, column) => (column < FIRST_NUMBER ? text.padEnd(widths[column]) : text.padStart(widths[column]))).join(' | ')} |`;
  const rule = widths.map((width, column) => '-'.repeat(width - 1) + (column < FIRST_NUMBER ? '-' : ':'));
  const note = `List prices of ${pricesDate}, or your own rates; chips only, at 730 hours a month.`;
  return [...[cells[0], rule, ...cells.slice(1)].map(line), '', note].join('\n');
}
