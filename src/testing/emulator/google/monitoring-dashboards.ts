/** A dashboard as Google reads it back, which is not as it was sent. */
import type { Json } from '../http';
import type { Build } from './routes';
import { check } from './service';

type Shape = string | RegExp | Shape[] | { [field: string]: Shape };

/** The part of google.monitoring.dashboard.v1 that the stand-in knows: a field has a scalar's type, a message or a list. */
const AXIS = { label: 'string', scale: /^(LINEAR|LOG10)$/ };
const DATA_SET = {
  timeSeriesQuery: { prometheusQuery: 'string', unitOverride: 'string', outputFullDuration: 'boolean' },
  plotType: /^(LINE|STACKED_AREA|STACKED_BAR|HEATMAP)$/,
  targetAxis: /^Y[12]$/,
  legendTemplate: 'string',
  minAlignmentPeriod: /^\d+s$/,
};
const WIDGET = {
  title: 'string',
  xyChart: { dataSets: [DATA_SET], yAxis: AXIS, xAxis: AXIS },
  logsPanel: { filter: 'string', resourceNames: ['string'] },
  incidentList: { policyNames: [/^alertPolicies\/[^/]+$/] },
  text: { content: 'string', format: /^(MARKDOWN|RAW)$/ },
};
const TILE = { xPos: 'number', yPos: 'number', width: 'number', height: 'number', widget: WIDGET };
const DASHBOARD = {
  name: 'string',
  etag: 'string',
  displayName: 'string',
  gridLayout: { columns: 'int64', widgets: [WIDGET] },
  mosaicLayout: { columns: 'number', tiles: [TILE] },
};

/** As protobuf's JSON has it: zeros, empty texts and empty lists are left out, and a 64-bit number is a text. */
function rewritten(value: unknown, type: Shape, at: string): unknown {
  if (Array.isArray(type)) {
    check(Array.isArray(value), `Invalid value at '${at}': not a list.`);
    return value.length > 0 ? value.map((each) => rewritten(each, type[0], at)) : undefined;
  }
  if (type === 'int64') return Number(value) ? String(value) : undefined;
  if (typeof type === 'string' || type instanceof RegExp) {
    check(
      type instanceof RegExp ? type.test(String(value)) : typeof value === type,
      `Invalid value at '${at}'.`,
    );
    return value || undefined;
  }
  const fields = Object.entries(value as Json).map(([name, each]) => {
    check(name in type, `Invalid JSON payload received. Unknown name "${name}" at '${at}'.`);
    return [name, rewritten(each, type[name], `${at}.${name}`)];
  });
  return Object.fromEntries(fields.filter(([, each]) => each !== undefined));
}

function checkTiles({ columns, tiles = [] }: Json): void {
  check(columns >= 1 && columns <= 48, 'A mosaic must have from 1 to 48 columns.');
  const taken = new Set<string>();
  for (const { xPos = 0, yPos = 0, width, height } of tiles) {
    check(width >= 1 && height >= 1 && xPos + width <= columns, 'A tile must lie within the columns.');
    for (let cell = 0; cell < width * height; cell++) {
      const key = `${xPos + (cell % width)},${yPos + Math.floor(cell / width)}`;
      check(!taken.has(key), `Tiles overlap at ${key}.`);
      taken.add(key);
    }
  }
}

export const buildDashboard: Build = (cloud, path, sent) => {
  const dashboard = rewritten(sent, DASHBOARD, 'dashboard') as Json;
  const { displayName, gridLayout, mosaicLayout } = dashboard;
  check(displayName && !gridLayout !== !mosaicLayout, 'A dashboard needs a display name and one layout.');
  if (mosaicLayout) checkTiles(mosaicLayout);
  const widgets = gridLayout?.widgets ?? mosaicLayout?.tiles?.map(({ widget }: Json) => widget) ?? [];
  check(widgets.length <= 100, 'A dashboard can have at most 100 widgets.');
  for (const { title: _, ...content } of widgets) {
    check(Object.keys(content).length === 1, 'A widget must have exactly one kind of content.');
    if (!content.xyChart) continue;
    const { dataSets = [] } = content.xyChart;
    check(dataSets.length >= 1 && dataSets.length <= 50, 'A chart must have from 1 to 50 data sets.');
    for (const dataSet of dataSets) {
      check(dataSet.timeSeriesQuery?.prometheusQuery, 'A data set needs a query.');
      dataSet.plotType ??= 'LINE';
      dataSet.targetAxis ??= 'Y1';
    }
  }
  return { ...dashboard, name: path, etag: `etag-${cloud.nextId()}` };
};
