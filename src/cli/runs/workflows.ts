import { examples } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';

const WORKFLOWS = graphql(`query Workflows($environment: String) {
  workflows(environment: $environment) { name description inputSchema steps { id uses agent } } }`);

export function addWorkflowCommands(program: Program): void {
  program
    .command('workflows')
    .description('show the workflows of the current snapshot; `pawl run --workflow` starts one')
    .addHelpText('after', examples('pawl workflows', 'pawl workflows --json'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.query(WORKFLOWS, {}),
        {
          NAME: ({ name }) => name,
          STEPS: ({ steps }) => steps.map(({ id }) => id).join(' > '),
          DESCRIPTION: ({ description }) => description?.split('\n')[0],
        },
        'There is no workflow yet. Apply a project that has one.',
      );
    });
}
