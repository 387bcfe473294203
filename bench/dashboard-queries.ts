import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOperationAST, parse, print, separateOperations } from 'graphql';

const SOURCE = 'dashboard/src';

/** Every query in the dashboard's source, with its fragments, by name. */
export function dashboardQueries(): [name: string, query: string][] {
  const documents = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.tsx?$/.test(path))
    .flatMap((path) => [...readFileSync(join(SOURCE, path), 'utf8').matchAll(/graphql\(\s*`([^`]+)`/g)]);
  const operations = separateOperations(parse(documents.map(([, text]) => text).join('\n')));
  return Object.entries(operations)
    .filter(([, document]) => getOperationAST(document)?.operation === 'query')
    .map(([name, document]) => [name, print(document).replaceAll('@_unmask', '')]);
}
