/** Node prints an uncaught error with its source line, its stack and its fields, and the cdktf CLI prints all that twice. */
import { writeSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const FRAME = /^ +at (?:.*\()?((?:file:\/\/)?(?:\/|\w:\\).*):(\d+):\d+\)?$/gm;
const STANDARD_ERROR = 2;

/** The innermost line of the app itself, as `main.ts:12`. */
function placeIn({ stack = '' }: Error): string | undefined {
  for (const [, source, line] of stack.matchAll(FRAME)) {
    const path = source.startsWith('file:') ? fileURLToPath(source) : source;
    if (!path.includes('node_modules') && !path.startsWith(__dirname))
      return `${relative('.', path)}:${line}`;
  }
  return undefined;
}

function printBriefly(error: Error): void {
  const isFatal =
    process.listenerCount('uncaughtException') === 0 && !process.hasUncaughtExceptionCaptureCallback();
  if (!isFatal || error?.name !== 'TpuValidationError') return;
  const [, ...lines] = error.message.split('\n');
  const place = placeIn(error);
  writeSync(STANDARD_ERROR, lines.map((line) => (place ? `${place}: ` : '') + line.trim()).join('\n'));
  process.exit(1);
}

/** If the library's error ends an app that a command is synthesizing, only its problems are printed. */
export function beBriefIfUncaught(): void {
  if (process.env.CDKTF_OUTDIR && !process.listeners('uncaughtExceptionMonitor').includes(printBriefly))
    process.on('uncaughtExceptionMonitor', printBriefly);
}
