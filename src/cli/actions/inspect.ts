import type { Page } from '../../platform/index.js';
import type { EndedRuns } from '../../releases/index.js';
import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { color, plain, timeOf } from '../terminal.js';

export async function readAgent<T>(session: Session, name: string, selection: string): Promise<T> {
  const agent = await session.api.query<T | null>(
    `query ($environment: String, $name: String!) { agent(environment: $environment, name: $name) { ${selection} } }`,
    { environment: session.environment, name },
  );
  if (agent) return agent;
  throw CliError.of('AGENT_NOT_FOUND', `There is no agent "${name}" in this environment.`);
}

/** The first nodes of one of an agent's lists, over as many pages as that takes. */
async function readList<T>(
  session: Session,
  name: string,
  field: string,
  limit: number,
  selection: string,
): Promise<T[]> {
  const nodes: T[] = [];
  for (let after: string | null = null; ;) {
    const range: string = `first: ${Math.min(limit - nodes.length, 200)}, after: ${JSON.stringify(after)}`;
    const { page }: { page: Page<T> } = await readAgent(
      session,
      name,
      `page: ${field}(${range}) { nodes { ${selection} } pageInfo { hasNextPage endCursor } }`,
    );
    nodes.push(...page.nodes);
    if (!page.pageInfo.hasNextPage || nodes.length === limit) return nodes;
    after = page.pageInfo.endCursor;
  }
}

interface Version {
  number: number;
  status: string;
  note: string | null;
  createdBy: string;
  createdAt: string;
  errors: { message: string }[];
  revokedPackages: { name: string }[];
  canary: { state: string } | null;
  drained: boolean;
  stats: EndedRuns & Record<'queued' | 'running' | 'suspended', number>;
}

const NAMING = { VERSION: ({ number }: Version) => `v${number}`, STATUS: ({ status }: Version) => status };

export async function listVersions(session: Session, name: string, limit = 20): Promise<void> {
  const selection =
    'number status note createdBy createdAt errors { code message } revokedPackages { name version } canary { state }';
  session.list(
    await readList<Version>(session, name, 'versions', limit, selection),
    { ...NAMING, SAVED: (each) => timeOf(each.createdAt), BY: (each) => each.createdBy, NOTE: remarkOn },
    `${name} has no versions.`,
  );
}

function remarkOn({ errors, revokedPackages, canary, note }: Version): string | null {
  if (revokedPackages.length > 0) return `revoked: ${revokedPackages.map(({ name }) => name).join(', ')}`;
  if (canary?.state === 'WITHDRAWN') return note ? `withdrawn: ${note}` : 'withdrawn';
  return errors[0]?.message.replace(/^(.{79}).{2,}/su, '$1…') ?? note;
}

export async function showStats(session: Session, name: string, limit: number): Promise<void> {
  const selection =
    'number status drained stats { queued running suspended succeeded failed cancelled failureRate medianMs p95Ms costUsd }';
  const duration = (ms: number | null): string | null =>
    ms === null ? null : ms < 10_000 ? `${Math.round(ms)} ms` : `${Math.round(ms / 1000)} s`;
  session.list(
    await readList<Version>(session, name, 'versions', limit, selection),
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

interface Change {
  createdAt: string;
  actor: string;
  action: string;
  detail: { version?: number; reason?: string; note?: string };
}

export async function showHistory(session: Session, name: string, limit: number): Promise<void> {
  session.list(
    await readList<Change>(session, name, 'history', limit, 'createdAt actor action detail'),
    {
      WHEN: ({ createdAt }) => timeOf(createdAt),
      WHO: ({ actor }) => actor,
      WHAT: ({ action }) => action,
      VERSION: ({ detail }) => detail.version && `v${detail.version}`,
      WHY: ({ detail }) => detail.reason ?? detail.note,
    },
    `${name} has no history.`,
  );
}

interface Diff {
  files: { path: string; change: string; patch: string | null }[];
  packages: Difference<string>[];
  params: Difference<object>[];
}
type Difference<T> = { name: string; before: T | null; after: T | null };

export async function showDiff(session: Session, name: string, from: number, to: number): Promise<void> {
  const part = '{ name change before after }';
  const { diff } = await readAgent<{ diff: Diff }>(
    session,
    name,
    `diff(from: ${from}, to: ${to}) { files { path change binary patch } packages ${part} params ${part} }`,
  );
  const section = <T>(
    title: string,
    items: Difference<T>[],
    show: (side: T, name: string) => string,
  ): string[] => [
    ...(items.length > 0 ? [`@@ ${title} @@`] : []),
    ...items.flatMap(({ name, before, after }) => [
      ...(before ? [`-${show(before, name)}`] : []),
      ...(after ? [`+${show(after, name)}`] : []),
    ]),
  ];
  const lines = [
    ...diff.files.map(
      ({ path, change, patch }) => patch?.replace(/\n$/, '') ?? `${path} is ${change.toLowerCase()}.`,
    ),
    ...section('Packages', diff.packages, (version, name) => `${name} ${version}`),
    ...section('PARAMS', diff.params, (field) => JSON.stringify(field)),
  ];
  const text = plain(lines.join('\n')).replace(/^[-+@].*/gm, (line) =>
    (line.startsWith('+') ? color.green : line.startsWith('-') ? color.red : color.cyan)(line),
  );
  session.answer(diff, text || `v${from} and v${to} are the same.`);
}
