import { graphql, type ResultOf } from '../graphql.js';
import { shellWord, timeOf } from '../terminal.js';

const OWN_WAITS = graphql(
  `fragment OwnWaits on Run { id status pendingApprovals { id kind uses description expiresAt }
    waits { id kind signal expiresAt child { id } } }`,
);
export const WAITS = graphql(`fragment Waits on Run { ...OwnWaits waitingFor behind { ...OwnWaits } }`, [
  OWN_WAITS,
]);
type OwnWaits = ResultOf<typeof OWN_WAITS>;
export type Waits = ResultOf<typeof WAITS>;

const MAX_NAMED_CHILDREN = 5;

/** Whether nothing is at work for the run, or for the turn that it is queued behind. */
export const isHeldUp = ({ status, behind }: Waits): boolean => (behind ?? { status }).status === 'SUSPENDED';

/** A line for each thing that a run waits for, with the command that moves it on. */
export function describeWaits(run: Waits): string[] {
  const { waitingFor, behind } = run;
  if (waitingFor) return [`Waiting for a worker that can run this. ${waitingFor}`];
  if (!behind) return describeOwn(run);
  return [
    `Queued behind run ${behind.id}, an earlier turn of its session.`,
    ...describeOwn(behind).map((line) => `That turn: ${line}`),
  ];
}

function describeOwn({ id, status, waits, pendingApprovals }: OwnWaits): string[] {
  const until = ({ expiresAt }: { expiresAt: string | null }): string =>
    expiresAt ? ` until ${timeOf(expiresAt)}` : '';
  const forPeople = pendingApprovals.map((each) =>
    each.kind === 'QUESTION'
      ? `${JSON.stringify(each.description)} waits for an answer${until(each)}: pawl approvals show ${each.id}`
      : `${each.uses} waits for a decision${until(each)}: pawl approvals show ${each.id}`,
  );
  const others = waits.flatMap((wait) => {
    if (wait.kind === 'SLEEP') return `Sleeping${until(wait)}.`;
    if (wait.signal === null) return [];
    return `Waiting for the signal "${wait.signal}"${until(wait)}: pawl signal ${id} ${shellWord(wait.signal)}`;
  });
  // Children that are at work end by themselves, and an approval or a question of theirs is named above.
  const children = status === 'SUSPENDED' && forPeople.length === 0 ? describeChildren(id, waits) : [];
  return [...forPeople, ...others, ...children];
}

function describeChildren(id: string, waits: OwnWaits['waits']): string[] {
  const children = waits.flatMap(({ child }) => child ?? []);
  if (children.length > MAX_NAMED_CHILDREN || waits.some(({ kind }) => kind === 'CHILDREN'))
    return [`Waiting for its children: pawl runs list --parent ${id}`];
  return children.map((child) => `Waiting for a child: pawl runs show ${child.id}`);
}
