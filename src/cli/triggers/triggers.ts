import type { Command } from '@commander-js/extra-typings';
import { examples, LIMIT } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql, type ResultOf } from '../graphql.js';
import { confirm } from '../input.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

const FIRING = graphql(`fragment Firing on Firing {
  id outcome run { id status } error { code message } dueAt missed deliveryId createdAt }`);
export const TRIGGER = graphql(
  `fragment Trigger on Trigger { name agent workflow paused lastFiring { ...Firing } }`,
  [FIRING],
);
const SCHEDULE_HISTORY = graphql(
  `query ScheduleHistory($environment: String, $name: String, $first: Int) {
    schedules(environment: $environment, name: $name, first: 1) {
      nodes { history: firings(first: $first) { nodes { ...Firing } } } } }`,
  [FIRING],
);
const WEBHOOK_HISTORY = graphql(
  `query WebhookHistory($environment: String, $name: String, $first: Int) {
    webhooks(environment: $environment, name: $name, first: 1) {
      nodes { history: firings(first: $first) { nodes { ...Firing } } } } }`,
  [FIRING],
);
const PAUSE = graphql(`mutation TriggerPause($input: TriggerPauseInput!) { triggerPause(input: $input) {
  trigger { name paused } userErrors { code message field stage file line } } }`);
const DELETE = graphql(`mutation TriggerDelete($input: TriggerDeleteInput!) { triggerDelete(input: $input) {
  trigger { name paused } userErrors { code message field stage file line } } }`);
type Trigger = ResultOf<typeof TRIGGER>;
type Kind = 'schedule' | 'webhook';

export const targetOf = ({ agent, workflow }: Trigger): string => agent ?? `workflow ${workflow}`;

export function lastFiringOf({ lastFiring: last }: Trigger): string | null {
  return last && `${timeOf(last.createdAt)} ${last.error?.code ?? last.outcome.toLowerCase()}`;
}

/** The commands that schedules and webhooks have in common. */
export function addCommonTriggerCommands(program: Program, group: Command, kind: Kind, sample: string): void {
  const command = (name: string, description: string): Command<[string]> =>
    group
      .command(name)
      .description(description)
      .argument('<name>')
      .addHelpText('after', examples(`pawl ${kind}s ${name} ${sample}`));
  const session = (): Session => new Session(program.opts());

  command('history', `show what came of a ${kind}'s firings, newest first`)
    .option(...LIMIT)
    .action((name, { limit }) => showFirings(session(), kind, name, limit));

  command('pause', `keep a ${kind} from starting runs`).action((name) => setPaused(session(), name, true));

  command('resume', `let a paused ${kind} start runs again`).action((name) =>
    setPaused(session(), name, false),
  );

  command('delete', `delete a ${kind} and its history; its runs stay`)
    .option('-y, --yes', 'do not ask')
    .action(async (name, { yes }) => {
      if (!yes) await confirm(`Delete ${name}?`);
      await remove(session(), name);
    });
}

/** The history of the one schedule, webhook or notifier that a query has found by its name. */
export function historyIn<Item>(
  { nodes }: { nodes: { history: { nodes: Item[] } }[] },
  noun: string,
  name: string,
): Item[] {
  if (!nodes[0]) throw CliError.of('NOT_FOUND', `There is no ${noun} "${name}".`);
  return nodes[0].history.nodes;
}

async function showFirings(session: Session, kind: Kind, name: string, first: number): Promise<void> {
  const found = await (kind === 'schedule'
    ? session.query(SCHEDULE_HISTORY, { name, first })
    : session.query(WEBHOOK_HISTORY, { name, first }));
  session.list(
    historyIn(found, kind, name),
    {
      TIME: ({ createdAt }) => timeOf(createdAt),
      OUTCOME: ({ outcome, missed }) => outcome.toLowerCase() + (missed > 0 ? `, ${missed} missed` : ''),
      RUN: ({ run }) => run?.id,
      RESULT: ({ run, error }) => (error ? `${error.code} ${error.message}` : run?.status.toLowerCase()),
    },
    'It has not fired yet.',
  );
}

async function setPaused(session: Session, name: string, paused: boolean): Promise<void> {
  const { trigger } = await session.api.mutate(PAUSE, { environment: session.environment, name, paused });
  session.answer(trigger, `${name} is ${paused ? 'paused' : 'active'}.`);
}

async function remove(session: Session, name: string): Promise<void> {
  const { trigger } = await session.api.mutate(DELETE, { environment: session.environment, name });
  session.answer(trigger, `${name} is deleted.`);
}
