import { DomainError, RequestError } from '../errors.js';

export const DEFAULT_PAGE_SIZE = 50;
export const MAX_PAGE_SIZE = 200;

export interface PageRequest {
  first?: number | null;
  after?: string | null;
}

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Cursor<T> {
  of: (node: T) => string;
  accepts: (cursor: string) => boolean;
}

/** Reads one page by key. `load` gets the cursor to start after, and how many rows to fetch. */
export async function readPage<T>(
  { first, after }: PageRequest,
  cursor: Cursor<T>,
  load: (after: string | null, limit: number) => Promise<T[]>,
): Promise<Page<T>> {
  const size = first ?? DEFAULT_PAGE_SIZE;
  if (size < 0 || size > MAX_PAGE_SIZE) {
    throw new RequestError(
      'LIMIT_EXCEEDED',
      `A page holds 0 to ${MAX_PAGE_SIZE} items. Use "after" for more.`,
    );
  }
  if (after && !cursor.accepts(after)) {
    throw new DomainError('INVALID_INPUT', '"after" must be an endCursor of this list.', { field: 'after' });
  }
  const rows = await load(after || null, size + 1);
  const nodes = rows.slice(0, size);
  const last = nodes.at(-1);
  return { nodes, pageInfo: { hasNextPage: rows.length > size, endCursor: last ? cursor.of(last) : null } };
}

export const isCounter = (text: string): boolean => /^\d{1,9}$/.test(text);
