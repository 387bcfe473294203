import { canonicalJson } from '../../platform/index.js';
import type { CallPlace } from '../../runs/index.js';
import type { CallRequest } from '../call.js';
import { isStreamed } from '../models/endpoints.js';
import { keyOf, withoutTimes } from './call-key.js';
import type { Probe } from './replay.js';

const MAX_NAME_LENGTH = 500;

/** What a replay will know this request by. */
export function probeOf(request: CallRequest, place: CallPlace): Probe {
  const endpoint = request.kind === 'model' ? request.endpoint : null;
  const name = nameOf(request);
  const text = canonicalJson([place.step ?? null, name, endpoint, request.args, request.fault ?? null]);
  const probe = { ...place, uses: name.slice(0, MAX_NAME_LENGTH), key: keyOf(text) };
  if (request.kind !== 'model') return probe;
  const lane = `${request.endpoint.slice(0, MAX_NAME_LENGTH)} ${isStreamed(request.args) ? 'streamed' : 'whole'} ${probe.uses}`;
  return { ...probe, prompt: { lane, timelessKey: keyOf(withoutTimes(text)), overlapped: false } };
}

function nameOf(request: CallRequest): string {
  if (request.kind === 'tool') return request.uses;
  if (request.kind === 'oversized') return request.path;
  if (request.kind === 'listing') return `list.${request.tool}`;
  return typeof request.args.model === 'string' ? `model.${request.args.model}` : 'model';
}
