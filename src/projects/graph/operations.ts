import type { OperationSpec, Safety, SchemaRef, Tool } from './graph.js';
import { DEFAULT_OPERATION, nameOfRoute, routeOf, type Route } from './routes.js';

/** What holds for a call, once the operation, its tool and the defaults have had their say. */
export interface Operation extends Safety {
  description?: string;
  effects: string[];
  schema?: SchemaRef;
  /** Whether it may be sent again when its outcome is unknown. */
  idempotent: boolean;
  /** Of an http tool only. */
  route?: Route;
  /** Of a postgres tool only. */
  statement?: string;
}

const UNDECLARED: OperationSpec = { effects: [], safety: {} };

/** Null when the tool has no such operation. */
export function operationOf(tool: Tool, name: string): Operation | null {
  const declared = tool.operations ? tool.operations[name] : UNDECLARED;
  if (!declared) return null;
  const route = tool.type === 'http' ? routeOf(name, declared) : undefined;
  // A second name for one request would be a way around a rule that names the first.
  if (route && !tool.operations && nameOfRoute(route.method, route.path) !== name) return null;
  const isGet = tool.type === 'web' || route?.method === 'GET';
  const safety = { ...tool.safety, ...declared.safety };
  const { trusted = false, sideEffects = !isGet, requiresApproval = sideEffects && !trusted } = safety;
  const { description, effects, schema, statement, idempotent = !sideEffects } = declared;
  return {
    description,
    effects,
    schema,
    route,
    statement,
    idempotent,
    trusted,
    sideEffects,
    requiresApproval,
  };
}

/** The operations that a tool offers to a model loop. */
export function operationNames(tool: Tool): string[] {
  return tool.operations ? Object.keys(tool.operations).sort() : [DEFAULT_OPERATION];
}
