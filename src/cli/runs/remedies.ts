import { parseAllDocuments, stringify } from 'yaml';

type Resource = { kind: string; metadata: { name: string } };

/** Joins the additions that several denials ask for, into one document for each resource. */
export function joinRemedies(remedies: string[]): string {
  const resources = new Map<string, unknown>();
  for (const document of remedies.flatMap((text) => [...parseAllDocuments(text)])) {
    const resource = document.toJS() as Resource;
    const key = `${resource.kind} ${resource.metadata.name}`;
    resources.set(key, join(resources.get(key), resource));
  }
  return [...resources.values()].map((resource) => stringify(resource)).join('---\n');
}

function join(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...new Set<unknown>([earlier, later].flat())];
  if (typeof earlier !== 'object' || typeof later !== 'object' || !earlier || !later) return later;
  const joined = new Map<string, unknown>(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) joined.set(key, join(joined.get(key), value));
  return Object.fromEntries(joined);
}
