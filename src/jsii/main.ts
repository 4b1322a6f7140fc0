/** What jsii's runtime loads in place of index.ts, in the Python and Java packages. */
import { readFileSync } from 'node:fs';
import type { Assembly } from '@jsii/spec';
import { PROBLEMS_MARK } from '../contract/errors';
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
if (process.env.JSII_AGENT?.startsWith('Python')) {
  LANGUAGE.worded = pythonWording(assembly);
  // Only an error's message and stack cross to Python, where _errors.py reads this.
  LANGUAGE.trailer = (problems) => `\n${PROBLEMS_MARK}${JSON.stringify(problems)}`;
  LANGUAGE.howToInstallHelm = 'Run `pip install "cdktf-cdktf-provider-helm~=12.1"`';
} else if (process.env.JSII_AGENT?.startsWith('Java')) {
  LANGUAGE.howToInstallHelm = 'Add the dependency `com.hashicorp:cdktf-provider-helm:12.1.2`';
}
