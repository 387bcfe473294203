import type { Json } from '../../platform/index.js';
import { MOCK_TURN_USD } from '../../projects/index.js';
import { jsonAnswer, type Answer, type ModelRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { Authority } from '../policy/authority.js';
import type { ModelPermit } from '../policy/permit.js';
import { isPosted, type Api } from './endpoints.js';
import { askMock } from './mock/mock-model.js';
import { askRemote } from './remote-model.js';

/** Carries out a model request that is permitted. */
export async function askModel(
  { snapshot, agent }: Authority,
  permit: ModelPermit,
  request: ModelRequest,
  exchange: Exchange,
): Promise<Answer> {
  const { model, endpoint, listed } = permit;
  if (listed) return jsonAnswer(listOf(endpoint.api, [...new Set(listed)]));
  if (model.provider.type !== 'mock') return askRemote(model.provider, permit, request, exchange);
  const { name } = endpoint;
  if (!isPosted(name)) return jsonAnswer(entryOf(endpoint.api, model.id));
  exchange.bill.costUsd = endpoint.meter === 'free' ? 0 : MOCK_TURN_USD;
  const outputSchema = snapshot?.validator.document(agent?.output?.schema) ?? null;
  return askMock({ ...endpoint, name }, request.args, outputSchema);
}

/** The vendor's own list would name models that the agent cannot call, and all that its account has tuned. */
function listOf(api: Api, ids: string[]): Json {
  const data = ids.map((id) => entryOf(api, id));
  if (api === 'gemini') return { models: data };
  if (api === 'openai') return { object: 'list', data };
  return { data, has_more: false, first_id: ids[0] ?? null, last_id: ids.at(-1) ?? null };
}

function entryOf(api: Api, id: string): Json {
  if (api === 'gemini') return { name: `models/${id}`, displayName: id };
  if (api === 'openai') return { id, object: 'model', created: 0, owned_by: 'pawl' };
  return { id, type: 'model', display_name: id, created_at: new Date(0).toISOString() };
}
