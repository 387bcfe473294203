import { addressBookOf, breakTie, contendersFor, holds, type Callee } from '../graph/addresses.js';
import { hostedAgentOf, type AgentSpec, type ProjectGraph } from '../graph/graph.js';
import { Severity } from './risk.js';
import { finding, type Finding } from './rules.js';

const describe = (callees: Callee[]): string =>
  callees.map(({ kind, name }) => `${kind} "${name}"`).join(' or ');

/**
 * For an agent's name, the addresses whose requests now reach something else than they did. Taking away a tool, a host
 * or a grant can do that, though each of those only narrows by itself.
 */
export function reroutingRule(was: ProjectGraph, is: ProjectGraph): (agent: string) => Finding[] {
  const places = [...new Set([...placesOf(was), ...placesOf(is)])].flatMap((place) => {
    const url = URL.parse(place);
    if (!url) return [];
    const [before = [], after = []] = [was, is].map((graph) => contendersFor(graph, url, url.pathname));
    const isSettled = before.length === 1 && describe(before) === describe(after);
    return before.length === 0 || isSettled ? [] : [{ place, before, after }];
  });
  return (name) => {
    const [had, has] = [hostedAgentOf(was, name), hostedAgentOf(is, name)];
    if (!had || !has) return [];
    return places.flatMap(({ place, before, after }) => {
      const [from, to] = [describe(breakTie(before, had)), breakTie(after, has)];
      if (!arrives(to, has) || from === describe(to)) return [];
      const what = `has its requests to ${place} sent to ${describe(to)}, in place of ${from}`;
      return [finding(Severity.HIGH, 'endpoint', what, from, describe(to))];
    });
  };
}

const arrives = ([only, another]: Callee[], agent: AgentSpec): boolean =>
  only !== undefined && !another && holds(agent, only);

function* placesOf(graph: ProjectGraph): Generator<string> {
  const { urls, hosts } = addressBookOf(graph);
  for (const { address } of [...urls.values()].flat()) yield address.origin + address.pathname;
  for (const { host } of hosts) yield `https://${host}/`;
}
