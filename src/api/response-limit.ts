import {
  defaultFieldResolver,
  getNamedType,
  GraphQLError,
  GraphQLString,
  isIntrospectionType,
  isObjectType,
  OperationTypeNode,
  type GraphQLField,
  type GraphQLSchema,
  type OperationDefinitionNode,
} from 'graphql';
import type { RequestContext } from '../access/index.js';
import { JsonScalar, type ResponseRoom } from '../platform/index.js';

type Field = GraphQLField<unknown, RequestContext>;

/** Has every text and JSON value counted as it is resolved, and the loads of unknown size take turns. */
export function withResponseLimit(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values<Field>(type.getFields())) {
      const isPaged = field.args.some(({ name }) => name === 'first');
      if (isPaged || field.extensions.inTurn || type === schema.getQueryType()) takeTurns(field);
      if ([GraphQLString.name, JsonScalar.name].includes(getNamedType(field.type).name)) count(field);
    }
  }
  return schema;
}

function takeTurns(field: Field): void {
  const { resolve = defaultFieldResolver } = field;
  field.resolve = (source, args, context, info) =>
    context.room.loadInTurn(() => resolve(source, args, context, info));
}

function count(field: Field): void {
  const { resolve = defaultFieldResolver } = field;
  field.resolve = (source, args, context, info) => {
    const value = resolve(source, args, context, info);
    const { room } = context;
    return value instanceof Promise ? value.then((loaded: unknown) => room.count(loaded)) : room.count(value);
  };
}

/** The result, or one error in place of all of it: a part of a list could be taken for the whole. */
export function withinRoom<Result extends object>(
  room: ResponseRoom,
  result: Result,
  request?: OperationDefinitionNode | null,
): Result | { data: null; errors: GraphQLError[] } {
  const refusal = room.refusalOf(result);
  if (!refusal) return result;
  const isMutation = request?.operation === OperationTypeNode.MUTATION;
  const message = isMutation
    ? `${refusal.message} What the mutation changed stays changed.`
    : refusal.message;
  return { data: null, errors: [new GraphQLError(message, { extensions: { code: refusal.code } })] };
}
