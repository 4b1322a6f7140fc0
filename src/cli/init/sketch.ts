/** A stack's body, in no language. Each language prints it in its own way. */

export type Fields = Readonly<Record<string, Value | undefined>>;

export interface Struct {
  readonly kind: 'struct';
  readonly type: string;
  readonly fields: Fields;
}

export interface Reference {
  readonly kind: 'reference';
  readonly variable: string;
  readonly attribute?: string;
}

/** A constructor's call, in the stack. A backend has no id. */
export interface Creation {
  readonly kind: 'creation';
  readonly type: string;
  readonly id?: string;
  readonly fields: Fields;
}

/** A call of a variable's method, or of a class's, which then takes the stack first. */
export interface Call {
  readonly kind: 'call';
  readonly target: string;
  readonly method: string;
  readonly args: readonly Value[];
  readonly options?: Struct;
}

export type Value = string | number | boolean | Value[] | Struct | Reference | Creation | Call;

export interface Statement {
  readonly comment?: string;
  readonly variable?: string;
  readonly value: Creation | Call;
}

/** Paragraphs of statements. */
export type Sketch = Statement[][];

export const struct = (type: string, fields: Fields = {}): Struct => ({ kind: 'struct', type, fields });

export const reference = (variable: string, attribute?: string): Reference => ({
  kind: 'reference',
  variable,
  attribute,
});

export const create = (type: string, id: string | undefined, fields: Fields = {}): Creation => ({
  kind: 'creation',
  type,
  id,
  fields,
});

export const call = (target: string, method: string, args: Value[], options?: Struct): Call => ({
  kind: 'call',
  target,
  method,
  args,
  options,
});

export const isStatic = ({ target }: Call): boolean => /^[A-Z]/.test(target);

export const entriesOf = (fields: Fields = {}): [string, Value][] =>
  Object.entries(fields).filter((entry): entry is [string, Value] => entry[1] !== undefined);

const OF_CDKTF = ['App', 'GcsBackend', 'TerraformStack'];

/** The sorted names that a program must import from cdktf and from the library, given its text. */
export function importsOf(body: string): { cdktf: string[]; library: string[] } {
  const code = body.replace(/(#|\/\/) .*|'[^']*'|"[^"]*"/g, '');
  const names = [
    ...new Set(['App', 'TerraformStack', ...(code.match(/(?<![.\w])[A-Z]\w+(?=[.(])/g) ?? [])]),
  ].sort();
  return {
    cdktf: names.filter((name) => OF_CDKTF.includes(name)),
    library: names.filter((name) => !OF_CDKTF.includes(name) && name !== 'List'),
  };
}

export const indented = (text: string, spaces: number): string =>
  text.replace(/^(?=.)/gm, ' '.repeat(spaces));

const LONGEST_INLINE = 64;

export const fitsOneLine = (text: string): boolean => text.length <= LONGEST_INLINE && !text.includes('\n');

/** The items in brackets: on one line if they are short, and otherwise on a line each. */
export function bracketed(open: string, items: string[], close: string, indent: number): string {
  const inline = items.join(', ');
  if (fitsOneLine(inline)) return open + inline + close;
  return `${open.trim()}\n${indented(items.join(',\n'), indent)},\n${close.trim()}`;
}

/** `print` gives one statement, and `commentMark` starts a comment. */
export const bodyOf = (
  sketch: Sketch,
  commentMark: string,
  print: (statement: Statement) => string,
): string =>
  sketch
    .map((paragraph) =>
      paragraph
        .map((each) => (each.comment ? `${commentMark} ${each.comment}\n` : '') + print(each))
        .join('\n'),
    )
    .join('\n\n');
