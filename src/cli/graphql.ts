import type { initGraphQLTada, TadaDocumentNode } from 'gql.tada';
import type { introspection } from './schema.generated.js';

export type { ResultOf, TadaDocumentNode as Operation } from 'gql.tada';

interface Setup {
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; DateTime: string; JSON: unknown };
}

/** gql.tada gives the types. A document stays a list of texts, so that no command has to load a parser. */
export const graphql = ((text: string, fragments: string[][] = []) => [
  ...new Set([text, ...fragments.flat()]),
]) as unknown as ReturnType<typeof initGraphQLTada<Setup>>;

export const textOf = (operation: TadaDocumentNode<unknown, never>): string =>
  (operation as unknown as string[]).join('\n');

/** Each operation asks for one root field, and gets that field's value. */
export type ValueOf<Result> = Result[keyof Result];
/** What a mutation takes. */
export type InputOf<Document> =
  Document extends TadaDocumentNode<unknown, { input: infer Input }> ? Input : never;
