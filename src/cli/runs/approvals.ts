import type { ParamField } from '../../versions/index.js';
import { addPair, examples, wholeNumber } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql, type InputOf, type ResultOf } from '../graphql.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { details, plain, timeOf } from '../terminal.js';
import { follow, MAX_WAIT } from './follow.js';
import { ANSWER, describeFields } from './questions.js';
import { RUN } from './run-record.js';

const APPROVAL =
  graphql(`fragment Approval on Approval { id kind uses arguments description allowedDecisions status
  fields answer createdAt expiresAt decidedBy comment editedArguments run { id superseded } }`);
const APPROVALS = graphql(
  `query Approvals($environment: String, $status: ApprovalStatus, $first: Int, $after: String) {
    approvals(environment: $environment, status: $status, first: $first, after: $after) {
      nodes { ...Approval } pageInfo { hasNextPage endCursor } } }`,
  [APPROVAL],
);
const ONE = graphql(`query Approval($id: ID!) { approval(id: $id) { ...Approval } }`, [APPROVAL]);
const DECIDE = graphql(
  `mutation ApprovalDecide($input: ApprovalDecideInput!) { approvalDecide(input: $input) {
    run { ...Run pendingApprovals { id } } userErrors { code message field stage file line } } }`,
  [RUN],
);
type Following = { wait?: boolean; maxWait?: number };
type Decision = Omit<InputOf<typeof DECIDE>, 'id'> & Following;
type Settled = NonNullable<ResultOf<typeof DECIDE>['approvalDecide']['run']>;

const ID = '019b7e2b-0a44-7c19-b2d6-85e07a3f61c8';
const PREVIEW_LENGTH = 60;

export function addApprovalCommands(program: Program): void {
  const approvals = program
    .command('approvals')
    .description('decide the calls, and answer the questions, that wait for a person');
  const deciding = (name: string, description: string) =>
    approvals
      .command(name)
      .description(description)
      .argument('<approval-id>', 'from `pawl approvals`')
      .option('-m, --comment <text>', 'a few words for the record')
      .option('--wait', 'follow the run to its end')
      .option(...MAX_WAIT);

  approvals
    .command('list', { isDefault: true })
    .description('show the pending approvals and questions, newest first')
    .option('--all', 'the decided ones too')
    .option('-n, --limit <count>', 'how many', wholeNumber, 50)
    .addHelpText('after', examples('pawl approvals', 'pawl approvals list --all --json'))
    .action(({ all, limit }) => list(new Session(program.opts()), all ? undefined : 'PENDING', limit));

  approvals
    .command('show')
    .description('show an approval with all of its arguments, or a question with its fields')
    .argument('<approval-id>', 'from `pawl approvals`')
    .addHelpText('after', examples(`pawl approvals show ${ID}`))
    .action((id) => show(new Session(program.opts()), id));

  deciding('approve', 'let the call go out as it is')
    .addHelpText('after', examples(`pawl approvals approve ${ID} --wait`))
    .action((id, options) => decide(new Session(program.opts()), id, { ...options, decision: 'APPROVE' }));

  deciding(
    'reject',
    'refuse the call or decline the question; the agent gets APPROVAL_REJECTED, and the comment',
  )
    .addHelpText('after', examples(`pawl approvals reject ${ID} -m "Refunded already"`))
    .action((id, options) => decide(new Session(program.opts()), id, { ...options, decision: 'REJECT' }));

  deciding('edit', 'let the call go out with other arguments')
    .argument('<arguments>', 'all of them: a JSON object, @file, or @- for stdin')
    .addHelpText('after', examples(`pawl approvals edit ${ID} @refund.json`))
    .action(async (id, given, options) => {
      const decision = { ...options, decision: 'EDIT', arguments: await readObject(given) } as const;
      await decide(new Session(program.opts()), id, decision);
    });

  deciding('answer', "answer an agent's question")
    .argument('[answer]', 'all of the fields: a JSON object, @file, or @- for stdin')
    .option('-p, --param <name=value>', 'one field, as text; may be repeated', addPair, {})
    .addHelpText('after', examples(`pawl approvals answer ${ID} -p publish=true --wait`))
    .action(async (id, given = '{}', { param, comment, ...following }) => {
      const session = new Session(program.opts());
      const answer = { ...(await readObject(given)), ...param };
      await goOn(session, (await session.api.mutate(ANSWER, { id, answer, comment })).run, following);
    });
}

async function list(session: Session, status: 'PENDING' | undefined, limit: number): Promise<void> {
  session.list(
    await session.all(APPROVALS, { status }, limit),
    {
      ID: ({ id }) => id,
      ASKED: ({ createdAt }) => timeOf(createdAt),
      ...(!status && { STATUS: (approval: { status: string }) => approval.status }),
      CALL: ({ kind, uses }) => (kind === 'QUESTION' ? 'question' : uses),
      ARGUMENTS: (approval) => {
        const text = JSON.stringify(approval.kind === 'QUESTION' ? approval.description : approval.arguments);
        return text.length > PREVIEW_LENGTH
          ? `${text.slice(0, PREVIEW_LENGTH)}... (cut: see \`show\`)`
          : text;
      },
    },
    status ? 'Nothing is waiting for a person.' : 'There are no approvals yet.',
  );
}

async function show(session: Session, id: string): Promise<void> {
  const approval = await session.query(ONE, { id });
  if (!approval) throw CliError.of('APPROVAL_NOT_FOUND', 'There is no approval with this id.');
  const { run, status, decidedBy, expiresAt, editedArguments } = approval;
  const isQuestion = approval.kind === 'QUESTION';
  const facts = details({
    Call: isQuestion ? null : approval.uses,
    [isQuestion ? 'Question' : 'Why']: approval.description,
    Status: decidedBy ? `${status} by ${decidedBy}` : status,
    Comment: approval.comment,
    Allowed: isQuestion ? null : approval.allowedDecisions.join(', ').toLowerCase(),
    Run: run.superseded ? `${run.id}, on a snapshot that is no longer current` : run.id,
    Asked: timeOf(approval.createdAt),
    Expires: expiresAt && timeOf(expiresAt),
    Edit: editedArguments ? JSON.stringify(editedArguments) : null,
    Answer: approval.answer === null ? null : JSON.stringify(approval.answer),
  });
  if (!isQuestion)
    return session.answer(approval, `${facts}\n${plain(JSON.stringify(approval.arguments, null, 2))}`);
  const form =
    status === 'PENDING' ? `\n\n${describeFields(approval.id, approval.fields as ParamField[])}` : '';
  session.answer(approval, facts + form);
}

async function decide(session: Session, id: string, { wait, maxWait, ...decision }: Decision): Promise<void> {
  const { run } = await session.api.mutate(DECIDE, { id, ...decision });
  await goOn(session, run, { wait, maxWait });
}

async function goOn(session: Session, run: Settled, { wait, maxWait }: Following): Promise<void> {
  if (wait) return follow(session, run.id, maxWait);
  const { length } = run.pendingApprovals;
  session.answer(run, length > 0 ? `Run ${run.id} waits for ${length} more.` : `Run ${run.id} goes on.`);
}
