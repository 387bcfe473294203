import type { Runtime } from '../api/graphql';

export interface Requirement {
  name: string;
  version: string;
}

/** The requirements file with this package pinned, in place of any earlier mention of it. */
export function withRequirement(runtime: Runtime, text: string, requirement: Requirement): string {
  return runtime === 'PYTHON' ? withPin(text, requirement) : withDependency(text.trim() || '{}', requirement);
}

const normalised = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

function withPin(text: string, { name, version }: Requirement): string {
  let found = false;
  // Extras, markers and comments stay. Only the range between them is replaced.
  const pinned = text.replace(
    /^(\ufeff?[ \t]*)([\w.-]+)([ \t]*\[[^\]]*\])?[^;#\\\r\n]*?(?=[ \t]*(?:[;#\\]|--|$))/gm,
    (line, indent: string, written: string, extras: string = '') => {
      if (normalised(written) !== normalised(name)) return line;
      found = true;
      return `${indent}${written}${extras}==${version}`;
    },
  );
  if (found) return pinned;
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  return `${text}${text === '' || text.endsWith('\n') ? '' : lineEnd}${name}==${version}${lineEnd}`;
}

function withDependency(text: string, { name, version }: Requirement): string {
  try {
    const manifest = JSON.parse(text) as { dependencies?: object };
    return `${JSON.stringify({ ...manifest, dependencies: { ...manifest.dependencies, [name]: version } }, null, 2)}\n`;
  } catch (cause) {
    throw new Error('package.json is not valid JSON. Mend it, and then add the package.', { cause });
  }
}
