import { FIRST_SNAPSHOT, installCdktf, type Language, type ProjectSettings, QUIET_JSII } from './language';
import { builtPackage } from './package-source';
import { pom } from './pom';
import {
  bodyOf,
  entriesOf,
  type Fields,
  fitsOneLine,
  importsOf,
  indented,
  isStatic,
  type Value,
} from './sketch';

function built(builder: string, fields: Fields): string {
  const calls = [...entriesOf(fields).map(([key, value]) => `.${key}(${expression(value)})`), '.build()'];
  return builder + (fitsOneLine(calls.join('')) ? calls.join('') : `\n${indented(calls.join('\n'), 4)}`);
}

function called(callee: string, given: string[]): string {
  const inline = given.join(', ');
  return `${callee}(${fitsOneLine(inline) ? inline : `\n${indented(given.join(',\n'), 4)}`})`;
}

function expression(value: Value): string {
  if (typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return called('List.of', value.map(expression));
  switch (value.kind) {
    case 'struct':
      return built(`${value.type}.builder()`, value.fields);
    case 'reference':
      return (
        value.variable +
        (value.attribute?.replace(/(.)(.*)/, (_, first, rest) => `.get${first.toUpperCase()}${rest}()`) ?? '')
      );
    case 'creation':
      return built(`${value.type}.Builder.create(this${value.id ? `, "${value.id}"` : ''})`, value.fields);
    case 'call': {
      const given = [...value.args, ...(value.options ? [value.options] : [])].map(expression);
      return called(`${value.target}.${value.method}`, isStatic(value) ? ['this', ...given] : given);
    }
  }
}

function main({ name, sketch }: ProjectSettings): string {
  const body = bodyOf(
    sketch,
    '//',
    ({ variable, value }) => `${variable ? `var ${variable} = ` : ''}${expression(value)};`,
  );
  const { cdktf, library } = importsOf(body);
  const imports = [
    ...library.map((type) => `cdktf.google.tpu.${type}`),
    ...cdktf.map((type) => `com.hashicorp.cdktf.${type}`),
    ...(body.includes('List.of') ? ['java.util.List'] : []),
    'software.constructs.Construct',
  ];
  return `${imports.map((type) => `import ${type};`).join('\n')}

public class Main extends TerraformStack {
  public Main(Construct scope, String id) {
    super(scope, id);
${indented(body, 4)}
  }

  public static void main(String[] args) {
    App app = new App();
    new Main(app, "${name}");
    app.synth();
  }
}
`;
}

const test = ({
  name,
}: ProjectSettings): string => `import static org.junit.jupiter.api.Assertions.assertEquals;

import cdktf.google.tpu.SynthResult;
import cdktf.google.tpu.TpuProblem;
import cdktf.google.tpu.TpuTesting;
import com.hashicorp.cdktf.Testing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MainTest {
  /** To accept a change, delete the snapshot. */
  @Test
  void theStackSynthesizesAsItDidWithNoWarning() throws Exception {
    SynthResult result = TpuTesting.synth(new Main(Testing.app(), "${name}"));
    assertEquals(List.of(), result.getWarnings().stream().map(TpuProblem::getMessage).toList());

    Path snapshot = Path.of("src/test/snapshot.json");
    if (Files.notExists(snapshot)) Files.writeString(snapshot, result.getJson());
    assertEquals(Files.readString(snapshot), result.getJson());
  }
}
`;

export const java: Language = {
  app: `${QUIET_JSII} mvn --quiet compile exec:java`,
  files: (settings) => ({
    'src/main/java/Main.java': main(settings),
    'src/test/java/MainTest.java': test(settings),
    'pom.xml': pom(
      settings.name,
      builtPackage(settings.source, 'java'),
      settings.manifest.version,
      settings.needsHelm,
    ),
  }),
  ignored: ['target/'],
  setUp: () => [['mvn test', FIRST_SNAPSHOT], installCdktf()],
  cdktf: 'cdktf',
  // The jar has no command, so this is the one of the npm package or the wheel that ran `init`.
  command: 'cdktf-google-tpu',
};
