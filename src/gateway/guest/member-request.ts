import type { HttpHeaders } from '../../platform/http/index.js';
import { argumentsOf, parseJson, type Answer, type MemberRequest } from '../call.js';
import { quoteLargeIntegers } from '../json-text.js';

/** Reads `POST /sdk/<member>`, whose body is the arguments as a JSON object. The answer's body is JSON too. */
export function memberRequest({ path, body }: { path: string; body: Buffer }): MemberRequest {
  return { kind: 'member', member: path.slice(1), ...argumentsOf(parseJson(body.toString())) };
}

/** A signal's payload comes from outside, so like a tool's answer it may hold ids that JavaScript would round. */
export function forGuest(answer: Answer, { path, headers }: { path: string; headers: HttpHeaders }): Answer {
  if (path !== '/wait' || headers['pawl-integers'] === 'exact') return answer;
  return { ...answer, body: Buffer.from(quoteLargeIntegers(answer.body.toString())) };
}
