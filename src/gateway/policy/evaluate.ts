import { suggest } from '../../platform/index.js';
import {
  callableOperation,
  coversEffect,
  grantsCover,
  parseCall,
  parseGrant,
  type Hydrated,
  type Operation,
} from '../../projects/index.js';
import { coversCall, coversListing, roundUsd } from '../../runs/index.js';
import type { ListingRequest, OutwardRequest, ToolRequest } from '../call.js';
import { evaluateModel } from '../models/evaluate-model.js';
import { findStatementFault } from '../postgres/arguments.js';
import { findHeaderFault } from '../requests/headers.js';
import { findPathFault } from '../tools/http-path.js';
import { findPageFault } from '../tools/web-page.js';
import type { Authority, Rulebook } from './authority.js';
import { deny, notGranted, revocationOf, type Denial } from './denial.js';
import { gateOf } from './gate.js';
import type { Permit, ToolPermit } from './permit.js';

/** In US dollars. */
export type Spent = Record<Rulebook['over'], number>;

/** All that a verdict depends on besides the snapshot. */
export interface Circumstances {
  /** The targets of the revocations that bind the run. */
  revoked: readonly string[];
  spent: Spent;
}

export type Verdict = Permit | Denial;

/** Decides a new call, by whichever route it came. */
export async function evaluate(
  authority: Authority,
  request: OutwardRequest,
  { revoked, spent }: Circumstances,
): Promise<Verdict> {
  if (request.kind === 'refused') return deny(request.code, request.fault);
  const verdict =
    request.kind === 'tool'
      ? await evaluateTool(authority, request, revoked)
      : request.kind === 'model'
        ? evaluateModel(authority, request, revoked)
        : evaluateListing(authority, request, revoked);
  if (verdict.kind === 'denial') return verdict;
  return findOverspend(authority, spent, verdict.kind === 'model') ?? verdict;
}

/** A budget that is exactly used up stops only what would cost more. */
export function findOverspend({ rulebooks }: Authority, spent: Spent, wouldSpend = false): Denial | null {
  for (const { name, policy, over } of rulebooks) {
    const { maxTotalCostUsd: limit = Infinity } = policy.execution;
    const usd = roundUsd(spent[over]);
    if (usd > limit || (wouldSpend && usd === limit)) {
      return deny(
        'BUDGET_EXCEEDED',
        `The ${over} has spent $${usd}, and policy "${name}" has maxTotalCostUsd: ${limit}.`,
      );
    }
  }
  return null;
}

/** Why the caller may not make this call with any arguments, or else what holds for it. */
export function evaluateName(
  authority: Authority,
  uses: string,
  revoked: readonly string[],
): ToolPermit | Denial {
  const { snapshot, grants, rulebooks } = authority;
  const name = parseCall(uses);
  const tool = name ? snapshot?.graph.tools[name.tool] : undefined;
  if (name && revoked.some((target) => coversCall(target, name, tool))) return revocationOf(uses);
  if (!name || !snapshot || !grantsCover(grants, name)) return notGranted(authority, uses, grants);
  const operation = callableOperation(snapshot, name);
  if (!tool || !operation) {
    const listed = snapshot.boundary.get(name.tool);
    const hint = listed
      ? suggest(name.operation, [...listed.keys()])
      : 'On an open tool, name a method and a plain path below the base URL, as in "get.orders".';
    return deny(
      'NOT_IN_MANIFEST',
      `The manifest has no operation "${name.operation}" of "${name.tool}". ${hint}`,
    );
  }
  const policies = rulebooks.map(({ policy }) => policy);
  return (
    findForbiddenEffect(rulebooks, uses, operation) ?? {
      kind: 'tool',
      name,
      tool,
      operation,
      gate: gateOf(policies, name, operation),
    }
  );
}

async function evaluateTool(
  authority: Authority,
  request: ToolRequest,
  revoked: readonly string[],
): Promise<Verdict> {
  const verdict = evaluateName(authority, request.uses, revoked);
  if (verdict.kind === 'denial' || !authority.snapshot) return verdict;
  const { tool } = verdict;
  const fault =
    request.fault ??
    findReadingFault(authority, verdict, request) ??
    (await findSchemaFault(authority.snapshot, verdict, request));
  if (fault) return deny('ARGUMENTS_INVALID', `${request.uses}: ${fault}`);
  const stray =
    (tool.type === 'web' ? findPageFault(tool, request.args.url) : findPathFault(verdict, request)) ??
    findHeaderFault(tool, request.headers);
  return stray ? deny(stray.code, `${request.uses}: ${stray.message}`) : verdict;
}

/** A request is sent as it was written, so whoever checks its arguments has to read them as the tool will. */
function findReadingFault(
  { grants }: Authority,
  { tool, name, operation: { schema, route }, gate }: ToolPermit,
  { written }: ToolRequest,
): string | undefined {
  if (!written) return undefined;
  const { encoding, path, doubt } = written;
  if (!tool.operations && /%2f/i.test(path) && !grants.includes(name.tool))
    return 'With an encoded slash it may be another request than the one granted. Grant the whole tool.';
  if (route?.body && encoding !== 'none' && encoding !== route.body)
    return `Its body must be ${route.body === 'json' ? 'a JSON object' : 'a form'}.`;
  if (schema !== undefined && encoding === 'opaque')
    return 'It has a schema, so its body must be a JSON object or a form.';
  return schema !== undefined || gate ? doubt : undefined;
}

async function findSchemaFault(
  { validator }: Hydrated,
  { operation }: ToolPermit,
  request: ToolRequest,
): Promise<string> {
  const faults = await validator.check(operation.schema, request.args, {
    code: 'ARGUMENTS_INVALID',
    name: 'arguments',
  });
  const unfit = operation.statement && findStatementFault(operation.statement, request.args);
  return faults.map(({ message }) => message).join(' ') || (unfit ?? '');
}

function findForbiddenEffect(rulebooks: Rulebook[], uses: string, { effects }: Operation): Denial | null {
  for (const { name, policy } of rulebooks) {
    if (!policy.effects) continue;
    const permitted = [...policy.effects.permit, ...policy.effects.permitWithApproval];
    const effect = effects.find((each) => !coversEffect(permitted, each));
    if (effect === undefined && effects.length > 0) continue;
    const cause = effect === undefined ? 'declares no effects' : `has the effect "${effect}"`;
    return deny('EFFECT_NOT_PERMITTED', `${uses} ${cause}, which policy "${name}" does not permit.`);
  }
  return null;
}

function evaluateListing(
  authority: Authority,
  { tool: name }: ListingRequest,
  revoked: readonly string[],
): Verdict {
  if (revoked.some((target) => coversListing(target, name))) return revocationOf(name);
  const tool = authority.snapshot?.graph.tools[name];
  if (!tool || !authority.grants.some((grant) => parseGrant(grant).tool === name))
    return notGranted(authority, name, authority.grants);
  return authority.snapshot?.boundary.has(name)
    ? { kind: 'listing', name, tool }
    : deny('NOT_IN_MANIFEST', `The manifest has no tool "${name}".`);
}
