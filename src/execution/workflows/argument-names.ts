import { isRecord, type Json, type JsonObject } from '../../platform/index.js';

/** Anthropic refuses a whole request if one tool has an argument with any other name, such as `$top` or `filter[id]`. */
const PLAIN_NAME = /^[\w.-]{1,64}$/;
const MAX_STEM = 58;

export interface Renamed {
  schema: JsonObject;
  /** Gives arguments their own names again. */
  restore: (args: Json) => Json;
}

/** A tool's schema, with a plain name in place of each that is not. */
export function withPlainNames(schema: JsonObject): Renamed {
  const properties = isRecord(schema.properties) ? schema.properties : {};
  const taken = new Set(Object.keys(properties));
  const plain = new Map<string, string>();
  for (const name of [...taken].filter((each) => !PLAIN_NAME.test(each))) {
    const stem = name.replace(/[^\w.-]/g, '_').slice(0, MAX_STEM) || '_';
    let free = stem;
    for (let number = 2; taken.has(free); number++) free = `${stem}_${number}`;
    taken.add(free);
    plain.set(name, free);
  }
  if (plain.size === 0) return { schema, restore: (args) => args };

  const own = new Map([...plain].map(([name, free]) => [free, name]));
  const rename = (name: Json): Json => (typeof name === 'string' && plain.get(name)) || name;
  const renamed = {
    ...schema,
    properties: withKeys(properties, plain, noteName),
    ...(Array.isArray(schema.required) && { required: schema.required.map(rename) }),
  };
  return {
    schema: renamed,
    restore: (args) => (isRecord(args) ? withKeys(args, own, (value) => value) : args),
  };
}

function withKeys(
  object: JsonObject,
  names: Map<string, string>,
  change: (value: Json, was: string) => Json,
): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) =>
      names.has(key) ? [names.get(key) ?? key, change(value, key)] : [key, value],
    ),
  );
}

/** The tool's own texts and errors still use the name. */
function noteName(schema: Json, name: string): Json {
  if (!isRecord(schema)) return schema;
  const said = typeof schema.description === 'string' ? ` ${schema.description}` : '';
  return { ...schema, description: `The argument ${name}.${said}` };
}
