import type { ProjectGraph } from './graph.js';
import { describeSite, templateSites, type Site } from './sites.js';
import { secretNamesIn } from './templates.js';

const SENSITIVE = / (authorization|auth|api ?key|access key|token|secret|password|bearer|cookie) /;
const ADVICE =
  'A snapshot is kept for good, so write env:NAME and store the value with `pawl secrets set NAME`. ' +
  'If it is no secret, write it as { literal: ... }.';

/** One warning for each value that looks like a secret. It names the place, and never the value. */
export function scanLiteralSecrets(graph: ProjectGraph): string[] {
  return findLiteralSecrets(graph).map(({ site, message }) => `${describeSite(site)}: ${message}`);
}

export function findLiteralSecrets(graph: ProjectGraph): { site: Site; message: string }[] {
  return [...templateSites(graph)].flatMap(({ template, role, ...site }) => {
    if (typeof template !== 'string') return [];
    const found =
      role === 'url'
        ? secretsInUrl(template)
        : isSecret(String(site.path.at(-1)), template)
          ? ['This value']
          : [];
    return found.map((what) => ({ site, message: `${what} looks like a secret. ${ADVICE}` }));
  });
}

function secretsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { username, password, search } = new URL(text);
  // The query is read as it was written, because `env%3AX` is no reference.
  const names = search
    .slice(1)
    .split('&')
    .flatMap((pair) => {
      const [name = ''] = new URLSearchParams(pair).keys();
      return pair.includes('=') && isSecret(name, pair.slice(pair.indexOf('=') + 1)) ? [name] : [];
    });
  return [
    ...(username || password ? ['The part before "@"'] : []),
    ...names.map((name) => `The query parameter "${name}"`),
  ];
}

function isSecret(name: string, value: string): boolean {
  const spellings = [name, name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')];
  const sensitive = spellings.some((words) =>
    SENSITIVE.test(` ${words.toLowerCase().replace(/[^a-z]+/g, ' ')} `),
  );
  return sensitive && !/^-?\d+(\.\d+)?$/.test(value) && secretNamesIn(value).length === 0;
}
