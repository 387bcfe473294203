// Images and audio are sold by the token or by the piece. A usage here counts both, and a price takes those that it knows.

import type { Usage } from '@pydantic/genai-prices';
import type { Json } from '../../../platform/index.js';
import { valueAt } from '../../../projects/index.js';
import type { ModelRequest } from '../../call.js';
import type { Meter } from '../endpoints.js';
import { filesIn, isForm } from '../request/form-body.js';
import { isCount, tokensIn } from './token-usage.js';
import { listOf } from '../vendor-powers.js';

/** Far more than any vendor makes for one request. */
const MAX_IMAGES = 1000;

// Where a vendor reports nothing, these stand in. Each errs on the dear side.
const TOKENS_PER_IMAGE = 8192;
const SPOKEN_TOKENS_PER_BYTE = 3;
const HEARD_TOKENS_PER_SECOND = 32;
const WRITTEN_TOKENS_PER_SECOND = 8;
/** 6 kbit/s, the lowest rate of Opus, and below that of MP3. */
const LEAST_BYTES_PER_SECOND = 750;

export type MediaMeter = Extract<Meter, 'image' | 'speech' | 'transcription'>;

export const isMedia = (meter: Meter): meter is MediaMeter =>
  meter === 'image' || meter === 'speech' || meter === 'transcription';

/** By the request alone. */
export function boundedMedia(meter: MediaMeter, { args, written }: ModelRequest): Usage {
  const type = written?.headers['content-type'] ?? '';
  const files = written && isForm(type) ? filesIn(written.body, type) : [];
  const text = [args.prompt, args.input, args.instructions]
    .filter((each) => typeof each === 'string')
    .join('');
  const textTokens = tokensIn(Buffer.byteLength(text));
  if (meter === 'image') {
    const images = Math.min(
      MAX_IMAGES,
      Math.max(
        1,
        ...listOf(args.n)
          .slice(0, MAX_IMAGES)
          .map((n) => Math.ceil(Number(n)) || 1),
      ),
    );
    const given = (files.length + listOf(args.images).length) * TOKENS_PER_IMAGE;
    return { images, ...imageTokens(textTokens + given, given, images * TOKENS_PER_IMAGE) };
  }
  if (meter === 'speech') {
    const spoken = typeof args.input === 'string' ? args.input : JSON.stringify(args.input ?? '');
    const pace = Math.min(1, Math.max(0.25, Number(args.speed) || 1));
    const tokens = Math.ceil((Buffer.byteLength(spoken) * SPOKEN_TOKENS_PER_BYTE) / pace);
    return { characters: spoken.length, ...spokenTokens(textTokens, tokens) };
  }
  const audio = files.length > 0 ? files : [written?.body ?? Buffer.alloc(0)];
  return heardFor(
    audio.reduce((sum, file) => sum + longestSeconds(file), 0),
    textTokens,
  );
}

/** The bounds, with what the answer reports in their place. Null when it reports nothing. */
export function reportedMedia(meter: MediaMeter, bounds: Usage, answer: Json): Usage | null {
  const count = (path: string): number | undefined => [valueAt(answer, path.split('.'))].find(isCount);
  const [input, output] = [count('usage.input_tokens'), count('usage.output_tokens')];
  if (input === undefined || output === undefined) {
    const seconds = Number(valueAt(answer, ['usage', 'seconds']) ?? valueAt(answer, ['duration']));
    return meter === 'transcription' && seconds > 0 && isCount(Math.ceil(seconds))
      ? heardFor(seconds, 0)
      : null;
  }
  if (meter === 'speech') return { ...bounds, ...spokenTokens(input, output) };
  // What is not said to be text counts as image or audio, which is dearer.
  const but = (total: number, path: string): number =>
    Math.max(0, total - (count(`usage.${path}.text_tokens`) ?? 0));
  if (meter === 'image') {
    const made = but(output, 'output_tokens_details');
    return {
      ...bounds,
      ...imageTokens(input, but(input, 'input_tokens_details'), output),
      output_image_tokens: made,
    };
  }
  return {
    ...bounds,
    input_tokens: input,
    input_audio_tokens: but(input, 'input_token_details'),
    output_tokens: output,
  };
}

function imageTokens(input: number, ofImages: number, output: number): Usage {
  return {
    input_tokens: input,
    input_image_tokens: ofImages,
    output_tokens: output,
    output_image_tokens: output,
  };
}

function spokenTokens(input: number, output: number): Usage {
  return { input_tokens: input, output_tokens: output, output_audio_tokens: output };
}

function heardFor(length: number, textTokens: number): Usage {
  const seconds = Math.ceil(length);
  const heard = seconds * HEARD_TOKENS_PER_SECOND;
  return {
    audio_seconds: seconds,
    input_audio_seconds: seconds,
    input_tokens: heard + textTokens,
    input_audio_tokens: heard,
    output_tokens: seconds * WRITTEN_TOKENS_PER_SECOND,
  };
}

/** An uncompressed WAV file's header gives its rate. Any other file is taken to be as long as its size allows. */
function longestSeconds(file: Buffer): number {
  const isPcm =
    file.length >= 44 &&
    /^RIFF.{4}WAVEfmt /s.test(file.toString('latin1', 0, 16)) &&
    file.readUInt16LE(20) === 1;
  const rate = isPcm ? (file.readUInt16LE(22) * file.readUInt32LE(24) * file.readUInt16LE(34)) / 8 : 0;
  return file.length / (rate || LEAST_BYTES_PER_SECOND);
}
