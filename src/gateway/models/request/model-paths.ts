// A model request's path has two halves: the root of an API, which differs by provider, and the endpoint below it.

import type { HttpHeaders } from '../../../platform/http/index.js';
import {
  modelOf,
  modelsOf,
  pathBelow,
  VENDOR_URLS,
  type Provider,
  type RemoteProvider,
} from '../../../projects/index.js';
import type { Authority } from '../../policy/authority.js';
import type { WrittenToModel } from '../../requests/message.js';
import { isPosted, type Api, type Endpoint } from '../endpoints.js';

const DEPLOYMENT = '/openai/deployments/{model}';

/** Below the base URL of each type of provider. The first serves a request that names no root. */
const ROOTS: Record<RemoteProvider['type'], Partial<Record<Api, string[]>>> = {
  openai: { openai: [''] },
  anthropic: { anthropic: ['/v1'] },
  gemini: { gemini: ['/v1beta', '/v1', '/v1alpha'], openai: ['/v1beta/openai'] },
  azure: { openai: ['/openai/v1', '/openai', DEPLOYMENT] },
};

const PATH =
  /^(?<root>(\/openai)?\/deployments\/(?<deployment>[^/]+)|\/v1beta\/openai|\/openai(\/v1)?|\/v1(alpha|beta)?|)\/(?<rest>.*)$/;

export interface ModelPath {
  root: string;
  /** A key of `ENDPOINTS`, if the gateway serves it. */
  endpoint: string;
  /** Where the path names one. It then counts, whatever the body says. */
  model?: string;
}

export function readModelPath(method: string, path: string, headers: HttpHeaders): ModelPath {
  const { root: written = '', deployment, rest = '' } = PATH.exec(path)?.groups ?? {};
  const root = deployment ? DEPLOYMENT : written;
  const [, model, verb] = /^models\/(.+?)(:[a-zA-Z]+)?$/.exec(rest) ?? [];
  if (method === 'POST' && model && verb && isPosted(verb))
    return { root, endpoint: verb, model: decoded(model) };
  if (method === 'POST' && isPosted(rest) && !rest.startsWith(':'))
    return { root, endpoint: rest, model: deployment && decoded(deployment) };
  if (method !== 'GET' || !/^models(\/.|$)/.test(rest)) return { root, endpoint: `${method} ${path}` };
  const isGemini = /^\/v1(alpha|beta)$/.test(root) || 'x-goog-api-key' in headers;
  const api = isGemini ? 'gemini' : 'anthropic-version' in headers ? 'anthropic' : 'openai';
  return model
    ? { root, endpoint: `describe ${api}`, model: decoded(rest.slice('models/'.length)) }
    : { root, endpoint: `list ${api}` };
}

/** Where a provider would serve a request. Undefined if it lacks the API, or the request went to another's address. */
export function rootFor(
  name: string,
  provider: Provider,
  api: Api,
  written?: WrittenToModel,
): string | undefined {
  // It reaches nothing, so it can stand in for any.
  if (provider.type === 'mock') return '';
  if (written?.providers?.includes(name) === false) return undefined;
  return ROOTS[provider.type][api]?.find((root) => !written?.root || root === written.root);
}

/** The path below a vendor's own address, for an agent that has a mock model to answer there. */
export function mockPathOf({ snapshot, agent }: Authority, origin: URL, path: string): string | undefined {
  const models = snapshot && agent ? modelsOf(agent).map((name) => modelOf(snapshot.graph, name)) : [];
  if (!models.some((model) => model?.provider.type === 'mock')) return undefined;
  return Object.values(VENDOR_URLS)
    .map((url) => pathBelow(new URL(url), origin, path))
    .find((below) => below !== null);
}

export const apisOf = ({ type }: RemoteProvider): Api[] => Object.keys(ROOTS[type]) as Api[];

export const namesModel = (root: string, { name, api }: Endpoint): boolean =>
  root === DEPLOYMENT || api === 'gemini' || name === 'describe';

export function pathOf(root: string, { name, api }: Endpoint, id: string): string {
  const model = encodeURIComponent(id).replaceAll('%3A', ':');
  if (name === 'describe') return `${root}/models/${model}`;
  return api === 'gemini'
    ? `${root}/models/${model}${name}`
    : `${root.replace('{model}', () => model)}/${name}`;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
