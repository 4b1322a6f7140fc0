/** Tells from the files' access times whether a job has read what it saved before. */
import { linkSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const LONG_AGO = new Date(86_400_000);
const IS_UNFINISHED = /(^|[./_-])(tmp|temp|partial)([./_\d-]|$)/i;
// Orbax reads these of every checkpoint, whether or not one is restored.
const IS_BOOKKEEPING = /^([._].*|metrics|metadata|commit_success\.txt)$/;

export class Checkpoints {
  public readonly folder: string;
  private readonly links: string;
  private readonly marked = new Map<string, string>();

  constructor(scratch: string) {
    [this.folder, this.links] = [join(scratch, 'checkpoints'), join(scratch, 'saved')];
    for (const each of [this.folder, this.links]) mkdirSync(each);
    const probe = join(this.links, 'probe');
    writeFileSync(probe, '-');
    forgetReads(probe);
    readFileSync(probe);
    if (!wasRead(probe))
      throw new Error(
        `${scratch} does not record when a file is read, which is the proof of resuming. Set TMPDIR to a folder that is not mounted noatime.`,
      );
  }

  /** The files that hold saved work. */
  public get saved(): string[] {
    try {
      return readdirSync(this.folder, { recursive: true, encoding: 'utf8' }).filter((path) => {
        const stats = statSync(join(this.folder, path), { throwIfNoEntry: false });
        return (
          stats?.isFile() &&
          stats.size > 0 &&
          !IS_UNFINISHED.test(path) &&
          !IS_BOOKKEEPING.test(basename(path))
        );
      });
    } catch (error) {
      // The job has renamed a folder meanwhile.
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
      throw error;
    }
  }

  /** From now on a read of what is saved shows. A second link keeps the evidence of a file that the job deletes. */
  public mark(): number {
    for (const [index, path] of this.saved.entries()) {
      const link = join(this.links, String(index));
      linkSync(join(this.folder, path), link);
      forgetReads(link);
      this.marked.set(path, link);
    }
    return this.marked.size;
  }

  public get read(): string[] {
    return [...this.marked].filter(([, link]) => wasRead(link)).map(([path]) => path);
  }
}

const forgetReads = (path: string): void => utimesSync(path, LONG_AGO, statSync(path).mtime);
const wasRead = (path: string): boolean => statSync(path).atime > LONG_AGO;
