/** Writing to a person. Names and messages come from outside, so none may reach a terminal as a control sequence. */
import { createInterface } from 'node:readline';
import picocolors from 'picocolors';

export type Colors = ReturnType<typeof picocolors.createColors>;

const INVISIBLE = /[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** Spells out control characters as JSON and JavaScript read them. */
export const printable = (text: string): string =>
  text.replace(INVISIBLE, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, ' ').trim());

export const jsonText = (value: unknown, indent?: number): string =>
  JSON.stringify(value, undefined, indent).split('\n').map(printable).join('\n');

export const stdoutColors = (): Colors =>
  picocolors.createColors(
    process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  );

/** Progress and warnings, which stay out of the result. */
export const tell = (text: string): void => console.error(oneLine(text));

/** In UTC, to the second. */
export const timeText = (milliseconds: number): string =>
  new Date(milliseconds).toISOString().replace(/\.\d+/, '');

/** The text as one word of a shell. */
export const singleQuoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/** The end of the input is a no. */
export async function isConfirmed(question: string, output: NodeJS.WriteStream): Promise<boolean> {
  output.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value: answer = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  // A terminal has echoed the end of the line.
  if (!process.stdin.isTTY) output.write('\n');
  return /^y(es)?$/i.test(answer.trim());
}
