import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { VIEWER } from '../access/login.js';
import { CliError, EXIT } from '../cli-error.js';
import type { Upload } from '../folder.js';
import { graphql, type InputOf, type ResultOf } from '../graphql.js';
import { canAsk, confirm } from '../input.js';
import type { Session } from '../session.js';
import { color, plain, shellWord } from '../terminal.js';

export const PACKAGE = graphql(`fragment Package on Package { runtime name version digest revokedAt }`);
const ALLOW = graphql(
  `mutation PackageAllow($input: PackageAllowInput!) { packageAllow(input: $input) {
    packages { ...Package } warnings userErrors { code message field stage file line } } }`,
  [PACKAGE],
);
const PROGRESS = graphql(
  `subscription AllowProgress($id: String!) { packageAllowProgress(progressId: $id) }`,
);
const RUNTIME = graphql(`query AgentRuntime($environment: String, $name: String!) {
  agent(environment: $environment, name: $name) { runtime latestVersion { entrypoint } } }`);

type Request = InputOf<typeof ALLOW>;
type Runtime = Request['runtime'];

/** The files that can list packages, or say which file does. */
const MAY_LIST_PACKAGES =
  /(\.(txt|in|pip|toml|lock|py)|^(package(-lock)?|npm-shrinkwrap)\.json|^agent\.ts)$/i;
/** The first pair of which a project has one alone tells its runtime. */
const MARKS: Record<Runtime, RegExp>[] = [
  { PYTHON: /^agent\.py$/i, NODE: /^agent\.ts$/i },
  { PYTHON: /^(requirements\.txt|pyproject\.toml)$/i, NODE: /^package\.json$/i },
];

/** Shows the progress and the warnings, and gives the files that are now allowed. */
export async function allow(session: Session, request: Request): Promise<ResultOf<typeof PACKAGE>[]> {
  const progressId = randomUUID();
  const done = new AbortController();
  // The work does not depend on its progress, which a proxy may keep from us.
  await new Promise(
    (listening) => void follow(session, progressId, done.signal, listening).then(listening, listening),
  );
  const { packages, warnings } = await session.api
    .mutate(ALLOW, { ...request, progressId })
    .finally(() => done.abort());
  for (const warning of warnings) session.progress(`${color.yellow(plain(`Warning: ${warning}`))}\n`);
  return packages;
}

async function follow(
  session: Session,
  id: string,
  signal: AbortSignal,
  listening: (_?: unknown) => void,
): Promise<void> {
  for await (const line of session.api.subscribe(PROGRESS, () => ({ id }), signal)) {
    listening();
    if (line) session.progress(`${color.dim(plain(line))}\n`);
  }
}

/** The request for all that the project in a folder needs. */
export async function requestFor(folder: string, runtime?: Runtime, entrypoint?: string): Promise<Request> {
  const { readFolder } = await import('../folder.js');
  const files = await readFolder(folder, (path) => MAY_LIST_PACKAGES.test(path));
  const found = MARKS.map((marks) =>
    (['PYTHON', 'NODE'] as const).filter((each) => files.some(({ path }) => marks[each].test(path))),
  ).find(({ length }) => length === 1)?.[0];
  const chosen = runtime ?? (entrypoint?.endsWith('.py') ? 'PYTHON' : found);
  if (chosen)
    return {
      runtime: chosen,
      files,
      entrypoint: entrypoint && posix.normalize(entrypoint.replaceAll('\\', '/')),
    };
  const message = `The files in ${folder} do not tell the runtime. Name it: pawl packages allow python --from ${shellWord(folder)}`;
  throw CliError.of('USAGE', message, EXIT.usage);
}

/** Deploys. If packages are all that is missing and this is the admin, it offers to allow them, and deploys again. */
export async function offeringPackages(
  session: Session,
  { agent, folder, files }: { agent: string; folder: string; files: Upload[] },
  deploy: () => Promise<void>,
): Promise<void> {
  try {
    return await deploy();
  } catch (error) {
    const lacksPackages =
      error instanceof CliError && error.faults.every(({ code }) => code.endsWith('NOT_ALLOWED'));
    if (!lacksPackages) throw error;
    if (!canAsk() || (await session.query(VIEWER, {})).environment !== null) {
      session.progress(
        plain(`An admin can allow all that it needs: pawl packages allow --from ${shellWord(folder)}\n`),
      );
      throw error;
    }
    const names = plain(error.faults.map(({ field }) => field).join(', '));
    await confirm(
      `Allow ${names} and what else ${agent} needs, in every environment, and deploy again?`,
    ).catch(() => Promise.reject(error));
    const found = await session.query(RUNTIME, { name: agent });
    if (!found) throw error;
    await allow(session, {
      runtime: found.runtime,
      entrypoint: found.latestVersion?.entrypoint,
      files: files.filter(({ path }) => MAY_LIST_PACKAGES.test(path)),
    });
    return deploy();
  }
}
