import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { hasCode } from '../../platform/errors.js';
import { Description, objectOf, textIn } from '../../projects/openapi/description.js';
import { isGitHub } from '../../projects/openapi/github.js';
import { importTool, pickEndpoints } from '../../projects/openapi/import-tool.js';
import { summaryOf } from '../../projects/openapi/schemas.js';
import { CliError } from '../cli-error.js';
import { readText } from '../input.js';
import { answer, type GlobalOptions } from '../session.js';
import { plain, table } from '../terminal.js';
import { describeWarnings } from './plan-text.js';

interface ImportOptions extends GlobalOptions {
  list?: true;
  name?: string;
  baseUrl?: string;
  out?: string;
  force?: true;
}

export async function importFromFile(file: string, picks: string[], options: ImportOptions): Promise<void> {
  const description = new Description(await readText(file), file);
  const picked = picks.length > 0 ? pickEndpoints(description, picks) : description.endpoints;
  if (options.list || picks.length === 0) {
    const listed = picked.map(({ id, method, path, spec }) => ({
      id,
      method,
      path,
      summary: summaryOf(spec.summary) ?? '',
    }));
    const rows = listed.map(({ id, method, path, summary }) => [id, `${method} ${path}`, summary]);
    const advice = options.list
      ? ''
      : "\n\nNothing was written. Name the operations to import after the file, or '*' for all.";
    return answer(options, listed, table(['OPERATION', 'REQUEST', 'SUMMARY'], rows) + advice);
  }
  const { name = nameFor(description, file), out = `${name}.yaml` } = options;
  const { yaml, operations, secrets, notes } = importTool(description, picked, name, options.baseUrl);
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, yaml, { flag: options.force ? 'w' : 'wx' }).catch((error: unknown) => {
    throw hasCode(error, 'EEXIST')
      ? CliError.of('FILE_EXISTS', `${out} exists. Pass --force to replace it.`)
      : error;
  });
  const count = `${operations.length} operation${operations.length === 1 ? '' : 's'}`;
  const lines = [
    describeWarnings(notes),
    `Wrote the tool "${name}", with ${count}, to ${plain(out)}. Each that is not a read needs approval.`,
    "Add the file to the Project's imports, and grant the tool to an Agent.",
    ...secrets.map((secret) => `It needs a secret: pawl secrets set ${secret}`),
  ];
  answer(
    options,
    { name, file: out, operations, secrets, warnings: notes },
    lines.filter(Boolean).join('\n'),
  );
}

function nameFor(description: Description, file: string): string {
  if (isGitHub(description)) return 'github';
  const title = textIn(objectOf(description.root.info).title) || basename(file).replace(/\..*/, '');
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return (
    words
      .filter((word) => !/^(the|api|rest|openapi|v?\d+)$/.test(word))
      .slice(0, 3)
      .join('-')
      .slice(0, 40) || 'api'
  );
}
