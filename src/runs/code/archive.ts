/** A folder of code as a zip file. It is a bundle of its own, which only a stack with a run loads. */
import { createHash } from 'node:crypto';
import { Zip, ZipDeflate } from 'fflate';

export { CodeRefused } from './code-refused';
export { filesIn } from './files';

export interface CodeFile {
  /** With forward slashes. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly isExecutable?: boolean;
}

const UNIX = 3;

/** It names the archive, and is part of the run's id. So it depends on no compressor, and must never change. */
export function contentHash(files: readonly CodeFile[]): string {
  const hash = createHash('sha256');
  for (const { path, content, isExecutable = false } of files)
    hash.update(JSON.stringify([path, isExecutable, content.length])).update(content);
  return hash.digest('hex').slice(0, 32);
}

/** The same bytes for the same files, on any machine. */
export function zipOf(files: readonly CodeFile[]): Buffer {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const { path, content, isExecutable } of files) {
    const attrs = (isExecutable ? 0o100755 : 0o100644) * 0x10000;
    // A zip file has local times.
    const member = Object.assign(new ZipDeflate(path), { mtime: new Date(1980, 0, 2), os: UNIX, attrs });
    zip.add(member);
    member.push(content, true);
  }
  zip.end();
  return Buffer.concat(chunks);
}
