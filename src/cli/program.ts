import { Command } from '@commander-js/extra-typings';
import { addAccessCommands } from './commands/access.js';
import { addAgentCommands } from './commands/agents.js';
import { addApprovalCommands } from './commands/approvals.js';
import { addAuditCommands } from './commands/audit.js';
import { addDashboardCommand } from './commands/dashboard.js';
import { addDeployCommands } from './commands/deploy.js';
import { addFlagCommand } from './commands/flag.js';
import { addLoginCommands } from './commands/login.js';
import { addNotifierCommands } from './commands/notifiers.js';
import { addOperationCommands } from './commands/operations.js';
import { addPackageCommands } from './commands/packages.js';
import { addProjectCommands } from './commands/project.js';
import { addRevocationCommands } from './commands/revocations.js';
import { addRunCommands } from './commands/run.js';
import { addRunRecordCommands } from './commands/runs.js';
import { addScaffoldCommands } from './commands/scaffold.js';
import { addScheduleCommands } from './commands/schedules.js';
import { addSecretCommands } from './commands/secrets.js';
import { addServerCommands } from './commands/server.js';
import { addVersionCommands } from './commands/versions.js';
import { addWebhookCommands } from './commands/webhooks.js';
import { addWorkflowCommands } from './commands/workflows.js';
import { arrangeHelp, HELP_STYLE } from './help.js';
import type { Program } from './session.js';

// Each of these files imports what is heavy only inside its actions, so that --help is quick.
const COMMANDS = [
  addScaffoldCommands,
  addDeployCommands,
  addAgentCommands,
  addRunCommands,
  addRunRecordCommands,
  addApprovalCommands,
  addAuditCommands,
  addRevocationCommands,
  addVersionCommands,
  addProjectCommands,
  addSecretCommands,
  addWorkflowCommands,
  addScheduleCommands,
  addWebhookCommands,
  addNotifierCommands,
  addPackageCommands,
  addFlagCommand,
  addLoginCommands,
  addDashboardCommand,
  addAccessCommands,
  addServerCommands,
  addOperationCommands,
];

export function createProgram(): Program {
  const program = new Command('pawl')
    .description('Host AI agents that a bad edit cannot take down.')
    .option('--url <url>', 'the server (default: PAWL_URL, or the stored one)')
    .option('-e, --environment <name>', "the environment (default: PAWL_ENVIRONMENT, or the key's own)")
    .option('--json', 'print JSON, and nothing else, on stdout')
    .configureHelp(HELP_STYLE)
    .showHelpAfterError('Add --help to see the options, with examples.')
    .exitOverride();
  for (const add of COMMANDS) add(program);
  arrangeHelp(program);
  return program;
}
