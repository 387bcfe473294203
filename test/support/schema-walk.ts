import {
  astFromValue,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  print,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLInputField,
  type GraphQLObjectType,
  type GraphQLSchema,
} from 'graphql';
import type { Client } from './client.js';

export type Field = GraphQLField<unknown, unknown>;
export type Root = { operation: 'query' | 'mutation' | 'subscription'; field: Field };
/** Values by `field.argument`, or else by `argument`. An optional argument is sent only if it has one. */
export type Samples = Record<string, unknown>;

export const rootsOf = (schema: GraphQLSchema): Root[] =>
  (['query', 'subscription', 'mutation'] as const).flatMap((operation) =>
    Object.values(schema.getRootType(operation as never)!.getFields()).map((field) => ({ operation, field })),
  );

type Input = GraphQLArgument | GraphQLInputField;

function sampleOf(field: Field, input: Input, samples: Samples): unknown {
  const given = samples[`${field.name}.${input.name}`] ?? samples[input.name];
  if (given !== undefined || !isNonNullType(input.type) || input.defaultValue !== undefined) return given;
  const type = getNamedType(input.type);
  if (type.name === 'ID') throw new Error(`${field.name}.${input.name} needs the id of a real record.`);
  const value = isInputObjectType(type)
    ? Object.fromEntries(
        Object.values(type.getFields()).map((each) => [each.name, sampleOf(field, each, samples)]),
      )
    : isEnumType(type)
      ? type.getValues()[0]!.value
      : ({ Int: 1, Boolean: true }[type.name] ?? 'sample');
  return isListType(getNullableType(input.type)) ? [value] : value;
}

/** The field with its arguments, as it is written in an operation. */
export function callOf(field: Field, samples: Samples) {
  const args = field.args.flatMap((arg) => {
    const literal = astFromValue(sampleOf(field, arg, samples), arg.type);
    return literal ? [`${arg.name}: ${print(literal)}`] : [];
  });
  return args.length > 0 ? `${field.name}(${args.join(', ')})` : field.name;
}

export const fieldsOf = (field: Field): Field[] =>
  isLeafType(getNamedType(field.type))
    ? []
    : Object.values((getNamedType(field.type) as GraphQLObjectType).getFields());

/** Asks for the last field of a path from a root. A subscription gives its first event. */
export async function ask(client: Client, { operation, field }: Root, samples: Samples, below: Field[] = []) {
  const path = [field, ...below];
  const inside = fieldsOf(path.at(-1)!);
  const refusals = inside.some(({ name }) => name === 'userErrors') ? 'userErrors { code }' : '';
  const text = path.reduceRight(
    (inner, each) => `{ ${callOf(each, samples)} ${inner} }`,
    inside.length > 0 ? `{ reached: __typename ${refusals} }` : '',
  );
  try {
    if (operation !== 'subscription') return { value: await client.query(`${operation} ${text}`) };
    for await (const value of client.subscribe(`subscription ${text}`)) return { value };
    return { value: null };
  } catch (error: any) {
    // A socket that is refused is closed with this code.
    if (error.code === 4403) return { error: 'UNAUTHENTICATED' };
    return { error: `${error.message ?? error[0]?.extensions?.code}`.split(':')[0] };
  }
}

/** All the text that a key can read from these roots. Each field is asked for alone, so that no refusal hides another. */
export async function crawl(client: Client, roots: Root[], samples: Samples) {
  const explored = new Set<unknown>();
  const queue = roots.map((root) => ({ root, below: [] as Field[] }));
  let text = '';
  for (const { root, below } of queue) {
    const answer = JSON.stringify((await ask(client, root, samples, below)).value ?? null);
    text += answer;
    const field = below.at(-1) ?? root.field;
    if (!answer.includes('"reached"') || explored.has(getNamedType(field.type))) continue;
    explored.add(getNamedType(field.type));
    queue.push(...fieldsOf(field).map((next) => ({ root, below: [...below, next] })));
  }
  return text;
}
