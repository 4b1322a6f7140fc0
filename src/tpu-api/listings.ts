import type { Collection } from '../contract/resource-types';
import { lastSegment } from '../formats/resource-paths';
import type { Resources, TpuApi } from './client';
import { parentOf, type ResourceName } from './resource-name';

// Terraform reads ten at a time, so with one fewer a large stack's list is fetched during its first reads.
const READS_BEFORE_LISTING = 9;

/** Reads many resources of a zone in a few calls. It keeps what it has listed, so it serves one refresh. */
export class Listings {
  private readonly listings = new Map<string, Promise<Map<string, Resources[Collection]>>>();
  private readonly reads = new Map<string, number>();

  /** The first reads are direct, so that a small stack never lists a large zone. What a list lacks is read directly too. */
  public async get<C extends Collection>(
    api: TpuApi,
    collection: C,
    target: ResourceName,
  ): Promise<Resources[C] | undefined> {
    const key = `${api.version}/${parentOf(target)}/${collection}`;
    const reads = (this.reads.get(key) ?? 0) + 1;
    this.reads.set(key, reads);
    if (reads > READS_BEFORE_LISTING && !this.listings.has(key)) {
      // If the list fails, the direct reads give the answer or the error.
      const listing = api.list(collection, target).catch(() => ({ items: [] }));
      this.listings.set(
        key,
        listing.then(({ items }) => new Map(items.map((item) => [lastSegment(item.name), item]))),
      );
    }
    const listed = (await this.listings.get(key))?.get(target.name) as Resources[C] | undefined;
    return listed ?? api.get(collection, target);
  }
}
