import type { Files } from '../test/support/folders.js';
import { projectOf } from '../test/support/project.js';

const numbered = <T>(count: number, entry: (n: number) => [string, T]): Record<string, T> =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));

/** Every file is new, so nothing that an earlier sample stored can help. */
export function modules(count: number, extension: 'py' | 'ts'): Files {
  const line = (n: number): string =>
    `${extension === 'ts' ? 'export const ' : ''}value${n} = ${Math.random()}\n`;
  const source = (): string => Array.from({ length: 40 }, (_, n) => line(n)).join('');
  return {
    ...numbered(count - 1, (n) => [`lib/part${n % 20}/m${n}.${extension}`, source()]),
    [`agent.${extension}`]: source(),
  };
}

/** Agents, tools, policies and workflows in equal numbers. Each agent has a schema of its own. */
export function project(resources: number, maxTotalCostUsd: number): Files {
  const each = (spec: (name: string) => object) => numbered(resources / 4, (n) => [`r${n}`, spec(`r${n}`)]);
  const operations = { 'get.items': {}, 'post.items': {} };
  return projectOf({
    agents: each((name) => ({
      model: 'mock/m',
      policy: name,
      tools: [name],
      input: { schema: { required: [name] } },
    })),
    tools: each((name) => ({ type: 'http', http: { baseUrl: `https://example.com/${name}` }, operations })),
    policies: each((name) => ({ execution: { maxTotalCostUsd }, approvals: { requiredFor: [name] } })),
    workflows: each((name) => ({ steps: [{ id: 'only', agent: name }] })),
  });
}

export const printing = (lines: number): Files => ({
  'agent.py': `for _ in range(${lines}): print("x" * 99)`,
});
export const LOG_LINES = 160_000;
