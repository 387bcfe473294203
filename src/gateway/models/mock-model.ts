import { sample } from 'openapi-sampler';
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { valueAt } from '../../projects/index.js';
import { jsonAnswer, type Answer } from '../call.js';
import { isStreamed, type Endpoint } from './endpoints.js';
import { EVENT_STREAM, formatEvent } from './event-stream.js';
import { MOCK_FORMATS, type Turn } from './mock-formats.js';

const MOCK_TEXT = 'This is a mock answer.';
const TOOL_RESULTS: unknown[] = ['tool', 'tool_result', 'function_call_output'];
const SCHEMA_PATHS = [
  'response_format.json_schema.schema',
  'text.format.schema',
  'output_config.format.schema',
];

const listAt = (value: Json, key: string): Json[] => [valueAt(value, [key]) ?? []].flat();

/** For dry runs. Its first turn calls every tool that it is offered, and its last gives a sample of the output. */
export function askMock({ name }: Endpoint, body: JsonObject, outputSchema: Json): Answer {
  const { whole, events } = MOCK_FORMATS[name](turnOf(body, outputSchema), body);
  if (!isStreamed(body) || !events) return jsonAnswer(whole);
  const text = events.map((event) =>
    typeof event === 'string'
      ? formatEvent({ data: event })
      : formatEvent({ event: event.type, data: JSON.stringify(event) }),
  );
  return { status: 200, headers: { 'content-type': EVENT_STREAM }, body: Buffer.from(text.join('')) };
}

function turnOf(body: JsonObject, outputSchema: Json): Turn {
  const hasResults = [...listAt(body, 'messages'), ...listAt(body, 'input')]
    .flatMap((message) => [message, ...listAt(message, 'content')])
    .some((part) => isRecord(part) && (TOOL_RESULTS.includes(part.role) || TOOL_RESULTS.includes(part.type)));
  const calls = (hasResults ? [] : listAt(body, 'tools')).map((offered, index) => {
    const tool = valueAt(offered, ['function']) ?? offered;
    const schema = valueAt(tool, ['parameters']) ?? valueAt(tool, ['input_schema']);
    return { id: `call_${index + 1}`, name: valueAt(tool, ['name']) ?? '', input: sampleOf(schema) ?? {} };
  });
  if (calls.length > 0) return { calls, text: null };
  const output = sampleOf(
    SCHEMA_PATHS.map((path) => valueAt(body, path.split('.'))).find(Boolean) ?? outputSchema,
  );
  return { calls, text: output === undefined ? MOCK_TEXT : JSON.stringify(output) };
}

function sampleOf(schema: Json | undefined): Json | undefined {
  try {
    return isRecord(schema) ? ((sample(schema, { quiet: true }, schema) ?? {}) as Json) : undefined;
  } catch {
    return undefined;
  }
}
