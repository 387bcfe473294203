// Poetry's own way of writing a dependency, as the standard one.
import { isRecord } from '../../platform/index.js';
import { stringsIn, type Table } from '../../runtimes/index.js';

const CLAUSE = /(\^|~=|~|[<>!]=|={1,3}|[<>])?\s*([\w*][\w.*+!-]*)/g;
const SOURCES = ['git', 'path', 'url', 'file'];

export type Translation = { text: string } | { problem: string };

/** `constraint` is a range, or a table that has one. */
export function translate(name: string, constraint: unknown): Translation {
  const table: Table = isRecord(constraint) ? constraint : { version: constraint };
  const source = SOURCES.find((key) => key in table);
  if (source)
    return { problem: `${name} comes from a ${source} source. Name an allowed package and a range.` };
  const { version = '*' } = table;
  if (typeof version !== 'string') return { problem: `The version of ${name} must be a string.` };
  if (version.includes('|'))
    return { problem: `${name} has several ranges, joined by "||". Keep one of them.` };
  const extras = stringsIn(table.extras).join();
  const markers = [
    ...stringsIn(table.markers),
    ...stringsIn(table.platform).map((platform) => `sys_platform == "${platform}"`),
    ...stringsIn(table.python).map(pythonMarker),
  ].filter(Boolean);
  const marker = markers.map((each) => `(${each})`).join(' and ');
  return { text: `${name}${extras && `[${extras}]`}${rangeOf(version)}${marker && `; ${marker}`}` };
}

export const rangeOf = (constraint: string): string =>
  clausesOf(constraint)
    .map((clause) => clause.join(''))
    .join();

function pythonMarker(constraint: string): string {
  const compare = ([operator, version]: [string, string]): string =>
    `${version.split('.').length > 2 ? 'python_full_version' : 'python_version'} ${operator} "${version}"`;
  const alternatives = constraint.split(/\|+/).map((each) => clausesOf(each).map(compare).join(' and '));
  return alternatives.includes('') ? '' : alternatives.join(' or ');
}

function clausesOf(constraint: string): [operator: string, version: string][] {
  return [...constraint.matchAll(CLAUSE)].flatMap(([, operator = '=', version = '']): [string, string][] => {
    if (version === '*') return [];
    if (operator !== '^' && operator !== '~') return [[operator === '=' ? '==' : operator, version]];
    const parts = (/^\d+(\.\d+)*/.exec(version)?.[0] ?? '0').split('.').map(Number);
    // A caret holds the first part that is not 0, and a tilde the second.
    const held = operator === '~' ? 1 : parts.findIndex((part, at) => part > 0 || at === parts.length - 1);
    const ceiling = parts.slice(0, held + 1).map((part, at, all) => part + Number(at === all.length - 1));
    return [
      ['>=', version],
      ['<', ceiling.join('.')],
    ];
  });
}
