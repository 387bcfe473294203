import {
  callName,
  isS3,
  nameOfRoute,
  operationOf,
  textOf,
  type Hydrated,
  type Tool,
} from '../../projects/index.js';
import type { ToolRequest } from '../call.js';
import { matchRoute } from '../tools/http-path.js';
import { fingerprintOf } from './fingerprint.js';
import { meaningfulHeaders } from './headers.js';
import { targetOf, type Encoding, type Message } from './message.js';
import { readArguments, typed } from './read-arguments.js';

/** Reads a request to a tool as the call that it stands for, so that every route to the tool gets one verdict. */
export async function readToolRequest(
  snapshot: Hydrated | null,
  name: string,
  given: Message,
): Promise<ToolRequest> {
  const tool = snapshot?.graph.tools[name];
  const { method, path, query, body } = given;
  const match = tool?.operations ? matchRoute(tool, method, path || '/') : null;
  // No operation's name has a space, so the manifest refuses this one.
  const operation =
    (tool?.operations ? match?.operation : nameOfRoute(method, path || '/')) ?? `${method} ${path || '/'}`;
  const parts = match?.parts ?? {};
  const headers = meaningfulHeaders(tool, given.headers);
  const schema = tool && operationOf(tool, operation)?.schema;
  // S3 stores a body, and reads no field of it.
  const isContent = schema === undefined && tool?.type === 'http' && isS3(tool.http.auth);
  const reading = readArguments(given, parts, isContent);
  const { encoding, doubt = isContent ? undefined : doubtUnderOwnLabel(tool, given, encoding) } = reading;
  const fingerprint = await fingerprintOf(body, headers);
  return {
    kind: 'tool',
    uses: callName({ tool: name, operation }),
    args: snapshot && schema !== undefined ? await typed(snapshot, schema, reading) : reading.args,
    headers,
    written: { method, path, query, body, parts, encoding, doubt, fingerprint },
  };
}

/** A tool's own `Content-Type` takes the place of the agent's, so the body has to read the same under it. */
function doubtUnderOwnLabel(tool: Tool | undefined, given: Message, encoding: Encoding): string | undefined {
  const own = tool?.type === 'http' ? Object.entries(tool.http.headers) : [];
  const [, label] = own.find(([name]) => name.toLowerCase() === 'content-type') ?? [];
  if (label === undefined) return undefined;
  const other = readArguments({ ...given, headers: { ...given.headers, 'content-type': textOf(label) } }, {});
  return other.encoding === encoding
    ? other.doubt
    : `The tool labels each body as ${textOf(label)}, and this is none.`;
}

/** A request to one of a web tool's hosts. Its one argument is the whole URL. */
export function readPageRequest(name: string, origin: URL, given: Message): ToolRequest {
  const { method, path, query, body } = given;
  return {
    kind: 'tool',
    uses: callName({ tool: name, operation: method === 'GET' ? 'get' : `${method} ${path}` }),
    args: { url: origin.origin + targetOf(given) },
    headers: meaningfulHeaders(undefined, given.headers),
    written: { method, path, query, body, parts: {}, encoding: 'none', fingerprint: origin.origin },
    fault: body.length > 0 ? 'A request for a page has no body.' : undefined,
  };
}
