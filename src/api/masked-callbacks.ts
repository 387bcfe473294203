import {
  defaultFieldResolver,
  getNamedType,
  GraphQLString,
  isIntrospectionType,
  isObjectType,
  type GraphQLSchema,
} from 'graphql';
import { JsonScalar } from '../platform/index.js';
import { maskCallbacks } from '../runs/index.js';

/** A callback's token signals a run with no key, and an agent may put it anywhere. So no field gives one out. */
export function withMaskedCallbacks(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields())) {
      if (![GraphQLString.name, JsonScalar.name].includes(getNamedType(field.type).name)) continue;
      const { resolve = defaultFieldResolver } = field;
      field.resolve = (...given) => {
        const value = resolve(...given);
        return value instanceof Promise ? value.then(maskCallbacks) : maskCallbacks(value);
      };
    }
  }
  return schema;
}
