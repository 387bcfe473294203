import type { JsonObject } from '../../platform/index.js';
import { kindOfHeader, modelOf, modelsOf, type ProjectGraph } from '../../projects/index.js';
import type { ModelRequest } from '../call.js';
import type { Authority } from '../policy/authority.js';
import { ENDPOINTS, type Api } from './endpoints.js';
import { refusedHeaders } from './request/model-headers.js';
import { rootFor } from './request/model-paths.js';
import { powersIn } from './vendor-powers.js';

/** What to add to the specs of the Agent and of the Project. */
export interface ModelGaps {
  agent: JsonObject;
  project: JsonObject;
}

/** All that a denied request lacks. Null when no addition would allow it, or it is not clear whose model it is. */
export function findModelGaps({ snapshot, agent }: Authority, request: ModelRequest): ModelGaps | null {
  const endpoint = ENDPOINTS.get(request.endpoint);
  if (!snapshot || !endpoint) return null;
  const asked = request.args.model ?? endpoint.usualModel;
  if (typeof asked !== 'string' || !/^\S{1,200}$/.test(asked)) return null;
  const held = agent ? modelsOf(agent) : [];
  const name = likeliest(namesFor(snapshot.graph, asked, endpoint.api, request), held);
  const model = name === undefined ? null : modelOf(snapshot.graph, name);
  if (name === undefined || !model) return null;

  const needed = powersIn(endpoint, request.args).map(({ tool }) => tool);
  const passHeaders = refusedHeaders(model.provider, request.headers);
  if (needed.includes(undefined) || passHeaders.some((each) => kindOfHeader(each) === 'forbidden'))
    return null;
  const vendorTools = [...new Set(needed)].flatMap((tool) =>
    tool && !agent?.vendorTools?.includes(tool) ? [tool] : [],
  );
  return {
    agent: {
      ...(!held.includes(name) && { models: [name] }),
      ...(vendorTools.length > 0 && { vendorTools }),
    },
    project: passHeaders.length > 0 ? { providers: { models: { [providerIn(name)]: { passHeaders } } } } : {},
  };
}

const providerIn = (name: string): string => name.slice(0, name.indexOf('/'));

/** The model's name at each provider that could serve the request. */
function namesFor({ providers }: ProjectGraph, asked: string, api: Api, { written }: ModelRequest): string[] {
  const serving = Object.entries(providers)
    .filter(([name, provider]) => rootFor(name, provider, api, written) !== undefined)
    .map(([name]) => name);
  return serving.some((name) => asked.startsWith(`${name}/`))
    ? [asked]
    : serving.map((name) => `${name}/${asked}`);
}

function likeliest(names: string[], held: string[]): string | undefined {
  const inUse = names.filter((name) => held.some((each) => providerIn(each) === providerIn(name)));
  const [only, another] = inUse.length > 0 ? inUse : names;
  return names.find((name) => held.includes(name)) ?? (another ? undefined : only);
}
