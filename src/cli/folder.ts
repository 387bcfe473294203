import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import ignore, { type Ignore } from 'ignore';
import { toUpload } from '../platform/storage/to-upload.js';
import { CliError, EXIT } from './cli-error.js';

export type Upload = ReturnType<typeof toUpload>;

/** Secrets, history and installed packages are never part of an agent, whatever .gitignore says. */
const NEVER = ignore().add([
  '.env',
  '.env.*',
  '.git',
  '.venv',
  'venv/',
  'node_modules',
  '__pycache__',
  '.pawl',
  '.DS_Store',
]);
/** Far past any version's limit: this is the wrong folder, and reading it would only fill memory. */
const MAX_BYTES = 256 * 2 ** 20;

type Rules = { base: string; patterns: Ignore }[];

/** The files of a folder that are meant for upload, by path. */
export async function readFolder(folder: string): Promise<Upload[]> {
  if (!existsSync(folder) || !(await stat(folder)).isDirectory()) {
    throw CliError.of('NO_FOLDER', `${folder} is not a folder.`, EXIT.usage);
  }
  const root = await realpath(folder);
  const uploads: Upload[] = [];
  let bytes = 0;
  for await (const path of walk(root, '', [])) {
    bytes += (await stat(join(root, path))).size;
    if (bytes > MAX_BYTES)
      throw CliError.of(
        'LIMIT_EXCEEDED',
        `${folder} holds over 256 MiB. List what is not needed in .gitignore.`,
      );
    uploads.push(toUpload(path, await readFile(join(root, path))));
  }
  return uploads;
}

async function* walk(root: string, base: string, outer: Rules): AsyncGenerator<string> {
  const listed = await readFile(join(root, base, '.gitignore')).catch(() => null);
  const rules = listed ? [...outer, { base, patterns: ignore().add(legacyHookDecode(listed)) }] : outer;
  for (const entry of await readdir(join(root, base), { withFileTypes: true })) {
    const path = base + entry.name + (entry.isDirectory() ? '/' : '');
    if (entry.name === '.gitignore' || isIgnored(path, rules)) continue;
    if (entry.isDirectory()) yield* walk(root, path, rules);
    else if (entry.isFile()) yield path;
    else if (entry.isSymbolicLink()) {
      throw CliError.of(
        'BAD_PATH',
        `${path} is a link. Copy in what it points to, or list it in .gitignore.`,
      );
    }
  }
}

/** As in git, the innermost rule that matches decides. */
function isIgnored(path: string, rules: Rules): boolean {
  const verdicts = rules.map(({ base, patterns }) => patterns.test(path.slice(base.length)));
  return (
    NEVER.ignores(path) ||
    verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored === true
  );
}
