import { examples, RUN_ID } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql, type ResultOf } from '../graphql.js';
import { readPages } from '../pages.js';
import { Session, type Program } from '../session.js';
import { during, plain, timeOf } from '../terminal.js';
import { readRun } from './run-record.js';

interface Detail {
  status?: number | string;
  decidedBy?: string | null;
  error?: { code: string };
  interrupted?: boolean;
  costUsd?: number;
  remedy?: string;
}

const JOURNAL = graphql(`query Journal($id: ID!, $first: Int, $after: String) {
  run(id: $id) { journal(first: $first, after: $after) {
    nodes { position attempt type call uses detail body bodyBytes createdAt } pageInfo { hasNextPage endCursor } } } }`);
const OUTLINE = graphql(`query Outline($id: ID!, $after: Int) {
  run(id: $id) { journalOutline(after: $after) { position type uses detail body bodyBytes createdAt } } }`);
const CHECK = graphql(`query Check($id: ID!) { run(id: $id) { id journalFault } }`);
const CHECK_ALL = graphql(`query CheckAll($environment: String, $first: Int, $after: String) {
  runs(environment: $environment, first: $first, after: $after) {
    nodes { id journalFault } pageInfo { hasNextPage endCursor } } }`);
const PREVIEW_LENGTH = 60;

type Outlined = NonNullable<ResultOf<typeof OUTLINE>['run']>['journalOutline'][number];

export function addAuditCommands(program: Program): void {
  const audit = program.command('audit').description("read and check runs' journals");

  audit
    .command('show')
    .description("show a run's calls and decisions")
    .argument('<run-id>', 'from `pawl runs list`')
    .addHelpText('after', examples(`pawl audit show ${RUN_ID}`, `pawl audit show ${RUN_ID} --json`))
    .action((id) => show(new Session(program.opts()), id));

  audit
    .command('grants')
    .description("print the smallest YAML that would allow a run's denied calls")
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl audit grants ${RUN_ID}`))
    .action((id) => printGrants(new Session(program.opts()), id));

  audit
    .command('verify')
    .description('check that no journal entry was changed or removed')
    .argument('[run-id]', 'one run, in place of all that the environment has')
    .addHelpText('after', examples('pawl audit verify', `pawl audit verify ${RUN_ID}`))
    .action((id) => verify(new Session(program.opts()), id));
}

async function show(session: Session, id: string): Promise<void> {
  session.list<Outlined>(
    await (session.isJson
      ? readPages(async (range) => (await readRun(session, JOURNAL, { id, ...range })).journal)
      : readOutline(session, id)),
    {
      '#': ({ position }) => position,
      TIME: ({ createdAt }) => timeOf(createdAt),
      TYPE: ({ type }) => type,
      CALL: ({ uses }) => uses,
      OUTCOME: ({ detail }) => outcomeOf(detail as Detail),
      BODY: previewOf,
    },
    'This run has made no call.',
  );
}

/** Every entry, with only the start of its body. */
async function readOutline(session: Session, id: string): Promise<Outlined[]> {
  const entries: Outlined[] = [];
  for (;;) {
    const { journalOutline } = await readRun(session, OUTLINE, { id, after: entries.at(-1)?.position });
    if (journalOutline.length === 0) return entries;
    entries.push(...journalOutline);
  }
}

/** An outline has nothing of a prompt that goes on from an earlier one. */
function previewOf({ body, bodyBytes }: Outlined): string {
  if (body === '') return bodyBytes > 0 ? `(${bodyBytes} bytes)` : '';
  const isWhole = body.length <= PREVIEW_LENGTH && Buffer.byteLength(body) >= bodyBytes;
  return isWhole ? body : `${body.slice(0, PREVIEW_LENGTH)}...`;
}

async function printGrants(session: Session, id: string): Promise<void> {
  const entries = await readOutline(session, id);
  const { joinRemedies } = await import('./remedies.js');
  const yaml = joinRemedies(entries.flatMap(({ detail }) => (detail as Detail).remedy ?? []));
  session.progress(
    yaml
      ? 'Review this, and merge each document into the resource that it names.\n'
      : 'This run has no denial that a grant would mend.\n',
  );
  session.answer({ yaml }, plain(yaml).trimEnd());
}

function outcomeOf({ status, decidedBy, error, interrupted, costUsd }: Detail): string {
  const cost = costUsd && `$${Number(costUsd.toFixed(6))}`;
  return [status, decidedBy && `by ${decidedBy}`, error?.code, interrupted && 'interrupted', cost]
    .filter(Boolean)
    .join(' ');
}

async function verify(session: Session, id?: string): Promise<void> {
  const runs = await during('Checking', async () =>
    id === undefined ? session.all(CHECK_ALL, {}) : [await readRun(session, CHECK, { id })],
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
