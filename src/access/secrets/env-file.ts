import { throwFaults, type Fault } from '../../platform/index.js';

export interface EnvEntry {
  name: string;
  value: string;
  line: number;
}

const MAX_FAULTS = 20;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=/;
const IGNORED = /^\s*(#|$)/;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', '"': '"', '\\': '\\' };
const AS_IT_IS = 'Put the value in single quotes, which keep it as it is.';

/**
 * Reads a `.env` file. The format has no standard, and its libraries skip a line that they do not understand, or cut
 * a value short, without a word. A secret cannot be read back to notice that, so what they disagree on is refused.
 * No message quotes the file.
 */
export function readEnvFile(text: string): EnvEntry[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const entries = new Map<string, EnvEntry>();
  const faults: Fault[] = [];
  for (let index = 0; index < lines.length && faults.length < MAX_FAULTS; index++) {
    const [line, written = ''] = [index + 1, lines[index]];
    const refuse = (problem: string): void =>
      void faults.push({ code: 'INVALID_INPUT', message: `Line ${line}: ${problem}`, field: 'text', line });
    if (IGNORED.test(written)) continue;
    const [head, name] = ASSIGNMENT.exec(written) ?? [];
    if (head === undefined || name === undefined) {
      refuse(
        'This is not NAME=value. A name has letters, digits and "_", and a value of several lines needs quotes.',
      );
      continue;
    }
    const rest = written.slice(head.length);
    const {
      value,
      problem,
      last = index,
    } = /^\s*['"]/.test(rest) ? readQuoted(lines, index, rest) : readBare(rest);
    const earlier = entries.get(name);
    if (problem) refuse(problem);
    else if (earlier && earlier.value !== value)
      refuse(`${name} has another value on line ${earlier.line}. Keep one.`);
    else entries.set(name, { name, value, line });
    index = last;
  }
  throwFaults(faults);
  return [...entries.values()];
}

interface Reading {
  value: string;
  problem?: string;
  /** The index of its last line. */
  last?: number;
}

const expansionIn = (text: string): string | undefined =>
  /\$[{(]|^\$[A-Z_][A-Z\d_]*$/.test(text)
    ? `This refers to a variable or a command. Write the value itself. If it is plain text: ${AS_IT_IS}`
    : undefined;

function readBare(rest: string): Reading {
  const value = (rest.split(/\s#/)[0] ?? '').trim();
  if (value.includes('#')) return { value, problem: `This "#" may or may not begin a comment. ${AS_IT_IS}` };
  if (/^[`“”‘’„]/.test(value))
    return { value, problem: `This begins with a mark that is no plain quote. ${AS_IT_IS}` };
  return { value, problem: expansionIn(value) };
}

function readQuoted(lines: string[], first: number, rest: string): Reading {
  const opened = rest.trimStart();
  const isLiteral = opened.startsWith("'");
  const parts: string[] = [];
  for (let last = first; last < lines.length; last++) {
    const text = last === first ? opened.slice(1) : (lines[last] ?? '');
    const end = isLiteral ? text.indexOf("'") : text.replace(/\\./g, '__').indexOf('"');
    parts.push(end === -1 ? text : text.slice(0, end));
    if (end === -1) continue;
    const value = parts.join('\n');
    if (!IGNORED.test(text.slice(end + 1)))
      return { value, last, problem: 'There is more after the closing quote.' };
    return { last, ...(isLiteral ? { value } : unescape(value)) };
  }
  return { value: '', last: lines.length, problem: 'This quote is never closed.' };
}

function unescape(text: string): Reading {
  let problem = expansionIn(text);
  const value = text.replace(/\\(.)/gs, (whole, letter: string) => {
    if (!(letter in ESCAPES)) problem = `This "\\" may or may not begin an escape. ${AS_IT_IS}`;
    return ESCAPES[letter] ?? whole;
  });
  return { value, problem };
}

/** What is wrong with a value that was copied out of such a file along with its name or its quotes. */
export function wrappingOf(name: string, value: string): string | null {
  const assigned = value.split(/[\r\n\uFEFF]/).flatMap((line) => ASSIGNMENT.exec(line)?.[1] ?? []);
  // Base64 ends in "=", and connection strings and cookies hold one, so another name has to look like a variable's.
  const isOtherLine = /^[\s\uFEFF]*(export +\w+|[A-Z][A-Z\d]*(_[A-Z\d]+)+) *= *[^=\s]/.test(value);
  if (assigned.includes(name) || isOtherLine)
    return 'This is a whole NAME=value line. Give the value alone, or use `pawl secrets import`.';
  return /^("[^"]*"|'[^']*')$/.test(value.trim()) ? 'This value is in quotes. Give it without them.' : null;
}
