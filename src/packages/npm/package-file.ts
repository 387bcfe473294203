import npa from 'npm-package-arg';
import { isRecord, lineAt, messageOf, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { REQUIREMENTS_FILE } from '../../runtimes/index.js';
import type { Declaration, Read, Requirement } from '../installer.js';
import { MAX_SPEC_LENGTH, type RequirementLimits } from '../requirement-limits.js';

const file = REQUIREMENTS_FILE.NODE;

/** Reads `dependencies`. Each declaration's text is `name@spec`. */
export function readPackageFile(files: FileTree, limits: RequirementLimits): Read<Declaration> {
  const content = limits.read(files, file);
  const refuse = (message: string, offset: number): Read<Declaration> => ({
    items: [],
    faults: [{ code: 'UNSUPPORTED', message, file, line: lineAt(content, Math.max(offset, 0)) }],
  });
  let manifest: unknown;
  try {
    manifest = JSON.parse(content.trim() ? content : '{}');
  } catch (error) {
    const problem = messageOf(error);
    return refuse(`${file} is not valid JSON: ${problem}`, Number(/position (\d+)/.exec(problem)?.[1] ?? 0));
  }
  if (!isRecord(manifest)) return refuse(`${file} must hold an object.`, 0);
  if (manifest.overrides) {
    return refuse(
      '"overrides" is not supported. Allow only the versions that you want.',
      content.indexOf('"overrides"'),
    );
  }
  const start = content.indexOf('"dependencies"');
  const dependencies = manifest.dependencies ?? {};
  if (!isRecord(dependencies) || Object.values(dependencies).some((spec) => typeof spec !== 'string')) {
    return refuse('"dependencies" must map each name to a version range, as a string.', start);
  }
  limits.assertCount(Object.keys(dependencies).length, file);
  const misnamed = Object.keys(dependencies).find(
    (name) => !name || name.length > MAX_SPEC_LENGTH || splitSpec(`${name}@`)[0] !== name,
  );
  if (misnamed !== undefined)
    return refuse(
      `"${misnamed.slice(0, 80)}" is not a package's name. Its range goes after the colon.`,
      start,
    );
  const lineOf = keyLines(content, start);
  // The SDK is in every sandbox. A project lists it for its author's own machine.
  const listed = Object.entries(dependencies as Record<string, string>).filter(([name]) => name !== 'pawl');
  const items = listed.map(([name, spec]) => ({
    text: `${name}@${spec}`,
    hashes: [],
    place: { file, line: lineOf.get(name), field: name },
  }));
  return { items, faults: [] };
}

/** The line on which each key first stands, from an offset on. */
function keyLines(content: string, start: number): Map<string, number> {
  const lines = new Map<string, number>();
  let line = lineAt(content, start);
  for (const [, key] of content.slice(start).matchAll(/\r\n?|\n|"([^"\n]{1,214})"\s?:/g)) {
    if (key === undefined) line++;
    else if (!lines.has(key)) lines.set(key, line);
  }
  return lines;
}

/** Splits `name@spec`, minding the `@` of a scope. */
export function splitSpec(text: string): [name: string, spec: string] {
  const at = text.indexOf('@', 1);
  return at === -1 ? [text, '*'] : [text.slice(0, at), text.slice(at + 1)];
}

/** An alias is checked by the package that it really names. */
export function readDependency(declaration: Declaration): Requirement | Fault {
  const [alias, spec] = splitSpec(declaration.text);
  const refuse = (problem: string): Fault => ({
    code: 'UNSUPPORTED',
    message: `${alias}: ${problem}`,
    ...declaration.place,
  });
  if (spec.length > MAX_SPEC_LENGTH) return refuse(`the range is over ${MAX_SPEC_LENGTH} characters long.`);
  const protocol = /^(?!npm:)[a-z+]+:/i.exec(spec)?.[0];
  if (protocol) return refuse(`the "${protocol}" form is not supported. Give a version range.`);
  try {
    const parsed = npa.resolve(alias, spec);
    const { name, type, fetchSpec } = parsed.type === 'alias' ? parsed.subSpec : parsed;
    if (!name || !['version', 'range', 'tag'].includes(type))
      return refuse(`the ${type} form is not supported. Give a version range.`);
    if (type === 'tag' && fetchSpec !== 'latest')
      return refuse(`the tag "${fetchSpec}" is not supported. Give a version range.`);
    const range = type === 'tag' ? '*' : (fetchSpec ?? '*');
    return { ...declaration, name, range, spec: range === '*' ? name : `${name}@${range}` };
  } catch (error) {
    return refuse(messageOf(error));
  }
}
