import { readAgent } from '../agents/agents.js';
import { LIMIT } from '../arguments.js';
import { graphql, type ResultOf } from '../graphql.js';
import { readPages } from '../pages.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';
import { onAgent } from './on-agent.js';

const VERSIONS = graphql(`query Versions($environment: String, $name: String!, $first: Int, $after: String) {
  agent(environment: $environment, name: $name) { versions(first: $first, after: $after) {
    nodes { number status note createdBy createdAt errors { code message }
      revokedPackages { name version } canary { state } }
    pageInfo { hasNextPage endCursor } } } }`);
const STATS = graphql(`query Stats($environment: String, $name: String!, $first: Int, $after: String) {
  agent(environment: $environment, name: $name) { versions(first: $first, after: $after) {
    nodes { number status drained
      stats { queued running suspended succeeded failed cancelled failureRate medianMs p95Ms costUsd } }
    pageInfo { hasNextPage endCursor } } } }`);
const HISTORY = graphql(`query History($environment: String, $name: String!, $first: Int, $after: String) {
  agent(environment: $environment, name: $name) { history(first: $first, after: $after) {
    nodes { createdAt actor action detail } pageInfo { hasNextPage endCursor } } } }`);

type Version = NonNullable<ResultOf<typeof VERSIONS>['agent']>['versions']['nodes'][number];

const NAMING = {
  VERSION: ({ number }: Pick<Version, 'number'>) => `v${number}`,
  STATUS: ({ status }: Pick<Version, 'status'>) => status,
};

export function addHistoryCommands(program: Program): void {
  const session = (): Session => new Session(program.opts());

  onAgent(program, 'versions', "list an agent's versions, newest first", 'pawl versions triage')
    .option(...LIMIT)
    .action((agent, { limit }) => listVersions(session(), agent, limit));

  onAgent(program, 'stats', "show each version's runs, failures, duration and cost", 'pawl stats triage -n 5')
    .option(...LIMIT)
    .action((agent, { limit }) => showStats(session(), agent, limit));

  onAgent(
    program,
    'history',
    'show who saved, promoted, withdrew or rolled back, and why',
    'pawl history triage',
  )
    .option(...LIMIT)
    .action((agent, { limit }) => showHistory(session(), agent, limit));
}

export async function listVersions(session: Session, name: string, limit = 20): Promise<void> {
  session.list(
    await readPages(
      async (range) => (await readAgent(session, VERSIONS, { name, ...range })).versions,
      limit,
    ),
    { ...NAMING, SAVED: (each) => timeOf(each.createdAt), BY: (each) => each.createdBy, NOTE: remarkOn },
    `${name} has no versions.`,
  );
}

function remarkOn({ errors, revokedPackages, canary, note }: Version): string | null {
  if (revokedPackages.length > 0) return `revoked: ${revokedPackages.map(({ name }) => name).join(', ')}`;
  if (canary?.state === 'WITHDRAWN') return note ? `withdrawn: ${note}` : 'withdrawn';
  return errors[0]?.message.replace(/^(.{79}).{2,}/su, '$1…') ?? note;
}

async function showStats(session: Session, name: string, limit: number): Promise<void> {
  const duration = (ms: number | null): string | null =>
    ms === null ? null : ms < 10_000 ? `${Math.round(ms)} ms` : `${Math.round(ms / 1000)} s`;
  session.list(
    await readPages(async (range) => (await readAgent(session, STATS, { name, ...range })).versions, limit),
    {
      ...NAMING,
      QUEUED: ({ stats }) => stats.queued,
      RUNNING: ({ stats }) => stats.running,
      SUSPENDED: ({ stats }) => stats.suspended,
      DRAINED: ({ drained }) => (drained ? 'yes' : 'no'),
      ENDED: ({ stats }) => stats.succeeded + stats.failed + stats.cancelled,
      FAILED: ({ stats: { failureRate } }) =>
        failureRate === null ? null : `${(100 * failureRate).toFixed(1)}%`,
      MEDIAN: ({ stats }) => duration(stats.medianMs),
      P95: ({ stats }) => duration(stats.p95Ms),
      COST: ({ stats }) => `$${stats.costUsd.toFixed(4)}`,
    },
    `${name} has no versions.`,
  );
}

async function showHistory(session: Session, name: string, limit: number): Promise<void> {
  const factsIn = (detail: unknown) => detail as { version?: number; reason?: string; note?: string };
  session.list(
    await readPages(async (range) => (await readAgent(session, HISTORY, { name, ...range })).history, limit),
    {
      WHEN: ({ createdAt }) => timeOf(createdAt),
      WHO: ({ actor }) => actor,
      WHAT: ({ action }) => action,
      VERSION: ({ detail }) => factsIn(detail).version && `v${factsIn(detail).version}`,
      WHY: ({ detail }) => factsIn(detail).reason ?? factsIn(detail).note,
    },
    `${name} has no history.`,
  );
}
