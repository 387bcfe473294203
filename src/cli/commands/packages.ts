import { examples, runtime } from '../arguments.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';

interface Package {
  runtime: string;
  name: string;
  version: string;
  revokedAt: string | null;
}

const PACKAGE = 'runtime name version digest revokedAt';

export function addPackageCommands(program: Program): void {
  const packages = program.command('packages').description('list, allow and revoke packages');

  packages
    .command('allow')
    .description('allow packages, with everything that they need (admin)')
    .argument('<runtime>', 'python or node', runtime)
    .argument('<specs...>', 'as pip or npm takes them')
    .addHelpText(
      'after',
      examples(
        "pawl packages allow python 'httpx>=0.27' beautifulsoup4",
        'pawl packages allow node openai zod@4',
      ),
    )
    .action((runtime, specs) => change(new Session(program.opts()), 'packageAllow', { runtime, specs }));

  packages
    .command('revoke')
    .description('block a package from new deploys (admin)')
    .argument('<runtime>', 'python or node', runtime)
    .argument('<name>')
    .argument('[version]', 'one version (default: all)')
    .addHelpText('after', examples('pawl packages revoke python httpx 0.27.0'))
    .action((runtime, name, version) =>
      change(new Session(program.opts()), 'packageRevoke', { runtime, name, version }),
    );

  packages
    .command('list', { isDefault: true })
    .description('show the allowlist')
    .argument('[runtime]', 'python or node', runtime)
    .option('--search <text>', 'only names that hold this text')
    .addHelpText('after', examples('pawl packages list', 'pawl packages list node --search openai'))
    .action(async (runtime, { search }) => {
      const session = new Session(program.opts());
      show(
        session,
        await session.api.all<Package>('packages', PACKAGE, {
          runtime: ['Runtime', runtime],
          search: ['String', search],
        }),
      );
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
        await during('Installing', () => session.api.mutate('singleFilePackagesSet', { runtime, specs }));
      const current = await session.api.query<string[]>(
        'query ($runtime: Runtime!) { singleFilePackages(runtime: $runtime) }',
        { runtime },
      );
      session.answer(current, `Single-file runs get: ${current.join(', ') || 'no packages'}.`);
    });
}

async function change(session: Session, mutation: string, input: object): Promise<void> {
  const { packages } = await during('Updating the allowlist', () =>
    session.api.mutate<{ packages: Package[] }>(mutation, input, `packages { ${PACKAGE} }`),
  );
  show(session, packages);
}

function show(session: Session, packages: Package[]): void {
  session.list(
    packages,
    {
      RUNTIME: ({ runtime }) => runtime.toLowerCase(),
      PACKAGE: ({ name }) => name,
      VERSION: ({ version }) => version,
      STATUS: ({ revokedAt }) => (revokedAt ? 'revoked' : 'allowed'),
    },
    'No such package is allowed yet.',
  );
}
