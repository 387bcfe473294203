import type { Fault, Json } from '../platform/pure.js';
import type { Hydrated } from './artifacts/hydrate.js';
import { hostedAgentOf, policyOf } from './graph/graph.js';

/** What the snapshot has against the result of a hosted agent's run. */
export async function checkAgentOutput(
  pinned: Hydrated | null,
  name: string,
  output: Json,
): Promise<Fault[]> {
  const agent = pinned && hostedAgentOf(pinned.graph, name);
  if (!agent) return [];
  const code = 'OUTPUT_INVALID';
  const mustBeStructured =
    agent.constraints.requireStructuredOutput ||
    policyOf(pinned.graph, agent)?.execution.requireStructuredOutput;
  if (mustBeStructured && (typeof output !== 'object' || output === null)) {
    return [{ code, message: 'requireStructuredOutput is set, so the output must be an object or a list.' }];
  }
  return pinned.validator.check(agent.output?.schema, output, { code, name: 'output' });
}
