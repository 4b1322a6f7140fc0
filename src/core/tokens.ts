import {
  DefaultTokenResolver,
  Lazy,
  StringConcat,
  TerraformResource,
  type TerraformStack,
  Token,
  Tokenization,
} from 'cdktf';
import { lastSegment } from './formats/resource-paths';

const NUMBER_TOKEN = /-\d\.\d+e\+\d{3}/g;
const STRING_TOKEN = /(\$\{TfToken\[[\w:.-]+\]\})/;

/** Whether a value is present and final at synth: no token of any kind, and no hand-written `${var.x}`. */
export function isKnown<T>(value: T): value is NonNullable<T> {
  if (typeof value === 'string') return !withStringTokens(value).includes('${');
  // Number tokens are all hugely negative, and decoding one is slow.
  if (typeof value === 'number' && value >= 0) return true;
  return value !== undefined && value !== null && !Token.isUnresolved(value);
}

/** The value if it is known. */
export function known<T>(value: T): NonNullable<T> | undefined {
  return isKnown(value) ? value : undefined;
}

/** Re-encodes number tokens, which cdktf misreads when a dash or digit stands beside them. */
export function withStringTokens(text: string): string {
  if (!text.includes('e+')) return text;
  return text.replace(NUMBER_TOKEN, (number) =>
    Token.isUnresolved(Number(number)) ? Token.asString(Number(number)) : number,
  );
}

/** Splits text into literal parts, at the even indexes, and tokens, at the odd ones. */
export function splitAtTokens(text: string): string[] {
  return withStringTokens(text).split(STRING_TOKEN);
}

/** A token for a Terraform expression. Unlike a hand-written `${…}`, it also works inside another expression. */
function lazyExpression(build: (operandOf: (text: string) => string) => string): string {
  return Lazy.stringValue({
    produce: (context) => {
      const { suppressBraces, warnEscapes } = context;
      Object.assign(context, { suppressBraces: false, warnEscapes: false });
      const built = build((text) => `"${context.resolve(text)}"`.replace(/^"\$\{([^{}]*)\}"$/, '$1'));
      Object.assign(context, { suppressBraces, warnEscapes });
      return suppressBraces ? built : `\${${built}}`;
    },
  });
}

/** A list token for Terraform source, in which each token is an operand. */
export function listExpression(source: string): string[] {
  const build = (operandOf: (text: string) => string): string =>
    splitAtTokens(source)
      .map((part, index) => (index % 2 === 0 ? part : operandOf(part)))
      .join('');
  return Token.asList(lazyExpression(build));
}

/**
 * A token for a Terraform expression over a string that may mix text, tokens and hand-written references.
 * `Fn` would escape the hand-written ones and leave the result of a `Lazy` unquoted.
 */
export function expressionOver(value: string, build: (operand: string) => string): string {
  return lazyExpression((operandOf) => build(operandOf(value)));
}

interface Reference {
  readonly identifier?: string;
  readonly originStack?: TerraformStack;
}

// cdktf has no public way to ask what a token refers to without resolving it in some stack.
function referenceIn(token: string): Reference {
  const [before, only, after, ...more] = splitAtTokens(token);
  return before === '' && after === '' && more.length === 0
    ? (Tokenization.reverse(only)[0] as Reference)
    : {};
}

/** The resource whose attribute the value is, if it is exactly that. */
export function referencedResource(value: string, type: string): TerraformResource | undefined {
  const { identifier, originStack } = referenceIn(value);
  const [referencedType, name] = identifier?.split('.') ?? [];
  if (referencedType !== type || !originStack) return undefined;
  const address = `${type}.${name}`;
  if (!addresses.get(originStack)?.has(address)) {
    const resources = originStack.node.findAll().filter(TerraformResource.isTerraformResource);
    const ofType = resources.filter((resource) => resource.terraformResourceType === type);
    addresses.set(originStack, new Map(ofType.map((resource) => [addressOf(resource), resource])));
  }
  return addresses.get(originStack)?.get(address);
}
const addresses = new WeakMap<TerraformStack, Map<string, TerraformResource>>();

/** The value with each token spelt out, since a token's own number depends on the order of calls. */
export function stableKey(value: string, stack: TerraformStack): string {
  const spelt = (token: string): string => {
    const { identifier, originStack } = referenceIn(token);
    if (identifier === undefined || originStack === stack)
      return String(
        Tokenization.resolve(token, { scope: stack, resolver: new DefaultTokenResolver(new StringConcat()) }),
      );
    return `${originStack?.node.path}/${identifier}`;
  };
  return splitAtTokens(value)
    .map((part, index) => (index % 2 === 0 ? part : spelt(part)))
    .join('');
}

/** The last segment of a path, which Terraform takes if only it will know the path. */
export function baseName(path: string): string {
  return isKnown(path) ? lastSegment(path) : expressionOver(path, (operand) => `basename(${operand})`);
}

export function addressOf(resource: TerraformResource): string {
  return `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
}
