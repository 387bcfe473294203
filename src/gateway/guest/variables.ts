import { hostedAgentOf, modelOf, modelsOf, type Hydrated, type Provider } from '../../projects/index.js';
import { Runtime } from '../../runtimes/index.js';

const KEY = 'pawl-adds-the-real-key';

/** An agent's own variables, and those that point the vendors' SDKs at the gateway. None holds a secret. */
export function agentVariables(
  origin: string,
  snapshot: Hydrated | null,
  { name, runtime }: { name: string; runtime: Runtime },
): Record<string, string> {
  const agent = snapshot && hostedAgentOf(snapshot.graph, name);
  const types = agent ? modelsOf(agent).map((model) => modelOf(snapshot.graph, model)?.provider.type) : [];
  const has = (...wanted: Provider['type'][]): boolean => wanted.some((type) => types.includes(type));
  // The gateway takes each API below it, whether an SDK adds a version of its own or leaves that to the variable.
  const url = `${origin}/v1`;
  return {
    OPENAI_API_KEY: KEY,
    // Azure's client for Node takes this one for its own, and then refuses an endpoint.
    ...(!(has('azure') && runtime === Runtime.NODE) && { OPENAI_BASE_URL: url }),
    ...(has('azure') && { AZURE_OPENAI_ENDPOINT: url }),
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: url,
    ...(has('azure', 'mock') && { AZURE_OPENAI_API_KEY: KEY, AZURE_API_KEY: KEY }),
    ...(has('gemini', 'mock') && {
      GEMINI_API_KEY: KEY,
      GOOGLE_GENERATIVE_AI_API_KEY: KEY,
      GOOGLE_GEMINI_BASE_URL: url,
    }),
    AWS_ACCESS_KEY_ID: KEY,
    AWS_SECRET_ACCESS_KEY: KEY,
    ...agent?.env,
  };
}
