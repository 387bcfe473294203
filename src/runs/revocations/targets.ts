import { suggest } from '../../platform/index.js';
import {
  callName,
  DEFAULT_OPERATION,
  modelOf,
  modelsOf,
  operationNames,
  operationOf,
  parseGrant,
  type CallName,
  type ProjectGraph,
  type Tool,
} from '../../projects/index.js';

/** A tool, a call or a family of calls, a model, or a listing: each as the Authority page or the journal names it. */
export const TARGET =
  /^((list\.)?[\w-]{1,100}|tool\.[\w-]{1,100}\.([^\s*\p{C}]{1,400}(\.\*)?|\*)|(model\.|[\w-]{1,100}\/)[^\s*\p{C}]{1,400})$/u;

export function coversCall(target: string, call: CallName, tool: Tool | undefined): boolean {
  if (target === call.tool || target === callName(call)) return true;
  // `get.*` has `get` in it, which is the base URL itself. A POST to that goes by another name.
  const isPostToBase = tool?.type === 'http' && !tool.operations && call.operation === DEFAULT_OPERATION;
  const name = callName(isPostToBase ? { ...call, operation: 'post' } : call);
  return target.endsWith('.*') && `${name}.`.startsWith(target.slice(0, -1));
}

export const coversListing = (target: string, tool: string): boolean =>
  [tool, `list.${tool}`, callName({ tool, operation: '*' })].includes(target);

/** The journal names a model as the agent did: with its provider, or by its id alone. */
export const coversModel = (target: string, name: string, id: string): boolean =>
  [name, `model.${name}`, `model.${id}`].includes(target);

/** Whether a run with this snapshot could make a call that the target covers. */
export function matchesSomething(target: string, graph: ProjectGraph): boolean {
  const { tool: name, operation } = parseGrant(target);
  const tool = graph.tools[name];
  if (tool && operation !== undefined) {
    // An open tool has no end of operations, so the family is tried with one of its members.
    const candidates = [...operationNames(tool), operation.replace(/\*$/, 'any')];
    return candidates.some(
      (each) => operationOf(tool, each) && coversCall(target, { tool: name, operation: each }, tool),
    );
  }
  return (
    Object.entries(graph.tools).some(([each, { type }]) =>
      type === 'mcp' ? coversListing(target, each) : target === each,
    ) || modelsIn(graph).some((each) => coversModel(target, each, modelOf(graph, each)?.id ?? each))
  );
}

/** What its author may have meant by a target that matches nothing. */
export function hintFor(target: string, graph: ProjectGraph): string {
  const { tool: name, operation = '' } = parseGrant(target);
  const tool = graph.tools[name];
  if (!tool) return suggest(name, [...Object.keys(graph.tools), ...modelsIn(graph)]);
  return tool.operations
    ? suggest(operation, operationNames(tool))
    : 'On an open tool, name a method and a path, as in "get.orders" or "get.orders.*".';
}

const modelsIn = ({ agents }: ProjectGraph): string[] => [
  ...new Set(Object.values(agents).flatMap(modelsOf)),
];
