/** Keeps V8's compiled code between the starts of the provider, since Terraform makes several for each command. */
import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';

const SEAL_BYTES = 32;

interface Bundle {
  readonly source: Buffer;
  readonly script: Script;
  readonly isCached: boolean;
  readonly module: { exports: unknown };
}

/** V8 checks little more than the source's length, and would run the code of another release or of a damaged file. */
const sealOf = (source: Buffer, code: Buffer): Buffer =>
  createHash('sha256').update(`${process.version} ${process.arch}`).update(source).update(code).digest();

export class CodeCache {
  private readonly bundles = new Map<string, Bundle>();

  constructor(private readonly folder: string) {}

  /** Loads a CommonJS bundle, and likewise those that it requires by a relative path. */
  public require(path: string): unknown {
    return (this.bundles.get(path) ?? this.load(path)).module.exports;
  }

  /** A process that needed a further bundle has also compiled more of the others, so all are written together. */
  public save(): void {
    if ([...this.bundles.values()].every(({ isCached }) => isCached)) return;
    try {
      for (const [path, { source, script }] of this.bundles) {
        const code = script.createCachedData();
        const draft = `${this.fileOf(path)}.${process.pid}`;
        writeFileSync(draft, Buffer.concat([sealOf(source, code), code]));
        renameSync(draft, this.fileOf(path));
      }
    } catch {
      // The folder is missing or read-only, so the next start compiles again.
    }
  }

  private load(path: string): Bundle {
    const source = readFileSync(path);
    const script = new Script(`(function (module, exports, require, __dirname) {${source}\n})`, {
      filename: path,
      cachedData: this.codeOf(path, source),
    });
    const bundle = { source, script, isCached: script.cachedDataRejected === false, module: { exports: {} } };
    this.bundles.set(path, bundle);
    const requireBuiltIn = createRequire(path);
    const requireBeside = (id: string): unknown =>
      id.startsWith('./') ? this.require(join(dirname(path), id)) : requireBuiltIn(id);
    script.runInThisContext()(bundle.module, bundle.module.exports, requireBeside, dirname(path));
    return bundle;
  }

  private codeOf(path: string, source: Buffer): Buffer | undefined {
    try {
      const stored = readFileSync(this.fileOf(path));
      const code = stored.subarray(SEAL_BYTES);
      return sealOf(source, code).equals(stored.subarray(0, SEAL_BYTES)) ? code : undefined;
    } catch {
      return undefined;
    }
  }

  private fileOf(path: string): string {
    return join(this.folder, `tpuapi-${basename(path, '.cjs')}.cache`);
  }
}
