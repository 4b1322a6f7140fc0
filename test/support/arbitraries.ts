import fc from 'fast-check';

const PIECES = [
  '$',
  '$$',
  '%',
  '%%',
  '{',
  '}',
  '${',
  '%{',
  '$${',
  '${HOME}',
  '%{ if x }',
  '~',
  '"',
  "'",
  '\\',
  '\\n',
  '\n',
  '\r\n',
  ' ',
  '-',
  '7',
  'a',
  'é',
  '訓',
  '🚀',
];

/** Text made of what Terraform, JSON, cdktf and the shell each treat specially. */
export const awkwardText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 8 })
  .map((pieces) => pieces.join(''));
