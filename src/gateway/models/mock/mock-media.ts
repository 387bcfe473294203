import type { JsonObject } from '../../../platform/index.js';
import { jsonAnswer, type Answer } from '../../call.js';
import { tokensIn } from '../cost/token-usage.js';
import { listOf } from '../vendor-powers.js';

export const MOCK_TEXT = 'This is a mock answer.';

/** One transparent pixel. */
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4nGNgYGBgAAAABQABpfZFQAAAAABJRU5ErkJggg==';
/** A header with no sound after it. */
const WAV = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAwF0AAIC7AAACABAAZGF0YQAAAAA=';

const raw = (type: string, body: Buffer): Answer => ({
  status: 200,
  headers: { 'content-type': type },
  body,
});
const counted =
  (name: string) =>
  (body: JsonObject): Answer =>
    jsonAnswer({ [name]: tokensIn(JSON.stringify(body).length) });
const image = (): Answer => jsonAnswer({ created: 0, data: [{ b64_json: PNG }] });
const transcript = ({ response_format: format = 'json' }: JsonObject): Answer =>
  typeof format === 'string' && format.endsWith('json')
    ? jsonAnswer({ text: MOCK_TEXT })
    : raw('text/plain', Buffer.from(MOCK_TEXT));

/** The mock model's answers that are no turn of a conversation. */
export const MOCK_MEDIA = {
  'responses/input_tokens': counted('input_tokens'),
  'messages/count_tokens': counted('input_tokens'),
  ':countTokens': counted('totalTokens'),
  moderations: ({ model = null, input }: JsonObject): Answer => {
    const results = listOf(input).map(() => ({ flagged: false, categories: {}, category_scores: {} }));
    return jsonAnswer({ id: 'modr-mock', model, results });
  },
  'audio/speech': (): Answer => raw('audio/wav', Buffer.from(WAV, 'base64')),
  'audio/transcriptions': transcript,
  'audio/translations': transcript,
  'images/generations': image,
  'images/edits': image,
  'images/variations': image,
};
