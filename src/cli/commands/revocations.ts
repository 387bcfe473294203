import { examples } from '../arguments.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

interface Revocation {
  target: string;
  reason: string | null;
  createdBy: string;
  createdAt: string;
}

const TARGET = "a tool's name, tool.<name>.<operation>, a family such as tool.<name>.get.*, or a model";

export function addRevocationCommands(program: Program): void {
  const tools = program.command('tools').description('cut tools off from every run, and restore them');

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
      await session.api.mutate('toolRevoke', { ...options, environment: session.environment, target });
      session.answer({ target }, `No run can call ${target} now.`);
    });

  tools
    .command('restore')
    .description('lift a revocation, for runs that start from now on')
    .argument('<target>', TARGET)
    .addHelpText('after', examples('pawl tools restore shop'))
    .action(async (target) => {
      const session = new Session(program.opts());
      await session.api.mutate('toolRestore', { environment: session.environment, target });
      session.answer({ target }, `Restored ${target} for new runs. Those that began before stay without it.`);
    });

  tools
    .command('revoked')
    .description('show the revocations in force')
    .addHelpText('after', examples('pawl tools revoked'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.api.all<Revocation>('revocations', 'target reason createdBy createdAt', {
          environment: ['String', session.environment],
        }),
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
