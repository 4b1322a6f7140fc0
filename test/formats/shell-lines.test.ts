import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { onShortLines } from '../../src/formats/shell-lines';
import { shellQuote } from '../../src/terraform/shell';

/** As it is pasted from the cdktf CLI's summary, which indents every line. */
const pasted = (command) => onShortLines(command).replaceAll('\n', '\n  ');
const run = (script) => execFileSync('bash', ['-c', script], { encoding: 'utf8' });

test('the shell gets the same words from the short lines', () => {
  const text = fc.string({ unit: fc.constantFrom(...`abc  '"\\$#()-{}`), maxLength: 40 });
  const commands = fc
    .sample(fc.array(text, { maxLength: 12, size: 'max' }), 200)
    .map((words) => `printf '<%s>' ${words.map(shellQuote).join(' ')}`);
  expect(commands.filter((each) => pasted(each) !== each).length).toBeGreaterThan(50);
  expect(run(commands.map(pasted).join('\n'))).toBe(run(commands.join('\n')));
});

const LONG = 'one two three four five six seven eight nine ten eleven twelve thirteen fourteen';

test.each([
  `echo "${LONG}"`,
  `echo ${LONG.replaceAll(' ', '\\ ')}`,
  `echo a # ${LONG}`,
  `cat <<E\n${LONG}\nE`,
])('no line ends inside %j', (command) => {
  expect(onShortLines(command)).toContain(command.slice(-LONG.length));
  expect(run(pasted(command).replace('\n  E', '\nE')).trim()).toBe(run(command).trim());
});

test('a line may end inside a command substitution', () => {
  const command = `echo "$(echo ${LONG} 'a  b')" end`;
  expect(onShortLines(command).split('\n')).toHaveLength(2);
  expect(run(pasted(command))).toBe(run(command));
});

test("the breaks do not depend on a token's serial number", () => {
  const linesWith = (serial, padding) =>
    onShortLines(`${'x'.repeat(padding)} \${TfToken[TOKEN.${serial}]}`).split('\n').length;
  for (let padding = 20; padding < 50; padding++)
    expect(linesWith(1, padding)).toBe(linesWith(12345, padding));
});
