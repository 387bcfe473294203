import { argumentsOf, parseJson, type MemberRequest } from '../call.js';

/** Reads `POST /sdk/<member>`, whose body is the arguments as a JSON object. The answer's body is JSON too. */
export function memberRequest({ path, body }: { path: string; body: Buffer }): MemberRequest {
  return { kind: 'member', member: path.slice(1), ...argumentsOf(parseJson(body.toString())) };
}
