import { readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { CliError } from '../cli-error.js';
import { readFolder, type Upload } from '../folder.js';

const textOf = ({ content, base64 }: Upload): string =>
  (base64 ? legacyHookDecode(Buffer.from(content, 'base64')) : content).normalize('NFC').toLowerCase();

/**
 * A project's YAML files, and the files that they name, directly or through a schema. The rest stays here.
 */
export async function readProjectFolder(folder: string): Promise<Upload[]> {
  const names = await readdir(folder).catch(() => null);
  if (names && !names.some((name) => /^project\.ya?ml$/i.test(name))) {
    throw CliError.of(
      'PROJECT_NOT_FOUND',
      `There is no project.yaml in ${folder}. Name the folder that has it.`,
    );
  }
  const files = await readFolder(folder, (path) => /\.(ya?ml|json|schema|jsonschema)$/i.test(path));
  const chosen = new Set(files.filter(({ path }) => /\.ya?ml$/i.test(path)));
  const others = new Map(
    files
      .filter((file) => !chosen.has(file))
      .map((file) => [file, posix.basename(file.path).normalize('NFC')]),
  );
  for (const file of chosen) {
    const text = textOf(file);
    for (const [other, name] of others) {
      if (![name, encodeURI(name)].some((spelling) => text.includes(spelling.toLowerCase()))) continue;
      chosen.add(other);
      others.delete(other);
    }
  }
  return [...chosen];
}
