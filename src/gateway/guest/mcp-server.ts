import {
  createMcpHandler,
  isLegacyRequest,
  Server,
  WebStandardStreamableHTTPServerTransport,
  type CallToolResult,
  type Tool as McpTool,
} from '@modelcontextprotocol/server';
import { isRecord } from '../../platform/index.js';
import { callName } from '../../projects/index.js';
import { argumentsOf, CallError, jsonAnswer, parseJson, type Answer, type CallRequest } from '../call.js';
import { findRoundingFault, membersOf } from '../json-text.js';
import type { Authority } from '../policy/authority.js';
import { evaluateName } from '../policy/evaluate.js';
import { Stopped } from '../attempt/lifetime.js';
import type { Message } from '../requests/message.js';
import { MCP_RESULT } from '../tools/answer-value.js';
import { sealed, unsealed } from '../tools/mcp-verbatim.js';

/** An MCP tool's `tool_url`: a server with no session, whose every request is an ordinary call. */
export async function serveMcp(
  authority: Authority,
  tool: string,
  { method, headers, body }: Message<Buffer>,
  make: (request: CallRequest) => Promise<Answer>,
): Promise<Answer> {
  if (method !== 'POST') return jsonAnswer({ message: 'This MCP server takes only POST.' }, 405);
  const json = body.toString();
  const roundingFault = [...membersOf(json, ['arguments'])]
    .map(({ start, end }) => findRoundingFault(json.slice(start, end)))
    .find(Boolean);
  let stopped: Stopped | undefined;
  const ask = (request: CallRequest): Promise<Answer> =>
    make(request).catch((error: unknown) => {
      if (error instanceof Stopped) stopped = error;
      throw error instanceof CallError ? new Error(`${error.code}: ${error.message}`) : error;
    });

  const server = new Server({ name: tool, version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', async () => {
    const answer = await ask({ kind: 'listing', tool, args: {} });
    if (answer.status >= 300) throw new Error(`TOOL_ERROR: ${answer.body.toString()}`);
    const live = parseJson(answer.body.toString()) as McpTool[];
    return { tools: live.flatMap((each) => asGranted(authority, tool, each)) };
  });
  server.setRequestHandler('tools/call', async ({ params }): Promise<CallToolResult> => {
    const uses = callName({ tool, operation: params.name });
    const { args, fault = roundingFault } = argumentsOf(params.arguments ?? {});
    const answer = await ask({ kind: 'tool', uses, args, fault });
    const text = answer.body.toString();
    return answer.headers['content-type'] === MCP_RESULT
      ? (parseJson(sealed(text)) as CallToolResult)
      : { isError: true, content: [{ type: 'text', text }] };
  });

  try {
    const request = new Request('http://gateway/', { method, headers });
    const response = await answerMcp(server, request, parseJson(json) ?? null);
    const content = Buffer.from(await response.arrayBuffer());
    if (stopped) throw stopped;
    return unsealed({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: content,
    });
  } finally {
    await server.close();
  }
}

/** In the revision that the request is written in, and always as one JSON body. */
export async function answerMcp(server: Server, request: Request, parsedBody: unknown): Promise<Response> {
  if (!(await isLegacyRequest(request, parsedBody)))
    return createMcpHandler(() => server, { legacy: 'reject', maxSubscriptions: 0 }).fetch(request, {
      parsedBody,
    });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

/** The live list can only take away from the manifest, and the manifest's words go before the server's. */
function asGranted(authority: Authority, tool: string, live: McpTool): McpTool[] {
  const verdict = evaluateName(authority, callName({ tool, operation: live.name }), []);
  if (verdict.kind === 'denial') return [];
  const { description = live.description, schema } = verdict.operation;
  const pinned = authority.snapshot?.validator.document(schema);
  return [
    {
      ...live,
      description,
      inputSchema: isRecord(pinned) ? { ...pinned, type: 'object' } : live.inputSchema,
    },
  ];
}
