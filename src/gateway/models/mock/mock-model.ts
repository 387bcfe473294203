import { sample } from 'openapi-sampler';
import { isRecord, type Json, type JsonObject } from '../../../platform/index.js';
import { valueAt } from '../../../projects/index.js';
import { jsonAnswer, type Answer } from '../../call.js';
import { isStreamed, type Endpoint, type PostedName } from '../endpoints.js';
import { EVENT_STREAM, formatEvent } from '../event-stream.js';
import { MOCK_FORMATS, type Turn } from './mock-formats.js';
import { MOCK_MEDIA, MOCK_TEXT } from './mock-media.js';

const TOOL_RESULTS: unknown[] = ['tool', 'tool_result', 'function_call_output'];
const SCHEMA_PATHS = [
  'response_format.json_schema.schema',
  'text.format.schema',
  'output_config.format.schema',
  'generationConfig.responseJsonSchema',
  'generationConfig.responseSchema',
];

const isMedia = (name: PostedName): name is keyof typeof MOCK_MEDIA => name in MOCK_MEDIA;
const listAt = (value: Json, key: string): Json[] => [valueAt(value, [key]) ?? []].flat();

/** For dry runs. Its first turn calls every tool that it is offered, and its last gives a sample of the output. */
export function askMock(
  endpoint: Endpoint & { name: PostedName },
  body: JsonObject,
  outputSchema: Json,
  turn?: Turn,
): Answer {
  const { name } = endpoint;
  if (isMedia(name)) return MOCK_MEDIA[name](body);
  const { whole, events } = MOCK_FORMATS[name](turn ?? turnOf(body, outputSchema), body);
  if (!isStreamed(endpoint, body) || !events) return jsonAnswer(whole);
  const text = events.map((event) =>
    typeof event === 'string'
      ? formatEvent({ data: event })
      : formatEvent({ event: event.type, data: JSON.stringify(event) }),
  );
  return { status: 200, headers: { 'content-type': EVENT_STREAM }, body: Buffer.from(text.join('')) };
}

function turnOf(body: JsonObject, outputSchema: Json): Turn {
  const hasResults = [...listAt(body, 'messages'), ...listAt(body, 'input'), ...listAt(body, 'contents')]
    .flatMap((message) => [message, ...listAt(message, 'content'), ...listAt(message, 'parts')])
    .some(
      (part) =>
        isRecord(part) &&
        (TOOL_RESULTS.includes(part.role) || TOOL_RESULTS.includes(part.type) || 'functionResponse' in part),
    );
  const tools = listAt(body, 'tools').flatMap((tool) => valueAt(tool, ['functionDeclarations']) ?? tool);
  const calls = (hasResults ? [] : tools).map((offered, index) => {
    const tool = valueAt(offered, ['function']) ?? offered;
    const schema =
      valueAt(tool, ['parameters']) ??
      valueAt(tool, ['input_schema']) ??
      valueAt(tool, ['parametersJsonSchema']);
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
    if (!isRecord(schema)) return undefined;
    // Gemini's own schemas write their types in capitals.
    const plain = JSON.parse(
      JSON.stringify(schema).replace(/"type":"[A-Z]+"/g, (type) => type.toLowerCase()),
    ) as JsonObject;
    return (sample(plain, { quiet: true }, plain) ?? {}) as Json;
  } catch {
    return undefined;
  }
}
