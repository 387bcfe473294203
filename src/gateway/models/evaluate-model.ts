import type { Json, JsonObject } from '../../platform/index.js';
import { modelOf, modelsOf, valueAt, type Model } from '../../projects/index.js';
import { coversModel } from '../../runs/index.js';
import type { ModelRequest } from '../call.js';
import type { Authority } from '../policy/authority.js';
import { deny, notGranted, revocationOf, type Denial } from '../policy/denial.js';
import type { ModelPermit } from '../policy/permit.js';
import { forecastUsd } from './cost/bill.js';
import { ENDPOINTS, postedIn, type Api, type Endpoint } from './endpoints.js';
import { refusedHeaders } from './request/model-headers.js';
import { apisOf, rootFor } from './request/model-paths.js';
import { listOf, powersIn, withOwnSearch, type GrantedPower } from './vendor-powers.js';
import { priceOfUse } from './cost/vendor-uses.js';

/** A model of the caller's. `root` is undefined if its provider does not serve the request. */
interface Held {
  name: string;
  model: Model;
  root?: string;
}

export function evaluateModel(
  authority: Authority,
  request: ModelRequest,
  revoked: readonly string[],
): ModelPermit | Denial {
  const endpoint = ENDPOINTS.get(request.endpoint);
  if (!endpoint) return notServed(authority, request);
  if (request.fault) return deny('ARGUMENTS_INVALID', request.fault);
  const isRevoked = ({ name, model }: Held): boolean =>
    revoked.some((target) => coversModel(target, name, model.id));
  const held = heldBy(authority, request, endpoint.api);
  const asked = request.args.model ?? endpoint.usualModel;
  const fitting = held.filter((each) =>
    endpoint.name === 'list' ? !isRevoked(each) : each.name === asked || each.model.id === asked,
  );
  const served = fitting.filter(({ root }) => root !== undefined);
  const [found] = served;
  if (!found) return notHeld(authority, request, endpoint, fitting.length > 0);
  if (isRevoked(found)) return revocationOf(found.name);

  const { model, root = '' } = found;
  const refused = refusedHeaders(model.provider, request.headers);
  if (refused.length > 0)
    return deny('HEADER_NOT_ALLOWED', `The provider's passHeaders does not name ${refused.join(', ')}.`);
  const granted = grantedPowers(authority, endpoint, request.args);
  if (!Array.isArray(granted)) return granted;
  const powers = withOwnSearch(model.id, granted);
  const listed = endpoint.name === 'list' ? served.map((each) => each.model.id) : undefined;
  const permit: ModelPermit = { kind: 'model', model, endpoint, root, powers, listed };
  return findOtherModel(permit, request.args) ?? findUnpriced(authority, permit, request) ?? permit;
}

function heldBy({ snapshot, agent }: Authority, { written }: ModelRequest, api: Api): Held[] {
  return (agent ? modelsOf(agent) : []).flatMap((name) => {
    const model = snapshot && modelOf(snapshot.graph, name);
    const [provider = ''] = name.split('/');
    return model ? [{ name, model, root: rootFor(provider, model.provider, api, written) }] : [];
  });
}

function notServed({ snapshot }: Authority, { endpoint, written }: ModelRequest): Denial {
  const provider = snapshot?.graph.providers[written?.providers?.[0] ?? ''];
  const apis =
    provider && provider.type !== 'mock' ? apisOf(provider) : (['openai', 'anthropic', 'gemini'] as const);
  const served = apis.flatMap(postedIn).join(', ');
  return deny(
    'NOT_IN_MANIFEST',
    `The gateway does not serve ${endpoint.slice(0, 200)} for a model. It serves GET of models, and POST to ${served}.`,
  );
}

function notHeld(
  authority: Authority,
  { args, written }: ModelRequest,
  endpoint: Endpoint,
  isElsewhere: boolean,
): Denial {
  const asked = args.model ?? endpoint.usualModel ?? null;
  const wanted = endpoint.name === 'list' ? 'any model' : `the model ${JSON.stringify(asked).slice(0, 200)}`;
  const way = written?.providers?.length
    ? `${written.path.slice(0, 200)} of "${written.providers.join('" or "')}"`
    : `the ${endpoint.api} API`;
  const names = authority.agent ? modelsOf(authority.agent) : [];
  return notGranted(authority, isElsewhere ? `${wanted} through ${way}` : wanted, names);
}

/** One for each of the vendor's tools that the request uses, if the Agent has them all. */
function grantedPowers(
  { agent, holder }: Authority,
  endpoint: Endpoint,
  body: JsonObject,
): GrantedPower[] | Denial {
  const granted = new Map<string, GrantedPower>();
  for (const { what, tool, isUnlisted } of powersIn(endpoint, body)) {
    if (tool && agent?.vendorTools?.includes(tool)) {
      granted.set(tool, { what, tool, isUnlisted: isUnlisted ?? granted.get(tool)?.isUnlisted });
      continue;
    }
    const mend = tool ? `${holder} needs "vendorTools: [${tool}]" for it.` : 'No grant allows that.';
    return deny(
      'NOT_IN_MANIFEST',
      `The request has ${what}, which would act at the vendor, outside the manifest. ${mend}`,
    );
  }
  return [...granted.values()];
}

/** Gemini's path names the model, and the requests inside a body name it again. */
function findOtherModel({ endpoint, model }: ModelPermit, body: JsonObject): Denial | null {
  if (endpoint.api !== 'gemini') return null;
  const isOther = (name?: Json): boolean =>
    name !== undefined && name !== model.id && name !== `models/${model.id}`;
  const inner = ['requests', 'generateContentRequest', 'generate_content_request'].flatMap((key) =>
    listOf(body[key]),
  );
  return inner.some((each) => isOther(valueAt(each, ['model'])))
    ? deny('ARGUMENTS_INVALID', `Each request in the body has to name the model "models/${model.id}".`)
    : null;
}

/** `pawl apply` has seen to it that the model has a price. That may still not cover this request. */
function findUnpriced({ rulebooks }: Authority, permit: ModelPermit, request: ModelRequest): Denial | null {
  const budget = rulebooks.find(({ policy }) => policy.execution.maxTotalCostUsd !== undefined);
  const { model, endpoint, powers } = permit;
  if (!budget || endpoint.meter === 'free' || model.provider.type === 'mock') return null;
  const unpriced = (what: string, mend: string): Denial =>
    deny(
      'PRICE_UNKNOWN',
      `Policy "${budget.name}" has a cost budget, and ${what} has no known price. Give the provider ${mend}.`,
    );
  const power = powers.find((each) => priceOfUse(model, each) === null);
  if (power) return unpriced(power.what, `"usdPerUse: { ${power.tool}: ... }"`);
  const { usdPerImage, usdPerMinute, usdPerMillionCharacters } = model.provider.pricing[model.id] ?? {};
  const isByThePiece = [usdPerImage, usdPerMinute, usdPerMillionCharacters].some(Boolean);
  return isByThePiece && forecastUsd(permit, request) === 0
    ? unpriced(`${endpoint.name} with ${model.id}`, 'a "pricing" in the unit that this endpoint is sold by')
    : null;
}
