/** The calls about objects. Unlike the other APIs' they carry bytes, and say much in their headers. */
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Json } from '../http';
import type { Cloud } from './cloud';
import { check, Refusal } from './service';
import { StorageObjects, type StoredObject } from './storage-objects';

export interface RawCall {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly content: Buffer;
}

export interface RawReply {
  readonly status: number;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: Json | Buffer;
}

interface Upload {
  readonly sent: Json;
  readonly query: URLSearchParams;
  received: Buffer;
}

const JSON_API = /^\/(upload\/|download\/)?storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/;

export function jsonIn(content: Buffer): Json {
  try {
    return JSON.parse(String(content) || '{}');
  } catch (error) {
    throw new Refusal(400, 'parseError', `Invalid JSON payload received. ${(error as Error).message}`);
  }
}

const download = ({ resource, content }: StoredObject): RawReply => ({
  status: 200,
  headers: {
    'content-type': resource.contentType,
    'content-length': content.length,
    'last-modified': new Date(resource.updated).toUTCString(),
    'x-goog-generation': resource.generation,
    'x-goog-metageneration': resource.metageneration,
    'x-goog-hash': [`crc32c=${resource.crc32c}`, `md5=${resource.md5Hash}`],
  },
  body: content,
});

/** The object's fields, and its content. */
function partsOf({ headers, content }: RawCall): [Json, Buffer] {
  const boundary = /boundary="?([^";]+)/.exec(headers['content-type'] ?? '')?.[1];
  const parts = `\r\n${content.toString('latin1')}`.split(`\r\n--${boundary}`).slice(1, -1);
  check(parts.length === 2, 'A multipart upload must have two parts.');
  const [fields, media] = parts.map((part) =>
    Buffer.from(part.slice(part.indexOf('\r\n\r\n') + 4), 'latin1'),
  );
  const contentType = /^content-type: *(.*)/im.exec(parts[1].split('\r\n\r\n', 1)[0])?.[1];
  return [{ ...(contentType && { contentType }), ...jsonIn(fields) }, media];
}

export class StorageTransfers {
  private readonly objects: StorageObjects;
  private readonly uploads = new Map<string, Upload>();

  constructor(private readonly cloud: Cloud) {
    this.objects = new StorageObjects(cloud);
  }

  /** Undefined for a call that is not the JSON API's about objects. */
  public answer(call: RawCall): RawReply | undefined {
    const { method, url } = call;
    const { pathname, searchParams: query } = url;
    const doomed = method === 'DELETE' && /^\/storage\/v1\/b\/([^/]+)$/.exec(pathname)?.[1];
    if (doomed && this.objects.holdsAny(doomed))
      throw new Refusal(409, 'conflict', 'The bucket you tried to delete is not empty.');
    const [, kind, bucket, encoded] = JSON_API.exec(pathname) ?? [];
    if (!bucket) return undefined;
    if (kind === 'upload/') return this.upload(bucket, call);
    if (!encoded)
      return method === 'GET' ? { status: 200, body: this.objects.list(bucket, query) } : undefined;
    const name = decodeURIComponent(encoded);
    if (method === 'PATCH' || method === 'PUT')
      return { status: 200, body: this.objects.update(bucket, name, jsonIn(call.content), query) };
    if (method === 'DELETE') {
      this.objects.delete(bucket, name, query);
      return { status: 204 };
    }
    if (method !== 'GET') return undefined;
    const found = this.objects.get(bucket, name, query);
    return query.get('alt') === 'media' ? download(found) : { status: 200, body: found.resource };
  }

  /** `GET /BUCKET/OBJECT`, which is how Terraform's backend reads. */
  public readThroughXmlApi({ pathname, searchParams }: URL): RawReply {
    const [, bucket, ...name] = decodeURIComponent(pathname).split('/');
    return download(this.objects.get(bucket, name.join('/'), searchParams));
  }

  private upload(bucket: string, call: RawCall): RawReply {
    const { url, headers, content } = call;
    const query = url.searchParams;
    if (query.has('upload_id')) return this.resume(bucket, query.get('upload_id')!, call);
    if (query.get('uploadType') === 'resumable') {
      const id = this.cloud.nextId();
      const sent = { contentType: headers['x-upload-content-type'], ...jsonIn(content) };
      this.uploads.set(id, { sent, query, received: Buffer.alloc(0) });
      return { status: 200, headers: { location: `${url.href}&upload_id=${id}` } };
    }
    const [sent, media] =
      query.get('uploadType') === 'multipart'
        ? partsOf(call)
        : [{ contentType: headers['content-type'] }, content];
    return { status: 200, body: this.objects.insert(bucket, sent, media, query) };
  }

  /** Google's clients send an object of more than 16 MiB in chunks, the last of which names the total. */
  private resume(bucket: string, id: string, { headers, content }: RawCall): RawReply {
    const upload = this.uploads.get(id);
    if (!upload) throw new Refusal(404, 'notFound', 'No such upload.');
    const [, start, total] = /^bytes (?:(\d+)-\d+|\*)\/(\d+|\*)$/.exec(headers['content-range'] ?? '') ?? [];
    upload.received = Buffer.concat([upload.received.subarray(0, Number(start ?? Infinity)), content]);
    if (total !== undefined && upload.received.length !== Number(total)) {
      const range = `bytes=0-${upload.received.length - 1}`;
      return headers['x-guploader-no-308']
        ? { status: 200, headers: { range, 'x-http-status-code-override': '308' } }
        : { status: 308, headers: { range } };
    }
    this.uploads.delete(id);
    return { status: 200, body: this.objects.insert(bucket, upload.sent, upload.received, upload.query) };
  }
}
