/** What went into the bundles. No package manager sees these packages, so audit tools get a list of their own. */
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST, ROOT } from './root';

export const LICENSES = 'THIRD-PARTY-LICENSES.txt';
/** A CycloneDX bill of materials. Scanners know one by this ending. */
export const SBOM = 'sbom.cdx.json';

const RULE = `\n${'-'.repeat(80)}\n`;

interface Package {
  readonly name: string;
  readonly version: string;
  readonly license: string;
}

function componentOf({ name, version, license }: Package): object {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return { type: 'library', 'bom-ref': purl, name, version, purl, licenses: [{ expression: license }] };
}

function noticeOf({ name, version, license }: Package, folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copyright)/i.test(file));
  // Some packages keep their licence at the end of the README.
  const text =
    files.length > 0 ? files.map(read).join('\n') : /^#*\s*licen[cs]e\b[^]*/im.exec(read('README.md'))?.[0];
  if (!text) throw new Error(`${name} is bundled, but has no licence text.`);
  return `${name} ${version} (${license})\n\n${text.trim()}\n`;
}

export function writeBundledPackages(folders: string[]): void {
  const byRelease = new Map<string, [Package, string]>();
  for (const folder of folders) {
    const manifest: Package = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    byRelease.set(`${manifest.name} ${manifest.version}`, [manifest, folder]);
  }
  const packages = [...byRelease.keys()].sort().map((key) => byRelease.get(key)!);
  const notices = packages.map((each) => noticeOf(...each));
  writeFileSync(join(ROOT, 'dist', LICENSES), notices.join(RULE));
  const bill = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: componentOf(MANIFEST) },
    components: packages.map(([manifest]) => componentOf(manifest)),
  };
  writeFileSync(join(ROOT, 'dist', SBOM), `${JSON.stringify(bill, undefined, 2)}\n`);
}

/** Adds one to the copies of the two lists in `dist`. */
export function addBundledPackage(folder: string, dist: string): void {
  const manifest: Package = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  appendFileSync(join(dist, LICENSES), RULE + noticeOf(manifest, folder));
  const bill = JSON.parse(readFileSync(join(dist, SBOM), 'utf8'));
  bill.components.push(componentOf(manifest));
  writeFileSync(join(dist, SBOM), `${JSON.stringify(bill, undefined, 2)}\n`);
}
