/** The cdktf CLI wraps at 80 columns where it knows no width, and this leaves room for a name and for longer values. */
const WIDTH = 56;

// Quotes, references and comments stay whole. Inside a quoted command substitution, a space only parts words.
const WORD = /#.*|(?:'[^']*'|\$\{[^}]{0,200}\}|"\$\((?=[^"]*\)")|\)"|"(?:[^"\\]|\\.)*"|\\.|[^ ])+/g;

// A token's text has a serial number, on which the breaks must not depend.
const UNKNOWN = /\$\{[^}]{0,200}\}|-\d\.\d+e\+289/g;
const USUAL_VALUE = 'x'.repeat(20);

const widthOf = (text: string): number => text.replace(UNKNOWN, USUAL_VALUE).length;

/** The same command on short lines that end in a backslash. One of several lines is left as it is. */
export function onShortLines(command: string): string {
  if (command.includes('\n')) return command;
  const lines: string[] = [];
  for (const word of command.match(WORD) ?? []) {
    const last = lines.at(-1);
    if (last === undefined || widthOf(last) + widthOf(word) >= WIDTH) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines.join(' \\\n');
}
