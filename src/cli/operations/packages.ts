import { examples, runtime } from '../arguments.js';
import { graphql, type ResultOf } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';
import { allow, PACKAGE, requestFor } from './allow.js';

const PACKAGES = graphql(
  `query Packages($runtime: Runtime, $search: String, $first: Int, $after: String) {
    packages(runtime: $runtime, search: $search, first: $first, after: $after) {
      nodes { ...Package } pageInfo { hasNextPage endCursor } } }`,
  [PACKAGE],
);
const REVOKE = graphql(
  `mutation PackageRevoke($input: PackageRevokeInput!) { packageRevoke(input: $input) {
    packages { ...Package } userErrors { code message field stage file line } } }`,
  [PACKAGE],
);
const SINGLE_FILE = graphql(`query SingleFile($runtime: Runtime!) { singleFilePackages(runtime: $runtime) }`);
const SET_SINGLE_FILE = graphql(`mutation SingleFilePackagesSet($input: SingleFilePackagesSetInput!) {
  singleFilePackagesSet(input: $input) { userErrors { code message field stage file line } } }`);
type Package = ResultOf<typeof PACKAGE>;

export function addPackageCommands(program: Program): void {
  const packages = program.command('packages').description('list, allow and revoke packages');

  packages
    .command('allow')
    .description('allow packages, with everything that they need (admin)')
    .argument('[runtime]', 'python or node', runtime)
    .argument('[specs...]', 'as pip or npm takes them')
    .option('--from <dir>', 'in place of specs, all that the project in this folder needs')
    .option('--entrypoint <file>', 'with --from, a Python script of another name that lists its own packages')
    .addHelpText(
      'after',
      examples(
        'pawl packages allow --from triage',
        "pawl packages allow python 'httpx>=0.27' beautifulsoup4",
        'pawl packages allow node openai zod@4',
      ),
    )
    .action(async (runtime, specs, { from, entrypoint }, command) => {
      const request =
        from === undefined
          ? runtime && specs.length > 0 && { runtime, specs }
          : specs.length === 0 && (await requestFor(from, runtime, entrypoint));
      if (!request) return command.error('error: give either a runtime and specs, or --from');
      const session = new Session(program.opts());
      show(session, await allow(session, request), 'The project lists no packages.');
    });

  packages
    .command('revoke')
    .description('block a package from new deploys (admin)')
    .argument('<runtime>', 'python or node', runtime)
    .argument('<name>')
    .argument('[version]', 'one version (default: all)')
    .addHelpText('after', examples('pawl packages revoke python httpx 0.27.0'))
    .action((runtime, name, version) =>
      change(program, ({ api }) => api.mutate(REVOKE, { runtime, name, version })),
    );

  packages
    .command('list', { isDefault: true })
    .description('show the allowlist')
    .argument('[runtime]', 'python or node', runtime)
    .option('--search <text>', 'only names that hold this text')
    .addHelpText('after', examples('pawl packages list', 'pawl packages list node --search openai'))
    .action(async (runtime, { search }) => {
      const session = new Session(program.opts());
      show(session, await session.all(PACKAGES, { runtime, search }));
    });

  packages
    .command('single-file')
    .description('show or set the allowed packages that every single-file run gets')
    .argument('<runtime>', 'python or node', runtime)
    .argument('[specs...]', 'the new list, whole')
    .option('--none', 'take them all away')
    .addHelpText(
      'after',
      examples('pawl packages single-file python', 'pawl packages single-file python httpx'),
    )
    .action(async (runtime, specs, { none }, command) => {
      if (none && specs.length > 0) command.error('error: give either specs or --none');
      const session = new Session(program.opts());
      if (none || specs.length > 0)
        await during('Installing', () => session.api.mutate(SET_SINGLE_FILE, { runtime, specs }));
      const current = await session.query(SINGLE_FILE, { runtime });
      session.answer(current, `Single-file runs get: ${current.join(', ') || 'no packages'}.`);
    });
}

async function change(
  program: Program,
  send: (session: Session) => Promise<{ packages: Package[] }>,
): Promise<void> {
  const session = new Session(program.opts());
  const { packages } = await during('Updating the allowlist', () => send(session));
  show(session, packages);
}

function show(session: Session, packages: Package[], whenEmpty = 'No such package is allowed yet.'): void {
  session.list(
    packages,
    {
      RUNTIME: ({ runtime }) => runtime.toLowerCase(),
      PACKAGE: ({ name }) => name,
      VERSION: ({ version }) => version,
      STATUS: ({ revokedAt }) => (revokedAt ? 'revoked' : 'allowed'),
    },
    whenEmpty,
  );
}
