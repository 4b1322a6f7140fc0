/** What jsii's runtime loads in place of index.ts, in the Python and Java packages. */
import { readFileSync } from 'node:fs';
import type { Assembly } from '@jsii/spec';
import { LAST_ERROR } from '../contract/errors';
import * as library from '../index';
import { LANGUAGE } from '../validation/problem';
import { pythonWording } from './python-wording';

export * from '../index';

const assembly: Assembly = JSON.parse(readFileSync(`${__dirname}/../.jsii`, 'utf8'));

// jsii tells an object's class by this mark, which its compiler would add and a bundler does not.
for (const [name, exported] of Object.entries(library)) {
  const fqn = `${assembly.name}.${name}`;
  if (assembly.types?.[fqn]?.kind === 'class')
    Object.assign(exported, { [Symbol.for('jsii.rtti')]: { fqn, version: assembly.version } });
}

LANGUAGE.isBehindJsii = true;
LANGUAGE.command = 'cdktf-google-tpu';
if (process.env.JSII_AGENT?.startsWith('Python')) {
  LANGUAGE.worded = pythonWording(assembly);
  // Of an error only its text crosses to Python, so _errors.py then asks for this.
  LANGUAGE.onError = ({ message, problems }) =>
    Object.assign(library.TpuChecks, { [LAST_ERROR]: JSON.stringify({ message, problems }) });
  LANGUAGE.howToInstallHelm = 'Run `pip install "cdktf-cdktf-provider-helm~=12.1"`';
} else if (process.env.JSII_AGENT?.startsWith('Java')) {
  LANGUAGE.howToInstallHelm = 'Add the dependency `com.hashicorp:cdktf-provider-helm:12.1.2`';
}
