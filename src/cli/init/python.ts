import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { snakeCase } from '../../formats/snake-case';
import {
  FIRST_SNAPSHOT,
  installCdktf,
  type Language,
  type ProjectSettings,
  QUIET_JSII,
  type Step,
} from './language';
import { pipRequirement } from './package-source';
import {
  bodyOf,
  bracketed,
  entriesOf,
  type Fields,
  importsOf,
  indented,
  isStatic,
  type Value,
} from './sketch';

const requirements = ({ source, manifest, needsHelm }: ProjectSettings): string =>
  `${pipRequirement(source, manifest)}\n${needsHelm ? 'cdktf-cdktf-provider-helm~=12.1\n' : ''}pytest\nsyrupy\n`;

function called(
  callee: string,
  isInStack: boolean,
  values: readonly (Value | undefined)[],
  fields?: Fields,
): string {
  const given = [
    ...(isInStack ? ['self'] : []),
    ...values.flatMap((each) => (each === undefined ? [] : expression(each))),
    ...entriesOf(fields).map(([key, value]) => `${snakeCase(key)}=${expression(value)}`),
  ];
  return bracketed(`${callee}(`, given, ')', 4);
}

function expression(value: Value): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return bracketed('[', value.map(expression), ']', 4);
  switch (value.kind) {
    case 'struct':
      return called(value.type, false, [], value.fields);
    case 'reference':
      return value.attribute ? `${value.variable}.${snakeCase(value.attribute)}` : value.variable;
    case 'creation':
      return called(value.type, true, [value.id], value.fields);
    case 'call':
      return called(
        `${value.target}.${snakeCase(value.method)}`,
        isStatic(value),
        value.args,
        value.options?.fields,
      );
  }
}

function main({ name, sketch }: ProjectSettings): string {
  const body = bodyOf(
    sketch,
    '#',
    ({ variable, value }) => `${variable ? `${variable} = ` : ''}${expression(value)}`,
  );
  const { cdktf, library } = importsOf(body);
  return `from cdktf import ${cdktf.join(', ')}
from cdktf_google_tpu import (
${indented(library.join(',\n'), 4)},
)
from constructs import Construct


class TpuStack(TerraformStack):
    def __init__(self, scope: Construct, id: str) -> None:
        super().__init__(scope, id)
${indented(body, 8)}


if __name__ == "__main__":
    app = App()
    TpuStack(app, "${name}")
    app.synth()
`;
}

const test = ({ name }: ProjectSettings): string => `import cdktf
from cdktf_google_tpu import TpuTesting

from main import TpuStack


def test_the_stack_synthesizes_as_it_did_with_no_warning(snapshot):
    result = TpuTesting.synth(TpuStack(cdktf.Testing.app(), "${name}"))
    assert result.warnings == []
    assert result.json == snapshot
`;

export const python: Language = {
  app: `${QUIET_JSII} .venv/bin/python main.py`,
  files: (settings) => ({
    'main.py': main(settings),
    'test_main.py': test(settings),
    'requirements.txt': requirements(settings),
  }),
  ignored: ['.venv/', '__pycache__/'],
  setUp: ({ folder }) => [
    ...(existsSync(join(folder, '.venv')) ? [] : [['python3 -m venv .venv', 'makes an environment'] as Step]),
    ['.venv/bin/pip install -r requirements.txt', 'installs what the project needs'],
    ['.venv/bin/pytest --snapshot-update', FIRST_SNAPSHOT],
    installCdktf('--prefix .venv '),
  ],
  cdktf: '.venv/bin/cdktf',
  command: '.venv/bin/cdktf-google-tpu',
};
