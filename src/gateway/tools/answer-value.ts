import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { callError, parseJson, type Answer } from '../call.js';
import { isDenseBody, TOO_DENSE } from '../density.js';
import { membersOf } from '../json-text.js';

/** The content type of an MCP server's whole result. */
export const MCP_RESULT = 'application/vnd.pawl.mcp-result+json';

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

function textOrJson(text: string, saysJson: boolean): AnswerText {
  return { text, isJson: (saysJson || /^\s*[[{]/.test(text)) && parseJson(text) !== undefined };
}

function readMcpResult(json: string): AnswerText {
  const textOf = (name: string): string => {
    const member = [...membersOf(json, [name])].find(({ depth }) => depth === 1);
    return member ? json.slice(member.start, member.end) : 'null';
  };
  const structured = textOf('structuredContent');
  if (structured !== 'null') return textOrJson(structured, true);
  const text = textOf('content');
  const content = parseJson(text) as CallToolResult['content'] | undefined;
  const [only, second] = Array.isArray(content) ? content : [];
  return only?.type === 'text' && !second ? textOrJson(only.text, false) : { text, isJson: true };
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
