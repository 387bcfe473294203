import { posix } from 'node:path';
import type { FileTree } from '../../platform/storage/index.js';
import { PYPROJECT } from '../../runtimes/index.js';
import type { RequirementLimits } from '../requirement-limits.js';
import { extrasIn, type RequirementList } from './requirement-list.js';

/** Those of Python's `splitlines`, which pip uses. */
// eslint-disable-next-line no-control-regex
const LINE_END = /\r\n?|[\n\v\f\x1c-\x1e\x85\u2028\u2029]/;
const COMMENT = /(^|\s)#.*$/;
const INCLUDE = /^(?:-r\s*|--requirement[\s=]+)(\S.*)$/;
/** These ask for what every build does anyway. */
const NEEDLESS_OPTION = /^--(require-hashes|prefer-binary|only-binary)\b/;
const HASH_OPTION = /--hash[\s=]+sha256:([\da-f]{64})\b/gi;
/** The project itself, with or without extras, as `uv export` writes it. */
const OWN_PROJECT = /^(?:(?:-e|--editable)[\s=]*)?\.\/?(\[[\w\s,.-]*\])?$/;

/** Splits a requirements file as pip does. If a line names the project itself, it returns that line's extras. */
export function addRequirementsFile(
  list: RequirementList,
  files: FileTree,
  limits: RequirementLimits,
  first: string,
): string[] | undefined {
  let ownExtras: string[] | undefined;
  // A set's iterator also visits what is added on the way, and never visits a file twice.
  const included = new Set([first]);

  for (const file of included) {
    for (const { text, line } of logicalLines(limits.read(files, file))) {
      const place = { file, line };
      const include = INCLUDE.exec(text)?.[1];
      if (include) {
        const path = posix.join(posix.dirname(file), include.replaceAll('\\', '/'));
        if (files.has(path)) included.add(path);
        else
          list.refuse(
            "-r can only name one of the agent's own files, and this one is not among them.",
            place,
          );
        continue;
      }
      if (NEEDLESS_OPTION.test(text)) continue;
      const hashes = [...text.matchAll(HASH_OPTION)].map(([, hash = '']) => hash.toLowerCase());
      const requirement = text.replace(HASH_OPTION, '').trim();
      const option = /(?:^|\s)(--[a-z-]{1,40}|-[a-z]|(?<=^)-)/i.exec(requirement)?.[1];
      if (OWN_PROJECT.test(text) && files.has(PYPROJECT)) {
        ownExtras = [...(ownExtras ?? []), ...extrasIn(text)];
      } else if (option === '--hash' || !requirement) {
        list.refuse(
          '--hash takes sha256: and 64 hex digits, and follows its requirement after a "\\".',
          place,
        );
      } else if (option) {
        list.refuse(
          `The option ${option} is not supported: packages come from Pawl's mirror alone. Remove it.`,
          place,
        );
      } else {
        list.add(requirement, place, hashes);
      }
    }
  }
  return ownExtras;
}

/** Joins continued lines and drops comments. Each result has the number of its first line. */
function* logicalLines(content: string): Generator<{ text: string; line: number }> {
  let parts: string[] = [];
  for (const [index, raw] of [...content.split(LINE_END), ''].entries()) {
    const physical = raw.trimEnd();
    const continues = physical.endsWith('\\') && !physical.trimStart().startsWith('#');
    parts.push(continues ? physical.slice(0, -1) : ` ${physical}`.slice(physical.startsWith('#') ? 0 : 1));
    if (continues) continue;
    const text = parts.join('').replace(COMMENT, '').trim();
    if (text) yield { text, line: index + 2 - parts.length };
    parts = [];
  }
}
