import { stringify } from 'yaml';
import type { JsonObject } from '../../platform/index.js';
import {
  callableOperation,
  callName,
  coversEffect,
  grantsCover,
  HTTP_METHODS,
  kindOfHeader,
  parseCall,
  type Kind,
  type Operation,
  type Tool,
} from '../../projects/index.js';
import type { CallRequest, ModelRequest, RefusedRequest, ToolRequest } from '../call.js';
import { findModelGaps } from '../models/model-remedy.js';
import { refusedHeaders } from '../requests/headers.js';
import { findPageFault } from '../tools/web-page.js';
import type { Authority } from './authority.js';

/** What to add to one resource of the project. */
type Addition = [kind: Kind, name: string, spec: JsonObject];

/** A revocation, a budget, a rejection or bad arguments are no gap in the project. */
const MENDABLE = ['NOT_GRANTED', 'NOT_IN_MANIFEST', 'EFFECT_NOT_PERMITTED', 'HEADER_NOT_ALLOWED'];
const MAX_LENGTH = 4000;

/**
 * The lines of YAML that would allow a denied call, with everything that it lacks and not only the first. Each document
 * is added to the resource that it names, or is a new one. Undefined when no addition would do.
 */
export function remedyFor(authority: Authority, request: CallRequest, code: string): string | undefined {
  if (!MENDABLE.includes(code)) return undefined;
  const yaml = additionsFor(authority, request)
    .map(([kind, name, spec]) => stringify({ apiVersion: 'agentic.dev/v0', kind, metadata: { name }, spec }))
    .join('---\n');
  return yaml && yaml.length <= MAX_LENGTH ? yaml : undefined;
}

function additionsFor(authority: Authority, request: CallRequest): Addition[] {
  if (request.kind === 'tool') return forTool(authority, request);
  if (request.kind === 'refused') return forAddress(authority, request);
  if (request.kind === 'model') return forModel(authority, request);
  const isKnown = request.kind === 'listing' && authority.snapshot?.graph.tools[request.tool];
  return isKnown ? toAgent(authority, { tools: [request.tool] }) : [];
}

const toAgent = ({ agentName }: Authority, spec: JsonObject): Addition[] =>
  agentName === undefined ? [] : [['Agent', agentName, spec]];

function forTool(authority: Authority, request: ToolRequest): Addition[] {
  const { snapshot, grants } = authority;
  const asked = parseCall(request.uses);
  const tool = asked && snapshot?.graph.tools[asked.tool];
  if (!snapshot || !asked || !tool) return [];
  const operation = callableOperation(snapshot, asked);
  const added = operation ? undefined : newOperation(tool, asked.operation, request.written);
  const headers = refusedHeaders(tool, request.headers);
  const mayPass = (header: string): boolean => tool.type === 'http' && kindOfHeader(header) !== 'forbidden';
  if (added === null || !headers.every(mayPass)) return [];

  const call = { tool: asked.tool, operation: added?.name ?? asked.operation };
  const effects = operation?.effects ?? [];
  const effect =
    effects.length === 0 && hasEffectRules(authority) ? effectOf(call.tool, operation, request) : null;
  // An open tool has nowhere to declare one.
  if (effect && !tool.operations) return [];
  const declared = { ...added?.spec, ...(effect && { effects: [effect] }) };
  const host = tool.type === 'web' && findPageFault(tool, request.args.url)?.code === 'NOT_IN_MANIFEST';
  const spec = {
    ...(headers.length > 0 && { http: { passHeaders: headers } }),
    ...(host && { web: { hosts: [new URL(request.args.url as string).hostname] } }),
    ...((added || effect) && { operations: { [call.operation]: declared } }),
  };
  return [
    ...(Object.keys(spec).length > 0 ? [['Tool', call.tool, spec] satisfies Addition] : []),
    ...(grantsCover(grants, call) ? [] : toAgent(authority, { tools: [callName(call)] })),
    ...forEffects(authority, effect ? [effect] : effects),
  ];
}

/** Null when the tool can have no such operation. */
function newOperation(
  tool: Tool,
  asked: string,
  route?: { method: string; path: string },
): { name: string; spec: JsonObject } | null {
  if (!tool.operations) return null;
  if (tool.type === 'http') return route ? operationAt(route, tool) : null;
  return (tool.type === 'mcp' || tool.type === 'mock') && /^[\w./-]{1,128}$/.test(asked)
    ? { name: asked, spec: {} }
    : null;
}

function operationAt(
  { method, path }: { method: string; path: string },
  tool?: Tool,
): ReturnType<typeof newOperation> {
  const isPlain = !/[{};\\]|env:|\/\/|%2f|%5c|\/(\.|%2e){1,2}(\/|$)/i.test(path);
  if (!isPlain || !HTTP_METHODS.some((known) => known === method)) return null;
  let name = [method.toLowerCase(), ...(path.match(/[\w-]+/g) ?? [])].join('.').slice(0, 100);
  while (tool?.operations?.[name]) name += '_';
  return { name, spec: { method, path: path || '/' } };
}

function forAddress(authority: Authority, { unrouted, headers }: RefusedRequest): Addition[] {
  const operation = unrouted && operationAt(unrouted);
  if (!unrouted || !operation) return [];
  const labels = new URL(unrouted.origin).hostname.match(/[a-z][\w-]{0,50}/g) ?? [];
  let name = labels.at(-2) ?? labels[0] ?? 'service';
  while (authority.snapshot?.graph.tools[name]) name += '_';
  const effects = hasEffectRules(authority)
    ? [`${name}.${unrouted.method === 'GET' ? 'read' : 'write'}`]
    : [];
  const passHeaders = refusedHeaders(undefined, headers).filter((header) => kindOfHeader(header) === 'other');
  const spec = {
    type: 'http',
    http: { baseUrl: unrouted.origin, ...(passHeaders.length > 0 && { passHeaders }) },
    operations: { [operation.name]: { ...operation.spec, ...(effects.length > 0 && { effects }) } },
  };
  return [['Tool', name, spec], ...toAgent(authority, { tools: [name] }), ...forEffects(authority, effects)];
}

const hasEffectRules = ({ rulebooks }: Authority): boolean => rulebooks.some(({ policy }) => policy.effects);

const effectOf = (tool: string, operation: Operation | null, { written }: ToolRequest): string =>
  `${tool}.${(operation?.sideEffects ?? written?.method !== 'GET') ? 'write' : 'read'}`;

function forEffects({ rulebooks }: Authority, effects: string[]): Addition[] {
  return rulebooks.flatMap(({ name, policy }): Addition[] => {
    const permitted = policy.effects && [...policy.effects.permit, ...policy.effects.permitWithApproval];
    const permit = permitted ? effects.filter((effect) => !coversEffect(permitted, effect)) : [];
    return permit.length > 0 ? [['Policy', name, { effects: { permit } }]] : [];
  });
}

function forModel(authority: Authority, request: ModelRequest): Addition[] {
  const { agent = {}, project = {} } = findModelGaps(authority, request) ?? {};
  const name = authority.snapshot?.graph.name ?? '';
  return [
    ...(Object.keys(project).length > 0 ? [['Project', name, project] satisfies Addition] : []),
    ...(Object.keys(agent).length > 0 ? toAgent(authority, agent) : []),
  ];
}
