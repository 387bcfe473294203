import { messageOf, type JsonObject } from '../../platform/pure.js';
import { routePath } from '../compiler/fields.js';
import { kindOfHeader } from '../graph/headers.js';
import { assertCompiles } from '../schemas/compile-check.js';
import { link } from '../schemas/link.js';
import { assertSchema } from '../schemas/schema-file.js';
import { ArgumentsSchema, takesObject, type Body } from './arguments.js';
import { objectOf, textIn, unusable, type Description, type Endpoint } from './description.js';
import { summaryOf } from './schemas.js';

const JSON_TYPE = /^application\/([\w.-]+\+)?json\b/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded/i;

export interface Imported {
  operation: {
    description?: string;
    method: string;
    path: string;
    body?: Body['format'];
    effects: string[];
    safety?: JsonObject;
    schema?: JsonObject;
  };
  /** Those that it cannot do without, and that pass only by `passHeaders`. */
  headers: string[];
  notes: string[];
}

/** An endpoint as an operation of the tool. It throws when there can be none. */
export function importOperation(description: Description, endpoint: Endpoint, tool: string): Imported {
  const { method, spec } = endpoint;
  const notes = new Set<string>();
  const parameters = description.parametersOf(endpoint);
  const placed = (place: string): JsonObject[] => parameters.filter((each) => each.in === place);
  const isRead = method === 'GET' || method === 'HEAD';
  const body = isRead ? undefined : bodyOf(description, endpoint);

  const args = new ArgumentsSchema(description, (text) => notes.add(text));
  if (typeof body === 'object') args.addBody(body);
  for (const parameter of placed('query')) args.addParameter(textIn(parameter.name), parameter);
  const path = pathOf(endpoint.path, placed('path'), args);
  const schema = typeof body === 'string' ? undefined : checked(args.toSchema());

  if (typeof body === 'string')
    notes.add(`It has no schema, since its body is ${body}. Send it with an HTTP client.`);
  else if (placed('query').length > 0 && (body || /^P/.test(method)))
    notes.add('It takes a query, and `call` would put that in the body. Send it with an HTTP client.');
  const headers = placed('header')
    .map(({ name, required }) => ({ name: textIn(name).toLowerCase(), required }))
    .filter(({ name }) => kindOfHeader(name) === 'other');
  if (placed('cookie').length > 0) notes.add('It takes a cookie, which only http.headers can give it.');
  for (const { name } of headers.filter(({ required }) => !required))
    notes.add(`To let agents send its header ${name}, add that to http.passHeaders.`);
  return {
    operation: {
      description: summaryOf(spec.summary) ?? summaryOf(spec.description),
      method,
      path,
      body:
        typeof body === 'object' && (body.format === 'form' || !/^P/.test(method)) ? body.format : undefined,
      effects: [`${tool}.${isRead ? 'read' : 'write'}`],
      safety: method === 'HEAD' ? { sideEffects: false } : undefined,
      schema,
    },
    headers: headers.filter(({ required }) => required).map(({ name }) => name),
    notes: [...notes],
  };
}

/** Of a body that has no fields to check, it gives what that is. */
function bodyOf(description: Description, { spec }: Endpoint): Body | string | undefined {
  const { content, required } = description.resolve(spec.requestBody);
  const types = Object.keys(objectOf(content));
  const type = types.find((each) => JSON_TYPE.test(each)) ?? types.find((each) => FORM_TYPE.test(each));
  if (!type) return types[0];
  const { schema } = objectOf(objectOf(content)[type]);
  if (!takesObject(description.resolve(schema))) return 'not an object';
  return { format: FORM_TYPE.test(type) ? 'form' : 'json', schema, required: required === true };
}

/** Adds the parts of the path to the arguments. One whose name is taken gets another. */
function pathOf(template: string, parameters: JsonObject[], args: ArgumentsSchema): string {
  const wide = parameters.findLast((each) => each['x-multi-segment'] === true);
  const path = template.replace(/\{([^{}]+)\}/g, (part, given: string) => {
    const parameter = parameters.find(({ name }) => name === given) ?? { in: 'path' };
    let name = given.replace(/[^\w-]/g, '_');
    while (args.has(name)) name = `path_${name}`;
    args.addParameter(name, parameter);
    return parameter === wide && template.split('/').includes(part) ? `{${name}...}` : `{${name}}`;
  });
  const problem = routePath.safeParse(path).error?.issues[0]?.message;
  if (problem) throw unusable(`Its path cannot be used. ${problem}`);
  return path;
}

function checked(schema: JsonObject): JsonObject {
  try {
    assertSchema(schema);
  } catch (error) {
    throw unusable(`Its schema is not valid: ${messageOf(error)}`);
  }
  const linked = link(schema, () => undefined);
  if (linked) assertCompiles(linked);
  return schema;
}
