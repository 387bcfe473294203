import { initGraphQLTada } from 'gql.tada';
import type { introspection } from './schema.generated';

export type { FragmentOf, ResultOf, VariablesOf } from 'gql.tada';

export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; DateTime: string; JSON: unknown };
}>();

export type Runtime = ReturnType<typeof graphql.scalar<'Runtime'>>;
export type Scope = ReturnType<typeof graphql.scalar<'Scope'>>;
export type RunStatus = ReturnType<typeof graphql.scalar<'RunStatus'>>;
export type DeployStage = ReturnType<typeof graphql.scalar<'DeployStage'>>;
