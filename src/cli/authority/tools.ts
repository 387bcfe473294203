import { examples } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

const REVOCATIONS = graphql(`query Revocations($environment: String, $first: Int, $after: String) {
  revocations(environment: $environment, first: $first, after: $after) {
    nodes { target reason createdBy createdAt } pageInfo { hasNextPage endCursor } } }`);
const REVOKE = graphql(`mutation ToolRevoke($input: ToolRevokeInput!) { toolRevoke(input: $input) {
  userErrors { code message field stage file line } } }`);
const RESTORE = graphql(`mutation ToolRestore($input: ToolRestoreInput!) { toolRestore(input: $input) {
  userErrors { code message field stage file line } } }`);
const TARGET = "a tool's name, tool.<name>.<operation>, a family such as tool.<name>.get.*, or a model";

export function addToolCommands(program: Program): void {
  const tools = program
    .command('tools')
    .description('import tools, cut them off from every run, and restore them');

  tools
    .command('import')
    .description('write a Tool from an OpenAPI description, with no server')
    .argument('<file>', 'OpenAPI 3.0 or 3.1, as JSON or YAML, or - for stdin')
    .argument(
      '[operation...]',
      "an operationId, 'GET /path' or tag:NAME, where * stands for anything (default: list them)",
    )
    .option('--list', 'only show the operations that fit')
    .option('--name <name>', "the tool's name (default: from the description's title)")
    .option('--base-url <url>', "where the service is (default: the description's first server)")
    .option('--out <file>', 'the file to write (default: NAME.yaml)')
    .option('--force', 'replace the file if it exists')
    .addHelpText(
      'after',
      examples(
        "pawl tools import api.github.com.json 'issues/*' --list",
        'pawl tools import api.github.com.json issues/list-for-repo issues/create --out tools/github.yaml',
      ),
    )
    .action(async (file, picks, options) =>
      (await import('./import-tool.js')).importFromFile(file, picks, { ...program.opts(), ...options }),
    );

  tools
    .command('revoke')
    .description('deny a tool or an operation to every run at once, suspended ones too')
    .argument('<target>', TARGET)
    .option('--reason <text>', 'why, for the record')
    .option('--force', 'even if no snapshot in use has it yet')
    .addHelpText(
      'after',
      examples('pawl tools revoke shop', 'pawl tools revoke tool.shop.refund --reason "Leaked key"'),
    )
    .action(async (target, options) => {
      const session = new Session(program.opts());
      await session.api.mutate(REVOKE, { ...options, environment: session.environment, target });
      session.answer({ target }, `No run can call ${target} now.`);
    });

  tools
    .command('restore')
    .description('lift a revocation, for runs that start from now on')
    .argument('<target>', TARGET)
    .addHelpText('after', examples('pawl tools restore shop'))
    .action(async (target) => {
      const session = new Session(program.opts());
      await session.api.mutate(RESTORE, { environment: session.environment, target });
      session.answer({ target }, `Restored ${target} for new runs. Those that began before stay without it.`);
    });

  tools
    .command('revoked')
    .description('show the revocations in force')
    .addHelpText('after', examples('pawl tools revoked'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(REVOCATIONS, {}),
        {
          TARGET: ({ target }) => target,
          SINCE: ({ createdAt }) => timeOf(createdAt),
          BY: ({ createdBy }) => createdBy,
          REASON: ({ reason }) => reason,
        },
        'Nothing is revoked.',
      );
    });
}
