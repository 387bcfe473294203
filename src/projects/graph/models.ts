import type { AgentSpec, ProjectGraph, Provider } from './graph.js';

/** Azure has none, since each resource has its own. */
export const VENDOR_URLS: Partial<Record<Provider['type'], string>> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com',
  gemini: 'https://generativelanguage.googleapis.com',
};

export interface Model {
  provider: Provider;
  /** What the provider calls it. It may hold further slashes. */
  id: string;
}

/** Null when the name's namespace is no provider of the graph. */
export function modelOf({ providers }: Pick<ProjectGraph, 'providers'>, name: string): Model | null {
  const [namespace = '', ...id] = name.split('/');
  const provider = providers[namespace];
  return provider ? { provider, id: id.join('/') } : null;
}

/** The names of all the models that an agent may call. */
export function modelsOf({ model, models }: AgentSpec): string[] {
  return model === undefined ? models : [...new Set([model, ...models])];
}
