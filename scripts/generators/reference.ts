/** The reference in each language, by jsii-docgen, and that of the testing entry point, which jsii does not see. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Documentation, Language } from 'jsii-docgen';
import { MANIFEST } from '../support/root';
import { testingReference } from './api';

/** `library` holds the compiled assembly. */
export async function writeReference(library: string, outdir: string): Promise<void> {
  const documentation = await Documentation.forAssembly(MANIFEST.name, library);
  for (const language of [Language.TYPESCRIPT, Language.PYTHON, Language.JAVA]) {
    const page = await documentation.toMarkdown({ language, readme: false });
    writeFileSync(join(outdir, `${language.name}.md`), page.render());
  }
  writeFileSync(join(outdir, 'typescript-testing.md'), testingReference());
}
