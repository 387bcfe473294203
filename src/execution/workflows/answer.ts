import { parseJson } from '../../gateway/index.js';
import { findLossyJson, type Json } from '../../platform/index.js';
import type { SchemaRef, SchemaValidator } from '../../projects/index.js';

/** What a model loop's answer has to be. */
export interface Expectation {
  validator: SchemaValidator;
  schema: SchemaRef | undefined;
  /** Whether it must be an object or a list, whatever the schema allows. */
  structured: boolean;
}

export const isStructured = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** What the model is told about the form of its answer, after its instructions. */
export function describeAnswer({ validator, schema, structured }: Expectation): string {
  const document = validator.document(schema);
  if (document === null)
    return structured ? '\n\nGive your final answer as a JSON object, and nothing else.' : '';
  return `\n\nGive your final answer as JSON that fits this JSON Schema, and nothing else:\n${JSON.stringify(document)}`;
}

/** The JSON that a text holds, or the text itself where that will do. `problem` is empty when it fits. */
export async function readAnswer(
  text: string,
  expected: Expectation,
): Promise<{ value: Json; problem: string }> {
  if (text.trim() === '') return { value: null, problem: 'It is empty.' };
  const asText = { value: text, problem: await problemOf(text, expected) };
  const json = parseJson(withoutFence(text.trim())) as Json | undefined;
  if (json === undefined)
    return asText.problem && !isText(expected) ? { ...asText, problem: 'It is not JSON.' } : asText;
  // With no schema, "42" or "true" is an answer in words.
  if (expected.schema === undefined && !isStructured(json)) return asText;
  const asJson = { value: json, problem: await problemOf(json, expected) };
  return asJson.problem && isText(expected) ? asText : asJson;
}

async function problemOf(value: Json, { validator, schema, structured }: Expectation): Promise<string> {
  if (structured && !isStructured(value)) return 'It must be a JSON object or list.';
  const loss = findLossyJson(value, 'answer');
  const faults = loss
    ? [loss]
    : await validator.check(schema, value, { code: 'OUTPUT_INVALID', name: 'answer' });
  return faults.map(({ message }) => message).join(' ');
}

function isText({ validator, schema }: Expectation): boolean {
  const document = validator.document(schema);
  return typeof document === 'object' && document?.type === 'string';
}

/** Models put JSON in a Markdown fence, however they are asked. */
function withoutFence(text: string): string {
  return text.startsWith('```') && text.endsWith('```') ? text.slice(3, -3).replace(/^json/i, '') : text;
}
