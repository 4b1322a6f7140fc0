/** A hundred thousand TPUs take half of this in pages of a hundred. */
const MOST_PAGES = 2000;

/** Follows a list of any of Google's APIs to its end. */
export async function allPages<P extends { readonly nextPageToken?: string }>(
  fetchPage: (query: { pageToken?: string }) => Promise<P>,
): Promise<P[]> {
  const pages = [await fetchPage({})];
  const followed = new Set<string>();
  for (let pageToken; (pageToken = pages.at(-1)!.nextPageToken); followed.add(pageToken)) {
    if (followed.has(pageToken) || pages.length >= MOST_PAGES)
      throw new Error(
        `Google's list does not end: it is at page ${pages.length}, and names another. Try again.`,
      );
    pages.push(await fetchPage({ pageToken }));
  }
  return pages;
}
