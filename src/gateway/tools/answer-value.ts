import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { callError, parseJson, type Answer } from '../call.js';
import { isDenseBody, TOO_DENSE } from '../density.js';

/** The content type of an MCP server's whole result. */
export const MCP_RESULT = 'application/vnd.pawl.mcp-result+json';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi;

export interface AnswerText {
  text: string;
  isJson: boolean;
}

/** What `call` gives of an answer: its JSON, or else its text. */
export function readAnswer({ status, headers, body }: Answer): AnswerText {
  const type = headers['content-type'] ?? '';
  if (isDenseBody(body))
    throw callError('LIMIT_EXCEEDED', `The answer has ${TOO_DENSE}. Fetch it through tool_url.`);
  if (type === MCP_RESULT) return readMcpResult(body.toString());
  const charset = charsetOf(type);
  const text = legacyHookDecode(body, charset ?? 'utf-8');
  if (!charset && !isUtf8(body) && text.includes('\uFFFD') && !type.startsWith('text/') && status < 300) {
    throw callError('NOT_TEXT', `The answer is ${type || 'binary'}, not text. Fetch it through tool_url.`);
  }
  return textOrJson(text, type === '' || type.includes('json'));
}

/** For a reader whose numbers are floats: an id past 2^53 becomes a string, where it would have been rounded. */
export function quoteLargeIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

function textOrJson(text: string, saysJson: boolean): AnswerText {
  return { text, isJson: (saysJson || /^\s*[[{]/.test(text)) && parseJson(text) !== undefined };
}

function readMcpResult(json: string): AnswerText {
  const { structuredContent, content } = (parseJson(json) ?? {}) as Partial<CallToolResult>;
  const [only, second] = Array.isArray(content) ? content : [];
  if (!structuredContent && only?.type === 'text' && !second) return textOrJson(only.text, false);
  return { text: JSON.stringify(structuredContent ?? content ?? null), isJson: true };
}

function charsetOf(type: string): string | null {
  try {
    return type.includes('charset')
      ? normalizeEncoding(new MIMEType(type).params.get('charset') ?? '')
      : null;
  } catch {
    return null;
  }
}
