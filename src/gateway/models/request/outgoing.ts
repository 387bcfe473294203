import type { HttpHeaders, HttpRequest } from '../../../platform/http/index.js';
import { isRecord, type JsonObject } from '../../../platform/index.js';
import { textOf, type RemoteProvider, type Table, type Template } from '../../../projects/index.js';
import { callError, type ModelRequest } from '../../call.js';
import type { ModelPermit } from '../../policy/permit.js';
import { targetOf } from '../../requests/message.js';
import type { Credentials } from '../../secrets/credentials.js';
import { isStreamed, type Api } from '../endpoints.js';
import { isForm, withFormField } from './form-body.js';
import { withJsonMembers } from './json-body.js';
import { passedHeaders } from './model-headers.js';
import { namesModel, pathOf } from './model-paths.js';

const ANTHROPIC_VERSION = '2023-06-01';

export type Outgoing = Pick<HttpRequest, 'method' | 'url' | 'target' | 'headers'> & { body?: Buffer };

/** True when the gateway asks for a stream's usage, which the agent has not. */
export function asksForUsage({ endpoint }: ModelPermit, args: JsonObject): boolean {
  const isAsked = isRecord(args.stream_options) && args.stream_options.include_usage === true;
  return endpoint.keepsUsageQuiet === true && isStreamed(endpoint, args) && !isAsked;
}

/** The request as the agent wrote it, but for the key, the model's id, and the request for a stream's usage. */
export function outgoingOf(
  provider: RemoteProvider,
  permit: ModelPermit,
  request: ModelRequest,
  credentials: Credentials,
): Outgoing {
  const { model, endpoint, root } = permit;
  const { method = 'POST', query = '', headers: given = {} } = request.written ?? {};
  const type = endpoint.takesFiles && isForm(given['content-type']) ? given['content-type'] : undefined;
  const headers: HttpHeaders = {
    ...(endpoint.api === 'anthropic' && { 'anthropic-version': ANTHROPIC_VERSION }),
    ...passedHeaders(provider, request),
    ...(method === 'POST' && { 'content-type': type ?? 'application/json' }),
    ...credentials.headers(keyHeaderOf(provider, endpoint.api)),
    ...credentials.headers(provider.headers ?? {}),
  };
  const url = credentials.url(provider.baseUrl);
  const target = targetBelow(url, pathOf(root, endpoint, model.id), query);
  return {
    method,
    url,
    target,
    headers,
    body: method === 'POST' ? bodyOf(permit, request, type) : undefined,
  };
}

function targetBelow(base: URL, path: string, query: string): string {
  const fixed = [...new URLSearchParams(query).keys()].find((name) => base.searchParams.has(name));
  if (fixed) throw callError('ARGUMENTS_INVALID', `The query's "${fixed}" is set by the provider's baseUrl.`);
  return targetOf({
    path: base.pathname.replace(/\/$/, '') + path,
    query: [base.search.slice(1), query].filter(Boolean).join('&'),
  });
}

function bodyOf(permit: ModelPermit, { args, written }: ModelRequest, formType?: string): Buffer {
  const { model, endpoint, root } = permit;
  const body = written?.body ?? Buffer.from(JSON.stringify(args));
  const isRenamed = args.model !== model.id && !namesModel(root, endpoint);
  if (formType) return isRenamed ? withFormField(body, formType, 'model', model.id) : body;
  const options = isRecord(args.stream_options) ? args.stream_options : {};
  const own = {
    ...(isRenamed && { model: model.id }),
    ...(asksForUsage(permit, args) && { stream_options: { ...options, include_usage: true } }),
  };
  return Object.keys(own).length > 0 ? Buffer.from(withJsonMembers(body.toString(), own)) : body;
}

function keyHeaderOf({ type, apiKeyFrom: key }: RemoteProvider, api: Api): Table<Template> {
  if (key === undefined) return {};
  if (type === 'azure') return { 'api-key': key };
  if (api !== 'openai') return { [api === 'gemini' ? 'x-goog-api-key' : 'x-api-key']: key };
  const bearer = `Bearer ${textOf(key)}`;
  return { authorization: typeof key === 'string' ? bearer : { literal: bearer } };
}
