// A Python requirement, as PEP 508 writes it. pip has a parser for these, but offers it to nobody else.
import { satisfies, valid, validRange } from '@renovatebot/pep440';
import { normalizePythonName } from '../../runtimes/index.js';

/** The value of each variable that a marker may name. */
export type MarkerValues = Record<string, string>;

export interface PythonRequirement {
  name: string;
  range: string;
  /** Without its marker. */
  spec: string;
  applies: boolean;
}

const NAME = /^[a-z\d]([\w.-]*[a-z\d])?$/i;
const PARTS = /^([\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?:\(([^;]*)\)\s*|([^;]*))(?:;(.*))?$/s;
const MARKER_TOKEN = /"[^"]*"|'[^']*'|not\s+in\b|[\w.]+|[<>=!~]+|\S/g;

const TEXT_COMPARISONS = new Map<string, (left: string, right: string) => boolean>([
  ['in', (left, right) => right.includes(left)],
  ['not in', (left, right) => !right.includes(left)],
  ['==', (left, right) => left === right],
  ['===', (left, right) => left === right],
  ['!=', (left, right) => left !== right],
  ['<', (left, right) => left < right],
  ['<=', (left, right) => left <= right],
  ['>', (left, right) => left > right],
  ['>=', (left, right) => left >= right],
]);

export const hasMarker = (text: string): boolean => text.includes(';');

/** Throws a `SyntaxError` that says what is wrong. */
export function parseRequirement(text: string, values: MarkerValues): PythonRequirement {
  const [, written = '', extrasText = '', enclosed, bare = '', marker] = PARTS.exec(text.trim()) ?? [];
  const extras = listed(extrasText);
  for (const each of [written, ...extras])
    if (!NAME.test(each)) throw new SyntaxError(`"${each}" is not the name of a package or an extra.`);
  const clauses = listed(enclosed ?? bare);
  for (const clause of clauses)
    if (!validRange(clause)) throw new SyntaxError(`"${clause}" is not a range of versions, such as >=1.2.`);
  const [name, range] = [normalizePythonName(written), clauses.join(',').replace(/\s/g, '')];
  const spec = `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}${range}`;
  return { name, range, spec, applies: marker === undefined || holds(marker, { extra: '', ...values }) };
}

const listed = (text: string): string[] =>
  [...new Set(text.split(',').map((each) => each.trim()))].filter(Boolean).sort();

function holds(marker: string, values: MarkerValues): boolean {
  const tokens: string[] = marker.match(MARKER_TOKEN) ?? [];
  const take = (token: string): boolean => tokens[0] === token && !!tokens.shift();
  const unexpected = (token?: string): SyntaxError =>
    new SyntaxError(token ? `Its marker cannot have ${token} there.` : 'Its marker ends too soon.');

  function value(): string {
    const token = tokens.shift() ?? '';
    if (/^(["']).*\1$/s.test(token)) return token.slice(1, -1);
    // Older packages spell some of the variables so.
    const variable = token.replace('.', '_').replace(/^python_impl/, 'platform_python_impl');
    if (!Object.hasOwn(values, variable)) throw unexpected(token);
    return values[variable] as string;
  }

  function comparison(): boolean {
    const [left, operator = '', right] = [value(), tokens.shift()?.replace(/\s+/, ' '), value()];
    if (/^[<>=!~]/.test(operator) && valid(left) && validRange(`${operator} ${right}`))
      return satisfies(left, `${operator} ${right}`, { prereleases: true });
    const compare = TEXT_COMPARISONS.get(operator);
    if (!compare) throw unexpected(operator);
    return compare(left, right);
  }

  function term(): boolean {
    if (!take('(')) return comparison();
    const result = anyOf();
    if (!take(')')) throw unexpected(tokens[0]);
    return result;
  }

  function joinedBy(word: string, part: () => boolean): boolean[] {
    const results = [part()];
    while (take(word)) results.push(part());
    return results;
  }
  const allOf = (): boolean => joinedBy('and', term).every(Boolean);
  const anyOf = (): boolean => joinedBy('or', allOf).some(Boolean);

  const result = anyOf();
  if (tokens.length > 0) throw unexpected(tokens[0]);
  return result;
}
