// The dashboard bundles this file too, so it imports nothing.

export type RuntimeName = 'PYTHON' | 'NODE';
type ByRuntime<T> = Record<RuntimeName, T>;

/** The files that are code, as opposed to data. */
export const SOURCE_FILE: ByRuntime<RegExp> = { PYTHON: /\.py$/, NODE: /\.([cm]?[jt]s|[jt]sx)$/ };

/** The file that runs as the agent, unless a deploy or the project names another. */
export const ENTRYPOINT: ByRuntime<string> = { PYTHON: 'agent.py', NODE: 'agent.ts' };

/** The file that lists its dependencies. */
export const REQUIREMENTS_FILE: ByRuntime<string> = { PYTHON: 'requirements.txt', NODE: 'package.json' };
