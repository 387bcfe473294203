// The dashboard bundles this file too, so it imports nothing.

type ByRuntime<T> = Record<'PYTHON' | 'NODE', T>;

/** The file that runs as the agent. */
export const ENTRYPOINT: ByRuntime<string> = { PYTHON: 'agent.py', NODE: 'agent.ts' };

/** The file that lists its dependencies. */
export const REQUIREMENTS_FILE: ByRuntime<string> = { PYTHON: 'requirements.txt', NODE: 'package.json' };
