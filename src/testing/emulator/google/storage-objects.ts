/** Cloud Storage's objects, in memory. Only the live generation of each is kept. */
import { createHash } from 'node:crypto';
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { Refusal, withoutNulls } from './service';

export interface StoredObject {
  /** As the JSON API shows it. */
  readonly resource: Json;
  readonly content: Buffer;
}

const PAGE_SIZE = 1000;

const CASTAGNOLI = Array.from({ length: 256 }, (_, entry) => {
  for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? 0x82f63b78 : 0);
  return entry;
});

function crc32c(content: Buffer): string {
  const sum = Buffer.alloc(4);
  sum.writeInt32BE(~content.reduce((crc, byte) => (crc >>> 8) ^ CASTAGNOLI[(crc ^ byte) & 0xff], -1));
  return sum.toString('base64');
}

/** A generation of 0 stands for an object that does not exist. */
function checkPreconditions(present: StoredObject | undefined, query: URLSearchParams): void {
  const { generation = '0', metageneration } = present?.resource ?? {};
  if (
    (query.get('ifGenerationMatch') ?? generation) !== generation ||
    (query.get('ifMetagenerationMatch') ?? metageneration) !== metageneration
  )
    throw new Refusal(
      412,
      'conditionNotMet',
      'At least one of the pre-conditions you specified did not hold.',
    );
}

export class StorageObjects {
  private readonly buckets = new Map<string, Map<string, StoredObject>>();
  private lastGeneration = 0;

  constructor(private readonly cloud: Cloud) {}

  public holdsAny(bucket: string): boolean {
    return Boolean(this.buckets.get(bucket)?.size);
  }

  public get(bucket: string, name: string, query: URLSearchParams): StoredObject {
    const found = this.in(bucket).get(name);
    if (!found || (query.get('generation') ?? found.resource.generation) !== found.resource.generation)
      throw new Refusal(404, 'notFound', `No such object: ${bucket}/${name}`);
    checkPreconditions(found, query);
    return found;
  }

  public insert(bucket: string, sent: Json, content: Buffer, query: URLSearchParams): Json {
    const name = query.get('name') ?? sent.name;
    if (!name) throw new Refusal(400, 'required', 'An object needs a name.');
    checkPreconditions(this.in(bucket).get(name), query);
    const now = new Date();
    const generation = String(
      (this.lastGeneration = Math.max(this.lastGeneration + 1, now.getTime() * 1000)),
    );
    const path = `storage/v1/b/${bucket}/o/${encodeURIComponent(name)}`;
    const resource = {
      contentType: 'application/octet-stream',
      storageClass: this.cloud.get(`b/${bucket}`).storageClass,
      ...withoutNulls(sent),
      kind: 'storage#object',
      id: `${bucket}/${name}/${generation}`,
      selfLink: `https://www.googleapis.com/${path}`,
      mediaLink: `https://storage.googleapis.com/download/${path}?generation=${generation}&alt=media`,
      bucket,
      name,
      generation,
      metageneration: '1',
      size: String(content.length),
      md5Hash: createHash('md5').update(content).digest('base64'),
      crc32c: crc32c(content),
      timeCreated: now.toISOString(),
      updated: now.toISOString(),
    };
    this.in(bucket).set(name, { resource, content });
    return resource;
  }

  public update(bucket: string, name: string, sent: Json, query: URLSearchParams): Json {
    const { resource } = this.get(bucket, name, query);
    const metageneration = String(Number(resource.metageneration) + 1);
    return Object.assign(resource, sent, { metageneration, updated: new Date().toISOString() });
  }

  public delete(bucket: string, name: string, query: URLSearchParams): void {
    this.get(bucket, name, query);
    this.in(bucket).delete(name);
  }

  public list(bucket: string, query: URLSearchParams): Json {
    const [prefix, delimiter, start] = ['prefix', 'delimiter', 'startOffset'].map(
      (key) => query.get(key) ?? '',
    );
    const objects = this.in(bucket);
    const folderOf = (name: string): string | undefined => {
      const end = delimiter ? name.indexOf(delimiter, prefix.length) : -1;
      return end < 0 ? undefined : name.slice(0, end + delimiter.length);
    };
    const after = Buffer.from(query.get('pageToken') ?? '', 'base64url').toString();
    const names = [...objects.keys()].filter((name) => name.startsWith(prefix) && name >= start);
    const entries = [...new Set(names.map((name) => folderOf(name) ?? name))].filter((each) => each > after);
    const page = entries.sort().slice(0, Math.min(Number(query.get('maxResults')) || Infinity, PAGE_SIZE));
    const items = page.filter((each) => !folderOf(each)).map((name) => objects.get(name)!.resource);
    const prefixes = page.filter(folderOf);
    return {
      kind: 'storage#objects',
      ...(items.length > 0 && { items }),
      ...(prefixes.length > 0 && { prefixes }),
      ...(entries.length > page.length && { nextPageToken: Buffer.from(page.at(-1)!).toString('base64url') }),
    };
  }

  private in(bucket: string): Map<string, StoredObject> {
    this.cloud.get(`b/${bucket}`);
    if (!this.buckets.has(bucket)) this.buckets.set(bucket, new Map());
    return this.buckets.get(bucket)!;
  }
}
