import { hostedAgentOf, type ProjectGraph } from './graph.js';

/** Every agent that runs of these agents may start, themselves or through their children. */
export function reachableAgents(graph: ProjectGraph, from: Iterable<string>): Set<string> {
  const startedBy = (name: string): string[] => hostedAgentOf(graph, name)?.agents ?? [];
  const reached = new Set([...from].flatMap(startedBy));
  for (const name of reached) for (const next of startedBy(name)) reached.add(next);
  return reached;
}
