import type { HttpResponse, Incoming } from '../../platform/http/index.js';
import { matchesHost, type Json } from '../../platform/index.js';
import type { Tool } from '../../projects/index.js';
import type { RunError } from '../../runs/index.js';
import { callError, type ToolRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import { targetOf } from '../requests/message.js';
import type { Arrival } from './intake.js';

type WebTool = Extract<Tool, { type: 'web' }>;

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

export function findPageFault({ web }: WebTool, given: Json | undefined): RunError | null {
  const url = typeof given === 'string' ? URL.parse(given) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    return {
      code: 'ARGUMENTS_INVALID',
      message: 'arguments.url must be an http or https URL, with no credentials.',
    };
  }
  if (web.hosts.some((pattern) => matchesHost(pattern, url.hostname))) return null;
  return {
    code: 'NOT_IN_MANIFEST',
    message: `${url.hostname} is not among web.hosts: ${web.hosts.join(', ')}.`,
  };
}

/** For a request that the agent wrote. Its client follows a redirect itself, which is then checked as any request is. */
export function openPage(
  { args, headers, written }: ToolRequest,
  { http, signal, maxBytes }: Exchange,
): Promise<HttpResponse<Incoming>> {
  const url = new URL(args.url as string);
  const target = written && targetOf(written);
  return http.open({ method: 'GET', url, target, headers, signal, maxBytes });
}

/** Reads a page, with no secret. Each redirect is checked as the first URL was. */
export async function readPage(
  tool: WebTool,
  start: string,
  { http, intake, signal, maxBytes }: Exchange,
): Promise<Arrival> {
  let url = new URL(start);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const answer = await intake.receive(await http.open({ method: 'GET', url, signal, maxBytes }));
    const { location } = answer.headers;
    if (!REDIRECTS.includes(answer.status) || location === undefined) return answer;
    const next = URL.parse(location, url.href)?.href ?? '';
    const fault = findPageFault(tool, next);
    if (fault) throw callError(fault.code, `${url.host} redirects elsewhere, and ${fault.message}`);
    url = new URL(next);
  }
  throw callError('LIMIT_EXCEEDED', `The page is more than ${MAX_REDIRECTS} redirects away.`);
}
