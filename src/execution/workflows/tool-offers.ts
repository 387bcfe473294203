import { partsOf } from '../../gateway/index.js';
import { numberParameters, type JsonObject } from '../../platform/index.js';
import {
  callName,
  operationNames,
  operationOf,
  parseGrant,
  type Hydrated,
  type Operation,
  type Tool,
} from '../../projects/index.js';
import type { ToolOffer } from './conversation.js';

/** Both vendors take letters, digits, `_` and `-` in a tool's name, up to 64. The rest is room for a number. */
const MAX_STEM = 58;
/** The vendors refuse these at the top of a tool's schema. The gateway checks the whole schema all the same. */
const NOT_AT_THE_TOP = ['allOf', 'anyOf', 'oneOf', 'not', 'enum', 'const'];

export interface Offers {
  offers: ToolOffer[];
  /** The call that each offer's name stands for. */
  calls: Map<string, string>;
}

/** An agent's granted operations, as tools for its model. */
export function offersOf({ graph, validator }: Hydrated, grants: readonly string[]): Offers {
  const offers = new Map<string, ToolOffer>();
  const calls = new Map<string, string>();
  for (const grant of grants.map(parseGrant)) {
    const tool = graph.tools[grant.tool];
    if (!tool) continue;
    for (const operationName of grant.operation ? [grant.operation] : operationNames(tool)) {
      const uses = callName({ tool: grant.tool, operation: operationName });
      const operation = operationOf(tool, operationName);
      const schema = validator.document(operation?.schema);
      if (!operation || schema === false || offers.has(uses)) continue;
      const name = freeName(`${grant.tool}_${operationName}`, calls);
      calls.set(name, uses);
      const whole = schema === null || schema === true ? impliedSchema(tool, operation) : schema;
      offers.set(uses, offerOf(name, operation.description ?? describe(uses, tool), whole));
    }
  }
  return { offers: [...offers.values()], calls };
}

function offerOf(name: string, description: string, schema: JsonObject): ToolOffer {
  const entries = Object.entries(schema).filter(([key]) => !NOT_AT_THE_TOP.includes(key));
  const parameters = { properties: {}, ...Object.fromEntries(entries), type: 'object' };
  if (entries.length === Object.keys(schema).length) return { name, description, parameters };
  return {
    name,
    description: `${description}\nIts arguments must fit: ${JSON.stringify(schema)}`,
    parameters,
  };
}

/** What an operation with no schema still has to be given. */
function impliedSchema(tool: Tool, { route, statement }: Operation): JsonObject {
  if (statement !== undefined) {
    const { names } = numberParameters(statement);
    const properties = Object.fromEntries(names.map((name) => [name, {}]));
    return { properties, required: names, additionalProperties: false };
  }
  const required = tool.type === 'web' ? ['url'] : [...new Set(partsOf(route?.path ?? ''))];
  const properties = Object.fromEntries(required.map((name) => [name, { type: 'string' }]));
  return { properties, required, additionalProperties: true };
}

function describe(uses: string, tool: Tool): string {
  return tool.type === 'web' ? `Reads a page on one of: ${tool.web.hosts.join(', ')}.` : `Calls ${uses}.`;
}

function freeName(wanted: string, taken: ReadonlyMap<string, unknown>): string {
  const stem = wanted.replace(/[^\w-]/g, '_').slice(0, MAX_STEM);
  return taken.has(stem) ? freeName(`${taken.size}_${stem}`, taken) : stem;
}
