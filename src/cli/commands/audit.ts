import type { Page } from '../../platform/index.js';
import { readRun } from '../actions/run.js';
import { examples, RUN_ID } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { Session, type Program } from '../session.js';
import { during, timeOf } from '../terminal.js';

interface Entry {
  position: number;
  type: string;
  uses: string;
  createdAt: string;
  body: string;
  detail: {
    status?: number | string;
    decidedBy?: string | null;
    error?: { code: string };
    interrupted?: boolean;
    costUsd?: number;
  };
}

interface Checked {
  id: string;
  journalFault: string | null;
}

const ENTRIES = `query ($id: ID!, $after: String) { run(id: $id) { journal(first: 200, after: $after) {
  nodes { position attempt type call uses detail body bodyBytes createdAt } pageInfo { hasNextPage endCursor } } } }`;
const PREVIEW_LENGTH = 60;

export function addAuditCommands(program: Program): void {
  const audit = program.command('audit').description("read and check runs' journals");

  audit
    .command('show')
    .description("show a run's calls and decisions")
    .argument('<run-id>', 'from `pawl runs list`')
    .addHelpText('after', examples(`pawl audit show ${RUN_ID}`, `pawl audit show ${RUN_ID} --json`))
    .action((id) => show(new Session(program.opts()), id));

  audit
    .command('verify')
    .description('check that no journal entry was changed or removed')
    .argument('[run-id]', 'one run, in place of all that the environment has')
    .addHelpText('after', examples('pawl audit verify', `pawl audit verify ${RUN_ID}`))
    .action((id) => verify(new Session(program.opts()), id));
}

async function show(session: Session, id: string): Promise<void> {
  await readRun(session, id, 'id');
  const entries: Entry[] = [];
  for (let after: string | null = ''; after !== null;) {
    const { journal }: { journal: Page<Entry> } = await session.api.query(ENTRIES, { id, after });
    entries.push(...journal.nodes);
    after = journal.pageInfo.hasNextPage ? journal.pageInfo.endCursor : null;
  }
  session.list(
    entries,
    {
      '#': ({ position }) => position,
      TIME: ({ createdAt }) => timeOf(createdAt),
      TYPE: ({ type }) => type,
      CALL: ({ uses }) => uses,
      OUTCOME: outcomeOf,
      BODY: ({ body }) => (body.length > PREVIEW_LENGTH ? `${body.slice(0, PREVIEW_LENGTH)}...` : body),
    },
    'This run has made no call.',
  );
}

function outcomeOf({ detail: { status, decidedBy, error, interrupted, costUsd } }: Entry): string {
  const cost = costUsd && `$${Number(costUsd.toFixed(6))}`;
  return [status, decidedBy && `by ${decidedBy}`, error?.code, interrupted && 'interrupted', cost]
    .filter(Boolean)
    .join(' ');
}

async function verify(session: Session, id?: string): Promise<void> {
  const selection = 'id journalFault';
  const runs = await during('Checking', async () =>
    id === undefined
      ? session.api.all<Checked>('runs', selection, { environment: ['String', session.environment] })
      : [await readRun<Checked>(session, id, selection)],
  );
  const faults = runs.flatMap((run) =>
    run.journalFault ? [{ code: 'JOURNAL_BROKEN', message: `Run ${run.id}: ${run.journalFault}` }] : [],
  );
  if (faults.length > 0) throw new CliError(faults);
  const { length } = runs;
  session.answer(
    { verified: length },
    length === 1 ? 'The journal is intact.' : `The journals of ${length} runs are intact.`,
  );
}
