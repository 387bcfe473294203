import { examples, runtime } from '../arguments.js';
import { Session, type Program } from '../session.js';
import { table } from '../terminal.js';

interface Package {
  runtime: string;
  name: string;
  version: string;
  revokedAt: string | null;
}

const PACKAGE = 'runtime name version digest revokedAt';

export function addPackageCommands(program: Program): void {
  const packages = program.command('packages').description('manage the allowlist (admin)');

  packages
    .command('allow')
    .description('allow packages, with everything that they need')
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
    .description('block a package from new deploys')
    .argument('<runtime>', 'python or node', runtime)
    .argument('<name>')
    .argument('[version]', 'one version (default: all)')
    .action((runtime, name, version) =>
      change(new Session(program.opts()), 'packageRevoke', { runtime, name, version }),
    );

  packages
    .command('list')
    .description('show the allowlist')
    .action(async () => {
      const session = new Session(program.opts());
      show(session, await session.api.all<Package>('packages', PACKAGE));
    });

  packages
    .command('single-file')
    .description('name the allowed packages that every single-file run gets')
    .argument('<runtime>', 'python or node', runtime)
    .argument('[specs...]', 'none takes them all away')
    .action(async (runtime, specs) => {
      const session = new Session(program.opts());
      const payload = await session.api.mutate<{ specs: string[] }>(
        'singleFilePackagesSet',
        { runtime, specs },
        'specs',
      );
      session.answer(payload.specs, `Single-file runs get: ${payload.specs.join(', ') || 'no packages'}.`);
    });
}

async function change(session: Session, mutation: string, input: object): Promise<void> {
  show(
    session,
    (await session.api.mutate<{ packages: Package[] }>(mutation, input, `packages { ${PACKAGE} }`)).packages,
  );
}

function show(session: Session, packages: Package[]): void {
  const rows = packages.map((each) => [
    each.runtime.toLowerCase(),
    each.name,
    each.version,
    each.revokedAt ? 'revoked' : 'allowed',
  ]);
  session.answer(
    packages,
    rows.length > 0 ? table(['RUNTIME', 'PACKAGE', 'VERSION', 'STATUS'], rows) : 'No package is allowed yet.',
  );
}
