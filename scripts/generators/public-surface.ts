/** Reads what the two entry points export. */
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../support/root';

export interface Member {
  readonly signature: string;
  readonly doc: string;
  readonly whenLeftOut?: string;
}

export interface Export {
  readonly entry: string;
  readonly name: string;
  /** Such as `class TpuVm extends SingleTpuConstruct`. */
  readonly heading: string;
  readonly parents: string[];
  readonly doc: string;
  /** The code of its `@example`. */
  readonly example?: string;
  readonly members: Member[];
}

const ENTRIES = { 'cdktf-google-tpu': 'src/index.ts', 'cdktf-google-tpu/testing': 'src/testing/index.ts' };

let surface: Export[] | undefined;
export const publicSurface = (): Export[] => (surface ??= readSurface());

/** The classes that take props. */
export const constructClasses = (): Export[] =>
  publicSurface().filter(
    ({ name, heading }) =>
      heading.startsWith('class') && publicSurface().some((each) => each.name === `${name}Props`),
  );

function readSurface(): Export[] {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const program = ts.createProgram(
    Object.values(ENTRIES).map((file) => join(ROOT, file)),
    options,
  );
  const checker = program.getTypeChecker();
  return Object.entries(ENTRIES).flatMap(([entry, file]) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, file))!)!)
      .map((alias) => ({ entry, ...describe(checker.getAliasedSymbol(alias), checker) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1)),
  );
}

function describe(symbol: ts.Symbol, checker: ts.TypeChecker): Omit<Export, 'entry'> {
  const declaration = symbol.declarations![0] as ts.ClassDeclaration;
  const source = declaration
    .getText()
    .replace(/^export /, '')
    .replace(/\s+/g, ' ');
  const members = [...(declaration.members ?? [])].filter(isPublic).map((member) => {
    const named = member.name && checker.getSymbolAtLocation(member.name);
    const tag = ts.getJSDocTags(member).find(({ tagName }) => tagName.text === 'default');
    return {
      signature: signatureOf(member),
      doc: ts.displayPartsToString(named?.getDocumentationComment(checker)),
      whenLeftOut: ts.getTextOfJSDocComment(tag?.comment),
    };
  });
  return {
    name: symbol.name,
    heading: declaration.members ? source.split(' {')[0] : source,
    parents: declaration.heritageClauses?.flatMap(({ types }) => types.map((type) => type.getText())) ?? [],
    doc: ts.displayPartsToString(symbol.getDocumentationComment(checker)),
    example: ts.getTextOfJSDocComment(
      ts.getJSDocTags(declaration).find(({ tagName }) => tagName.text === 'example')?.comment,
    ),
    members,
  };
}

function isPublic(member: ts.Declaration): boolean {
  const isHidden = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !isHidden && !ts.getJSDocTags(member).some(({ tagName }) => tagName.text === 'internal');
}

function signatureOf(member: ts.Declaration): string {
  const body =
    (member as ts.MethodDeclaration).body ??
    (ts.isPropertyDeclaration(member) ? member.initializer : undefined);
  return member
    .getText()
    .slice(0, body && body.getStart() - member.getStart())
    .replace(/\b(public|override|abstract) /g, '')
    .replace(/^get (\w+)\(\)/, 'readonly $1')
    .replace(/\s+/g, ' ')
    .replace(/\( /, '(')
    .replace(/,? \)/, ')')
    .replace(/[ =;]+$/, '');
}
