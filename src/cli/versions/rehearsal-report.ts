import { diffLines } from 'diff';
import { CliError } from '../cli-error.js';
import { graphql, type ResultOf } from '../graphql.js';
import type { Session } from '../session.js';
import { color, plain, table } from '../terminal.js';

const SIDE = graphql(`fragment RehearsalSide on RehearsalSide {
  output error { code message } calls { uses arguments } costUsd durationMs }`);
const REPORT = graphql(
  `fragment RehearsalReport on Rehearsal { id verdict runCount maxCostUsd spentUsd cases { verdict pinned mended details {
    runId reason log denials { uses code message } recorded { ...RehearsalSide } rehearsed { ...RehearsalSide } } } }`,
  [SIDE],
);
// A key with DEPLOY alone can look up a version, but not an agent.
const READ = graphql(
  `query Rehearsal($versionId: ID!, $id: ID) { version(id: $versionId) { rehearsal(id: $id) { ...RehearsalReport } } }`,
  [REPORT],
);

type Report = ResultOf<typeof REPORT>;
type Case = Report['cases'][number];
type Side = ResultOf<typeof SIDE>;

const DIFF_TIMEOUT_MS = 1000;

export async function readRehearsal(
  session: Session,
  which: { versionId: string; id?: string },
): Promise<Report> {
  const report = (await session.api.query(READ, which))?.rehearsal;
  if (!report) throw CliError.of('ERROR', 'The server did not report on the rehearsal.');
  return report;
}

export function describeRehearsal({ cases, runCount, maxCostUsd, spentUsd }: Report): string {
  if (runCount === 0) return 'There is no such run to rehearse.';
  const both = ({ details }: Case, show: (side: Side) => string): string | null =>
    details && `${show(details.recorded)} → ${details.rehearsed ? show(details.rehearsed) : '-'}`;
  const rows = cases.map((each) => [
    each.details?.runId,
    [each.verdict, each.pinned && 'pinned', each.mended && 'mended'].filter(Boolean).join(', '),
    both(each, ({ costUsd }) => `$${costUsd.toFixed(4)}`),
    both(each, ({ durationMs }) => `${durationMs} ms`),
  ]);
  return [
    table(['RUN', 'VERDICT', 'COST', 'TIME'], rows),
    ...cases.map(describeCase),
    cases.length < runCount && `${runCount - cases.length} of the ${runCount} runs were not played.`,
    cases.some(({ details }) => !details) && 'The details hold recorded data, so they take a key with READ.',
    maxCostUsd !== null && `Live models cost $${spentUsd.toFixed(4)}, of a cap of $${maxCostUsd}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Empty for a run that has nothing to show. */
export function describeCase({ verdict, details }: Case): string {
  if (!details) return '';
  const { runId, reason, recorded, rehearsed, denials, log } = details;
  if (verdict === 'SAME' && !recorded.error && denials.length === 0) return '';
  return [
    `${color.bold(runId)} ${plain(reason)}`,
    rehearsed && describeDiff(textOf(recorded, rehearsed), textOf(rehearsed, rehearsed)),
    ...denials.map(({ code, message }) => color.yellow(`Would be denied: ${code} ${plain(message)}`)),
    rehearsed?.error && color.dim(plain(log).trimEnd()),
  ]
    .filter(Boolean)
    .join('\n');
}

/** A version that was stopped has no ending to compare. */
function textOf({ calls, output, error }: Side, rehearsed: Side): string {
  const ending = error ? `${error.code} ${error.message}` : `output ${output}`;
  const lines = calls.map((call) => `${call.uses} ${call.arguments}`);
  return plain([...lines, ...(rehearsed.output === null && !rehearsed.error ? [] : [ending]), ''].join('\n'));
}

function describeDiff(before: string, after: string): string {
  const changes = diffLines(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return changes
    .flatMap(({ value, added, removed }) =>
      (value.match(/.+/g) ?? []).map((line) =>
        added ? color.green(`+ ${line}`) : removed ? color.red(`- ${line}`) : `  ${line}`,
      ),
    )
    .join('\n');
}
