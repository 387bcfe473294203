import { isUtf8 } from 'node:buffer';
import type { JsonObject } from '../../../platform/index.js';
import { argumentsOf, parseJson } from '../../call.js';
import { edited, findRepeatedKey, tokensOf, type Span } from '../../json-text.js';

/** The body goes out as it was written, so it has to be one that the vendor cannot read in another way. */
export function readJsonBody(body: Buffer): { args: JsonObject; fault?: string } {
  if (!isUtf8(body)) return { args: {}, fault: 'The body must be JSON in UTF-8.' };
  const json = body.toString();
  const read = argumentsOf(parseJson(json));
  const repeated = read.fault === undefined ? findRepeatedKey(json) : undefined;
  return repeated === undefined
    ? read
    : { ...read, fault: `The body has the key ${repeated.slice(0, 100)} twice in one object.` };
}

/** The object with these members set, and every other byte as it was. */
export function withJsonMembers(json: string, members: JsonObject): string {
  const present = [...membersIn(json)].filter(({ name }) => Object.hasOwn(members, name));
  const added = Object.entries(members)
    .filter(([name]) => !present.some((member) => member.name === name))
    .map(([name, value]) => `${JSON.stringify(name)}:${JSON.stringify(value)}`);
  const end = json.lastIndexOf('}');
  const comma = added.length > 0 && !json.slice(0, end).trimEnd().endsWith('{') ? ',' : '';
  return edited(json, [
    ...present.map((member) => ({ ...member, text: JSON.stringify(members[member.name]) })),
    { start: end, end, text: comma + added.join(',') },
  ]);
}

/** Of a JSON object that is valid: its own members, each with the span of its value. */
function* membersIn(json: string): Generator<Span & { name: string }> {
  let depth = 0;
  let member: { name: string; start?: number } | undefined;
  for (const { kind, start, end } of tokensOf(json)) {
    if (member) member.start ??= start;
    depth += kind === 'open' ? 1 : kind === 'close' ? -1 : 0;
    if (depth !== 1) continue;
    if (member) yield { start, ...member, end };
    member =
      !member && kind === 'string' ? { name: JSON.parse(json.slice(start, end)) as string } : undefined;
  }
}
