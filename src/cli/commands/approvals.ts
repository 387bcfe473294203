import { follow, RUN, type Run } from '../actions/run.js';
import { examples, RUN_ID, wholeNumber } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { details, plain, timeOf } from '../terminal.js';

interface Approval {
  id: string;
  uses: string;
  arguments: object;
  description: string;
  allowedDecisions: string[];
  status: string;
  createdAt: string;
  expiresAt: string | null;
  decidedBy: string | null;
  comment: string | null;
  editedArguments: object | null;
  run: { id: string; superseded: boolean };
}

interface Decision {
  decision: 'APPROVE' | 'REJECT' | 'EDIT';
  arguments?: object;
  comment?: string;
  wait?: boolean;
}

const APPROVAL = `id uses arguments description allowedDecisions status createdAt expiresAt decidedBy comment
  editedArguments run { id superseded }`;
const ID = '019b7e2b-0a44-7c19-b2d6-85e07a3f61c8';
const PREVIEW_LENGTH = 60;

export function addApprovalCommands(program: Program): void {
  const approvals = program.command('approvals').description('decide the calls that wait for a person');
  const deciding = (name: string, description: string) =>
    approvals
      .command(name)
      .description(description)
      .argument('<approval-id>', 'from `pawl approvals`')
      .option('-m, --comment <text>', 'a few words for the record')
      .option('--wait', 'follow the run to its end');

  approvals
    .command('list', { isDefault: true })
    .description('show the pending approvals, newest first')
    .option('--all', 'the decided ones too')
    .option('-n, --limit <count>', 'how many', wholeNumber, 50)
    .addHelpText('after', examples('pawl approvals', 'pawl approvals list --all --json'))
    .action(({ all, limit }) => list(new Session(program.opts()), all ? undefined : 'PENDING', limit));

  approvals
    .command('show')
    .description('show one approval, with all of its arguments')
    .argument('<approval-id>', 'from `pawl approvals`')
    .addHelpText('after', examples(`pawl approvals show ${ID}`))
    .action((id) => show(new Session(program.opts()), id));

  deciding('approve', 'let the call go out as it is')
    .addHelpText('after', examples(`pawl approvals approve ${ID} --wait`))
    .action((id, options) => decide(new Session(program.opts()), id, { ...options, decision: 'APPROVE' }));

  deciding('reject', 'refuse the call; the agent gets APPROVAL_REJECTED, and the comment')
    .addHelpText('after', examples(`pawl approvals reject ${ID} -m "Refunded already"`))
    .action((id, options) => decide(new Session(program.opts()), id, { ...options, decision: 'REJECT' }));

  deciding('edit', 'let the call go out with other arguments')
    .argument('<arguments>', 'all of them: a JSON object, @file, or @- for stdin')
    .addHelpText('after', examples(`pawl approvals edit ${ID} @refund.json`))
    .action(async (id, given, options) => {
      const decision = { ...options, decision: 'EDIT', arguments: await readObject(given) } as const;
      await decide(new Session(program.opts()), id, decision);
    });

  program
    .command('rerun')
    .description('run again on the current version and snapshot; a suspended run is cancelled')
    .argument('<run-id>', 'a run that has ended or is suspended')
    .option('--no-wait', "print the new run's id at once")
    .addHelpText('after', examples(`pawl rerun ${RUN_ID}`))
    .action(async (id, { wait }) => {
      const session = new Session(program.opts());
      const { run } = await session.api.mutate<{ run: Run }>('runRepeat', { id }, `run { ${RUN} }`);
      if (!wait) return session.answer(run, run.id);
      session.progress(`Run ${run.id}\n`);
      await follow(session, run.id);
    });
}

async function list(session: Session, status: string | undefined, limit: number): Promise<void> {
  session.list(
    await session.api.all<Approval>(
      'approvals',
      APPROVAL,
      { environment: ['String', session.environment], status: ['ApprovalStatus', status] },
      limit,
    ),
    {
      ID: ({ id }) => id,
      ASKED: ({ createdAt }) => timeOf(createdAt),
      ...(!status && { STATUS: (approval: Approval) => approval.status }),
      CALL: ({ uses }) => uses,
      ARGUMENTS: (approval) => {
        const text = JSON.stringify(approval.arguments);
        return text.length > PREVIEW_LENGTH
          ? `${text.slice(0, PREVIEW_LENGTH)}... (cut: see \`show\`)`
          : text;
      },
    },
    status ? 'Nothing is waiting for approval.' : 'There are no approvals yet.',
  );
}

async function show(session: Session, id: string): Promise<void> {
  const approval = await session.api.query<Approval | null>(
    `query ($id: ID!) { approval(id: $id) { ${APPROVAL} } }`,
    { id },
  );
  if (!approval) throw CliError.of('APPROVAL_NOT_FOUND', 'There is no approval with this id.');
  const { run, status, decidedBy, expiresAt, editedArguments } = approval;
  const facts = details({
    Call: approval.uses,
    Why: approval.description,
    Status: decidedBy ? `${status} by ${decidedBy}` : status,
    Comment: approval.comment,
    Allowed: approval.allowedDecisions.join(', ').toLowerCase(),
    Run: run.superseded ? `${run.id}, on a snapshot that is no longer current` : run.id,
    Asked: timeOf(approval.createdAt),
    Expires: expiresAt && timeOf(expiresAt),
    Edit: editedArguments && JSON.stringify(editedArguments),
  });
  session.answer(approval, `${facts}\n${plain(JSON.stringify(approval.arguments, null, 2))}`);
}

async function decide(session: Session, id: string, { wait, ...decision }: Decision): Promise<void> {
  const { run } = await session.api.mutate<{ run: Run & { pendingApprovals: object[] } }>(
    'approvalDecide',
    { id, ...decision },
    `run { ${RUN} pendingApprovals { id } }`,
  );
  if (wait) return follow(session, run.id);
  const { length } = run.pendingApprovals;
  session.answer(run, length > 0 ? `Run ${run.id} waits for ${length} more.` : `Run ${run.id} goes on.`);
}
