import { lastSegment } from '../../core/formats/resource-paths';
import type { Values } from '../protocol/values';
import type { ApiClient } from './client';

const READS_BEFORE_LISTING = 10;

/** What one refresh has listed, so that many resources of a zone cost a few calls in all. */
export class Listings {
  private readonly byName = new Map<string, Promise<Map<string, Values>>>();
  private readonly reads = new Map<string, number>();

  public list(api: ApiClient, parent: string, collection: string): Promise<Map<string, Values>> {
    const key = `${api.version}/${parent}/${collection}`;
    const listing =
      this.byName.get(key) ??
      api
        .list(parent, collection)
        .then((items) => new Map(items.map((item) => [lastSegment(item.name), item])));
    this.byName.set(key, listing);
    return listing;
  }

  /** A small stack is not made to list a large zone, and absence from a list never counts as gone. */
  public async get(
    api: ApiClient,
    parent: string,
    collection: string,
    name: string,
  ): Promise<Values | undefined> {
    const key = `${api.version}/${parent}/${collection}`;
    const reads = (this.reads.get(key) ?? 0) + 1;
    this.reads.set(key, reads);
    const listed =
      reads > READS_BEFORE_LISTING ? (await this.list(api, parent, collection)).get(name) : undefined;
    return listed ?? api.get(`${parent}/${collection}/${name}`);
  }
}
