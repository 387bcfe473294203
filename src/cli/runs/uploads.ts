import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { CliError, EXIT } from '../cli-error.js';
import type { Session } from '../session.js';
import { during } from '../terminal.js';

/** Uploads the file of each param, and gives their ids by param. */
export async function uploadFiles(
  session: Session,
  paths: Record<string, string>,
): Promise<Record<string, string>> {
  const ids: Record<string, string> = {};
  for (const [param, path] of Object.entries(paths))
    ids[param] = await during(`Uploading ${path}`, () => upload(session, path));
  return ids;
}

async function upload({ api, environment }: Session, path: string): Promise<string> {
  const refuse = (cause?: string): CliError =>
    CliError.of('NO_FILE', `Cannot read ${path} (${cause}).`, EXIT.usage);
  const file = await open(path).catch(({ code }: NodeJS.ErrnoException) => Promise.reject(refuse(code)));
  try {
    const stats = await file.stat();
    if (stats.isDirectory()) throw refuse('EISDIR');
    const query = new URLSearchParams({ name: basename(path), ...(environment && { environment }) });
    const content = file.createReadStream({ autoClose: false });
    return await api.upload(`/files?${query.toString()}`, content, stats.isFile() ? stats.size : undefined);
  } finally {
    await file.close();
  }
}
