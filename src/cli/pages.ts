import type { Page } from '../platform/database/index.js';
import { CliError } from './cli-error.js';

const PAGE_SIZE = 200;

/** The first items of a list, over as many pages as that takes. Pages shrink until they fit into a response. */
export async function readPages<Node>(
  read: (range: { first: number; after: string | null }) => Promise<Page<Node>>,
  limit = Infinity,
): Promise<Node[]> {
  const nodes: Node[] = [];
  for (let size = PAGE_SIZE, after: string | null = null; ;) {
    const first = Math.min(limit - nodes.length, size);
    try {
      const page = await read({ first, after });
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage || nodes.length === limit) return nodes;
      after = page.pageInfo.endCursor;
    } catch (error) {
      if (first <= 1 || CliError.from(error).faults[0]?.code !== 'LIMIT_EXCEEDED') throw error;
      size = Math.ceil(first / 2);
    }
  }
}
