import { Command } from '@commander-js/extra-typings';
import { addAccessCommands } from './access/access.js';
import { addDashboardCommand } from './access/dashboard.js';
import { addLoginCommands } from './access/login.js';
import { addAgentCommands } from './agents/agents.js';
import { addDeployCommands } from './agents/deploy.js';
import { addScaffoldCommands } from './agents/scaffold.js';
import { addProjectCommands } from './authority/project.js';
import { addToolCommands } from './authority/tools.js';
import { addSecretCommands } from './authority/secrets.js';
import { arrangeHelp, HELP_STYLE } from './help.js';
import { addFlagCommand } from './operations/flag.js';
import { addGcCommand } from './operations/gc.js';
import { addPackageCommands } from './operations/packages.js';
import { addServerCommands } from './operations/server.js';
import { addWorkerCommands } from './operations/workers.js';
import { addApprovalCommands } from './runs/approvals.js';
import { addAuditCommands } from './runs/audit.js';
import { addLogsCommand } from './runs/logs.js';
import { addRunCommands } from './runs/run.js';
import { addRunRecordCommands } from './runs/runs.js';
import { addSignalCommand } from './runs/signal.js';
import { addStateCommands } from './runs/state.js';
import { addWorkflowCommands } from './runs/workflows.js';
import type { Program } from './session.js';
import { addNotifierCommands } from './triggers/notifiers.js';
import { addScheduleCommands } from './triggers/schedules.js';
import { addWebhookCommands } from './triggers/webhooks.js';
import { addCanaryCommand } from './versions/canary.js';
import { addDiffCommand } from './versions/diff.js';
import { addHistoryCommands } from './versions/history.js';
import { addPromoteCommand } from './versions/promote.js';
import { addRehearseCommand } from './versions/rehearse.js';
import { addReleaseCommands } from './versions/releases.js';

// Each of these files imports what is heavy only inside its actions, so that --help is quick.
const COMMANDS = [
  addScaffoldCommands,
  addDeployCommands,
  addAgentCommands,
  addRunCommands,
  addLogsCommand,
  addRunRecordCommands,
  addSignalCommand,
  addApprovalCommands,
  addAuditCommands,
  addStateCommands,
  addToolCommands,
  addHistoryCommands,
  addDiffCommand,
  addRehearseCommand,
  addPromoteCommand,
  addReleaseCommands,
  addCanaryCommand,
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
  addWorkerCommands,
  addGcCommand,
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
