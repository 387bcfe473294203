import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CliError, EXIT } from '../cli-error.js';
import { graphql, type ResultOf } from '../graphql.js';
import { readPages } from '../pages.js';
import type { Session } from '../session.js';
import { during, plain } from '../terminal.js';
import { readRun } from './run-record.js';

const FILE = graphql(`fragment File on RunFile { id name param bytes digest downloadPath }`);
const FILES = graphql(
  `query Files($id: ID!, $first: Int, $after: String) { run(id: $id) {
    files(first: $first, after: $after) { nodes { ...File } pageInfo { hasNextPage endCursor } } } }`,
  [FILE],
);
type RunFile = ResultOf<typeof FILE>;

export const filesOf = (session: Session, id: string): Promise<RunFile[]> =>
  readPages(async (range) => (await readRun(session, FILES, { id, ...range })).files);

export async function listFiles(session: Session, id: string): Promise<void> {
  session.list(
    await filesOf(session, id),
    {
      NAME: ({ name }) => name,
      BYTES: ({ bytes }) => bytes,
      FROM: ({ param }) => (param === null ? 'attached' : `param ${param}`),
      ID: (file) => file.id,
    },
    'This run has no files.',
  );
}

export async function download(session: Session, id: string, wanted: string, output?: string): Promise<void> {
  const file = pick(await filesOf(session, id), wanted);
  if (output === '-') return pipeline(await session.api.download(file.downloadPath), process.stdout);
  // The agent chose the name, so it may neither lead out of this folder nor replace what is here.
  const path = output ?? basename(file.name);
  if (output === undefined && existsSync(path))
    throw CliError.of('FILE_EXISTS', `${path} exists. Say where to write with --output.`, EXIT.usage);
  const partial = `${path}.${process.pid}.part`;
  try {
    await during(`Downloading ${path}`, async () =>
      pipeline(await session.api.download(file.downloadPath), createWriteStream(partial)),
    );
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  session.answer({ ...file, path }, plain(`Wrote ${file.bytes} bytes to ${path}.`));
}

function pick(files: RunFile[], wanted: string): RunFile {
  const [file, ...others] = files.filter(({ id, name }) => id === wanted || name === wanted);
  if (!file) {
    const names = files.map(({ name }) => name).join(', ');
    throw CliError.of('FILE_NOT_FOUND', `The run has no file "${wanted}". It has: ${names || 'none'}.`);
  }
  if (others.every(({ id }) => id === file.id)) return file;
  const ids = [file, ...others].map(({ id }) => id).join(', ');
  throw CliError.of('INVALID_INPUT', `Several files have this name. Give one's id: ${ids}.`, EXIT.usage);
}
