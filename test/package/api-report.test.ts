import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesGone } from '../../scripts/support/api-report';
import { ROOT } from '../../scripts/support/root';

const REPORT = readFileSync(join(ROOT, 'api-report.txt'), 'utf8');

test.each([
  ['  INVALID_CIDR\n', 'codes: errors: INVALID_CIDR'],
  ['  NO_EGRESS\n', 'codes: warnings: NO_EGRESS'],
  ['  --dry-run\n', 'command: prune: --dry-run'],
  ['  clearFaults(): void\n', 'cdktf-google-tpu/testing: class EmulatorControls: clearFaults(): void'],
])('a report without %j breaks the release that had it, unless that is accepted', (line, gone) => {
  const without = REPORT.replace(line, '');
  expect(linesGone(REPORT, without)).toEqual([gone]);
  expect([linesGone(without, REPORT), linesGone(REPORT, without, `# Why.\n${gone}\n`)]).toEqual([[], []]);
});
