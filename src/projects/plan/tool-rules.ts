import { matchesHost } from '../../platform/pure.js';
import type { SchemaRef, Table, Template, Tool } from '../graph/graph.js';
import { operationOf, type Operation } from '../graph/operations.js';
import { DEFAULT_OPERATION, mayOverlap } from '../graph/routes.js';
import { Severity } from './risk.js';
import {
  always,
  anyChange,
  below,
  ceiling,
  describes,
  entries,
  fields,
  finding,
  judgedElsewhere,
  members,
  never,
  optional,
  safestWhen,
  type Finding,
  type Rule,
} from './rules.js';

const { LOW, HIGH } = Severity;

const endpoint = anyChange(HIGH, 'endpoint');
const headers = entries<Template>(endpoint);
export const passHeaders: Rule<string[] | undefined> = (before = [], after = []) =>
  members('endpoint', before, after, { toGain: never, toLose: always });
const retry = fields<Tool['retry']>({ maxAttempts: ceiling('budget'), backoff: anyChange(HIGH, 'budget') });

export function toolRule(schema: Rule<SchemaRef | undefined>): Rule<Tool> {
  const operation = fields<Operation>({
    description: describes,
    // With an effect fewer, a call may pass a policy or an approval that used to stop it.
    effects: (before, after) => members('effect', before, after, { toGain: never, toLose: never }),
    schema,
    route: endpoint,
    statement: endpoint,
    idempotent: safestWhen(false, 'safety'),
    trusted: safestWhen(false, 'safety'),
    sideEffects: safestWhen(true, 'safety'),
    requiresApproval: safestWhen(true, 'approval'),
  });
  const operations: Rule<Table<Operation>> = (had, has) => {
    const routes = Object.values(has).flatMap(({ route }) => route ?? []);
    return entries<Operation>((old, now) => {
      // Without `GET /files/secret`, its requests fall to `GET /files/{name}`, whose rules may be laxer.
      const route = now ? undefined : old?.route;
      const fallsThrough = route && routes.some((other) => mayOverlap(route, other));
      return optional('manifest', HIGH, fallsThrough ? HIGH : LOW, operation)(old, now);
    })(had, has);
  };
  return (before, after) => {
    if (before.type !== after.type)
      return [finding(HIGH, 'endpoint', `changes from ${before.type} to ${after.type}`, before, after)];
    return [
      ...transport(before, after),
      ...fields<Pick<Tool, 'retry' | 'safety' | 'operations'>>({
        retry,
        safety: toolSafety,
        operations: judgedElsewhere,
      })(before, after),
      ...below('operations', [
        ...closure(before, after),
        ...operations(...comparedOperations(before, after)),
      ]),
    ];
  };
}

/** The rest of a tool's safety is judged in each operation that it holds for. */
const toolSafety: Rule<Tool['safety']> = ({ trusted: before = false }, { trusted: after = false }) =>
  below('trusted', safestWhen(false, 'safety')(before, after));

function transport(before: Tool, after: Tool): Finding[] {
  if (before.type === 'http' && after.type === 'http') {
    return below(
      'http',
      fields<typeof before.http>({
        baseUrl: endpoint,
        alias: endpoint,
        passHeaders,
        headers,
        auth: endpoint,
      })(before.http, after.http),
    );
  }
  if (before.type === 'mcp' && after.type === 'mcp') {
    return below(
      'mcp',
      fields<typeof before.mcp>({ transport: endpoint, url: endpoint, headers })(before.mcp, after.mcp),
    );
  }
  if (before.type === 'postgres' && after.type === 'postgres') {
    const database = fields<typeof before.postgres>({ url: endpoint, password: endpoint, ca: endpoint });
    return below('postgres', database(before.postgres, after.postgres));
  }
  if (before.type !== 'web' || after.type !== 'web') return [];
  // An old pattern that matches the text of a new one matches every host that the new one does.
  const hosts: Rule<string[]> = (had, has) =>
    members('endpoint', had, has, {
      toGain: (host) => had.some((pattern) => matchesHost(pattern, host)),
      toLose: always,
    });
  return below('web', fields<typeof before.web>({ hosts })(before.web, after.web));
}

function closure({ operations: before }: Tool, { operations: after }: Tool): Finding[] {
  if (before && !after)
    return [finding(HIGH, 'manifest', 'is removed, so any operation can be called', before)];
  return after && !before
    ? [finding(LOW, 'manifest', 'is added, so only these can be called', undefined, after)]
    : [];
}

/** What holds for each operation on either side. Of an open tool, one read and one write stand for all. */
function comparedOperations(before: Tool, after: Tool): [Table<Operation>, Table<Operation>] {
  const declared =
    (before.operations ?? after.operations)
      ? Object.keys({ ...before.operations, ...after.operations })
      : null;
  const names = declared ?? (before.type === 'http' ? [DEFAULT_OPERATION, 'get'] : [DEFAULT_OPERATION]);
  const tableFor = (tool: Tool): Table<Operation> =>
    Object.fromEntries(
      names.flatMap((name) => {
        const operation = operationOf(tool, name);
        return operation ? [[name, operation]] : [];
      }),
    );
  return [tableFor(before), tableFor(after)];
}
