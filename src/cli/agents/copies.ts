import { TEMPLATES } from '../../runtimes/templates.js';
import { CliError } from '../cli-error.js';
import { readFolder, writeFolder, type Upload } from '../folder.js';
import { graphql } from '../graphql.js';
import type { Session } from '../session.js';
import { plain } from '../terminal.js';
import { readAgent } from './agents.js';

const SOURCE = graphql(`query Source($environment: String, $name: String!) {
  agent(environment: $environment, name: $name) { runtime code
    activeVersion { number entrypoint files { path content base64 executable } } } }`);
const SOURCE_AT = graphql(`query SourceAt($environment: String, $name: String!, $from: Int!) {
  agent(environment: $environment, name: $name) {
    version(number: $from) { number entrypoint files { path content base64 executable } } } }`);

export async function pull(
  session: Session,
  name: string,
  folder: string,
  { from, force = false }: { from?: number; force?: boolean },
): Promise<void> {
  const { number, entrypoint, files } = await filesOf(session, name, from);
  const leftOut = await writeFolder(folder, files, force);
  const pulled = new Set(files.map(({ path }) => path));
  const others = (await readFolder(folder)).map(({ path }) => path).filter((path) => !pulled.has(path));
  if (leftOut.length > 0) session.progress(plain(`Left out: ${leftOut.join(', ')}\n`));
  if (others.length > 0)
    session.progress(plain(`Also here, and part of the next deploy: ${others.join(', ')}\n`));
  if (!/^agent\.(py|ts)$/.test(entrypoint)) session.progress(plain(`Its entrypoint is ${entrypoint}.\n`));
  session.answer(
    { agent: name, number, folder, files: [...pulled].filter((path) => !leftOut.includes(path)) },
    `Pulled ${name}${number ? ` v${number}` : ''} into ${folder}.`,
  );
}

async function filesOf(
  session: Session,
  name: string,
  from?: number,
): Promise<{ number: number | null; entrypoint: string; files: Upload[] }> {
  if (from !== undefined) {
    const { version } = await readAgent(session, SOURCE_AT, { name, from });
    if (version) return version;
    throw CliError.of('VERSION_NOT_FOUND', `${name} has no v${from}.`);
  }
  const { activeVersion, runtime, code } = await readAgent(session, SOURCE, { name });
  if (activeVersion) return activeVersion;
  if (code === null)
    throw CliError.of('VERSION_NOT_FOUND', `Nothing of ${name} is serving. Name a version with --from.`);
  const [entrypoint = ''] = Object.keys(TEMPLATES[runtime]);
  return { number: null, entrypoint, files: [{ path: entrypoint, content: code, base64: false }] };
}
