/**
 * Terraform stores nothing of a create until it returns. So a hunt writes each request down before it sends it, and
 * takes the note away once Terraform has the result. A note whose writer has died is proof that no state got it.
 */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AttemptRecord } from '../contract/attempt-record';
import type { Collection } from '../contract/resource-types';
import { pathOf } from './resource-name';

export interface HuntNote {
  readonly huntId: string;
  /** The hash of the state's identity. */
  readonly state: string;
  readonly ownerKey: string;
  readonly collection: Collection;
  readonly project: string;
  readonly name: string;
  /** The hunt went on from a state entry, which alone may claim its requests. */
  readonly hasEntry: boolean;
  /** Empty between the delete and the create of a replacement. */
  readonly attempts: readonly AttemptRecord[];
}

export interface Journal {
  /** The notes whose writers have died. */
  leftBehind(): Promise<HuntNote[]>;
  write(note: HuntNote): void;
  /** Changes a note that was left behind, and leaves it so. */
  amend(note: HuntNote): void;
  /** The hunt is over, and Terraform is about to be given its result. */
  release(huntId: string): void;
  remove(huntId: string): void;
}

interface NoteFile extends HuntNote {
  readonly version: number;
  /** The socket that its writer listens on for as long as it lives. A pid would outlast a process in a container. */
  readonly writer?: string;
}

const VERSION = 1;
const SOCKET_FOLDER = process.platform === 'win32' ? '\\\\?\\pipe' : tmpdir();

export const pathsIn = ({ attempts, collection, project, name }: HuntNote): string[] =>
  attempts.map(({ zone }) => pathOf({ project, zone: zone!, name }, collection));

/** A journal that cannot be read or written stops nothing: without its proof a TPU is left alone. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const isListening = (path: string): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = connect(path, () => resolve(Boolean(socket.destroy())));
    socket.on('error', ({ code }: NodeJS.ErrnoException) =>
      resolve(code !== 'ENOENT' && code !== 'ECONNREFUSED'),
    );
  });

export class FileJournal implements Journal {
  private readonly folder: string;
  private readonly released = new Set<string>();
  private socket?: string;

  /** `storedWithinMs` is how long a released note is kept, for Terraform to store the result. Unset, it is until `close`. */
  constructor(
    dataDirectory: string,
    private readonly storedWithinMs?: number,
  ) {
    this.folder = join(dataDirectory, 'tpuapi-journal');
  }

  public async leftBehind(): Promise<HuntNote[]> {
    const notes = (ifPossible(() => readdirSync(this.folder)) ?? [])
      .filter((file) => file.endsWith('.json'))
      .flatMap(
        (file) => ifPossible((): NoteFile => JSON.parse(readFileSync(join(this.folder, file), 'utf8'))) ?? [],
      )
      .filter(({ version }) => version === VERSION);
    const living = new Set<string | undefined>();
    for (const writer of new Set(notes.flatMap((note) => note.writer ?? [])))
      if (await isListening(writer)) living.add(writer);
    return notes.filter(({ writer }) => !living.has(writer));
  }

  public write(note: HuntNote): void {
    if (!this.socket) {
      this.socket = join(SOCKET_FOLDER, `tpuapi-${randomBytes(8).toString('hex')}`);
      createServer((caller) => caller.destroy())
        .on('error', () => undefined)
        .listen(this.socket)
        .unref();
    }
    this.store({ ...note, version: VERSION, writer: this.socket });
  }

  public amend(note: HuntNote): void {
    this.store({ ...note, version: VERSION });
  }

  public release(huntId: string): void {
    this.released.add(huntId);
    if (this.storedWithinMs) setTimeout(() => this.remove(huntId), this.storedWithinMs).unref();
  }

  public remove(huntId: string): void {
    this.released.delete(huntId);
    ifPossible(() => rmSync(this.fileOf(huntId)));
  }

  /** For a process that Terraform ends in good order, and so with all results in hand. */
  public close(): void {
    this.released.forEach((huntId) => this.remove(huntId));
    ifPossible(() => this.socket && rmSync(this.socket));
  }

  private store(note: NoteFile): void {
    const file = this.fileOf(note.huntId);
    ifPossible(() => {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(`${file}.new`, JSON.stringify(note));
      renameSync(`${file}.new`, file);
    });
  }

  private fileOf(huntId: string): string {
    return join(this.folder, `${huntId}.json`);
  }
}

/** Takes attempts out of a note that was left behind, and returns what remains of it. */
export function strikeOut(
  journal: Journal,
  note: HuntNote,
  isAccountedFor: (attempt: AttemptRecord) => boolean,
): HuntNote | undefined {
  const rest = { ...note, attempts: note.attempts.filter((attempt) => !isAccountedFor(attempt)) };
  if (rest.attempts.length === 0) return void journal.remove(note.huntId);
  if (rest.attempts.length < note.attempts.length) journal.amend(rest);
  return rest;
}
