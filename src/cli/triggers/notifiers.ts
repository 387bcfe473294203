import { InvalidArgumentError } from '@commander-js/extra-typings';
import { examples, LIMIT, oneOf } from '../arguments.js';
import type { UserErrors } from '../cli-error.js';
import { graphql, type Operation, type ResultOf } from '../graphql.js';
import { confirm, readSecret } from '../input.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';
import { historyIn } from './triggers.js';

const NOTIFIER = graphql(`fragment Notifier on Notifier { name origin events format paused }`);
const NOTIFIERS = graphql(
  `query Notifiers($environment: String, $first: Int, $after: String) {
    notifiers(environment: $environment, first: $first, after: $after) {
      nodes { ...Notifier lastNotification { lastError } } pageInfo { hasNextPage endCursor } } }`,
  [NOTIFIER],
);
const HISTORY = graphql(`query NotifierHistory($environment: String, $name: String, $first: Int) {
  notifiers(environment: $environment, name: $name, first: 1) {
    nodes { history: notifications(first: $first) { nodes { id event status attempts lastError createdAt } } } } }`);
const SET = graphql(
  `mutation NotifierSet($input: NotifierSetInput!) { notifierSet(input: $input) {
    notifier { ...Notifier } secret userErrors { code message field stage file line } } }`,
  [NOTIFIER],
);
const TEST = graphql(
  `mutation NotifierTest($input: NotifierTestInput!) { notifierTest(input: $input) {
    notifier { ...Notifier } secret userErrors { code message field stage file line } } }`,
  [NOTIFIER],
);
const DELETE = graphql(
  `mutation NotifierDelete($input: NotifierDeleteInput!) { notifierDelete(input: $input) {
    notifier { ...Notifier } secret userErrors { code message field stage file line } } }`,
  [NOTIFIER],
);
type Notifier = ResultOf<typeof NOTIFIER>;
type Changed = Record<string, { notifier: Notifier | null; secret: string | null } & UserErrors>;

const EVENTS = [
  'approval.needed',
  'question.asked',
  'run.succeeded',
  'run.failed',
  'deploy.failed',
  'deploy.withdrawn',
  'schedule.failed',
];

export function addNotifierCommands(program: Program): void {
  const notifiers = program
    .command('notifiers')
    .description('tell other systems of approvals, questions and results');

  const change = async <Input>(
    mutation: Operation<Changed, { input: Input }>,
    input: NoInfer<Input>,
    done: (notifier: Notifier) => string,
  ): Promise<void> => {
    const session = new Session(program.opts());
    const { environment } = session;
    const { notifier, secret } = await session.api.mutate(mutation, { ...input, environment });
    session.answer(
      { ...notifier, secret },
      done(notifier) + (secret ? `\nSigning secret (shown once): ${secret}` : ''),
    );
  };

  notifiers
    .command('set')
    .description('create a notifier, or change the parts of it that you name')
    .argument('<name>')
    .argument('[url]', 'where to POST; - asks for it, or reads it from stdin')
    .option('--create', 'refuse if there is one of this name already')
    .option('--events <list>', `some of ${EVENTS.join(', ')} (at first: all but run.succeeded)`, eventList)
    .option(
      '--format <name>',
      'standard, slack, discord or teams (default: what the URL takes)',
      oneOf('STANDARD', 'SLACK', 'DISCORD', 'TEAMS'),
    )
    .option('--rotate-secret', 'make a new signing secret')
    .addHelpText(
      'after',
      examples('pawl notifiers set on-call https://example.com/pawl --events run.failed,approval.needed'),
    )
    .action(async (name, url, options) =>
      change(
        SET,
        { ...options, name, url: url === '-' ? await readSecret('URL') : url },
        (notifier) => `${notifier.origin} is told of: ${eventsOf(notifier)}.`,
      ),
    );

  notifiers
    .command('list')
    .description('show the notifiers')
    .addHelpText('after', examples('pawl notifiers list'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(NOTIFIERS, {}),
        {
          NAME: ({ name }) => name,
          TO: ({ origin }) => origin,
          FORMAT: ({ format }) => format.toLowerCase(),
          EVENTS: eventsOf,
          FAILING: ({ lastNotification }) => lastNotification?.lastError,
        },
        'There is no notifier yet.',
      );
    });

  notifiers
    .command('test')
    .description('send a signed test message now')
    .argument('<name>')
    .addHelpText('after', examples('pawl notifiers test on-call'))
    .action((name) => change(TEST, { name }, ({ origin }) => `${origin} took the message.`));

  notifiers
    .command('history')
    .description('show what was sent to a notifier, newest first')
    .argument('<name>')
    .option(...LIMIT)
    .addHelpText('after', examples('pawl notifiers history on-call'))
    .action((name, { limit }) => showHistory(new Session(program.opts()), name, limit));

  notifiers
    .command('delete')
    .description('delete a notifier, with what it has not been sent yet')
    .argument('<name>')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', examples('pawl notifiers delete on-call'))
    .action(async (name, { yes }) => {
      if (!yes) await confirm(`Delete ${name}?`);
      await change(DELETE, { name }, () => `${name} is deleted.`);
    });
}

async function showHistory(session: Session, name: string, first: number): Promise<void> {
  session.list(
    historyIn(await session.query(HISTORY, { name, first }), 'notifier', name),
    {
      TIME: ({ createdAt }) => timeOf(createdAt),
      EVENT: ({ event }) => typeOf(event),
      STATUS: ({ status }) => status.toLowerCase(),
      ATTEMPTS: ({ attempts }) => attempts,
      ERROR: ({ lastError }) => lastError,
    },
    'Nothing has been sent yet.',
  );
}

const typeOf = (event: string): string => event.toLowerCase().replace('_', '.');
const eventsOf = ({ events, paused }: Notifier): string =>
  paused
    ? 'nothing until its URL is set again, since a key that set it is revoked'
    : events.map(typeOf).join(', ');

function eventList(text: string): Notifier['events'] {
  const types = text.split(',').map((each) => typeOf(each.trim()));
  if (types.every((type) => EVENTS.includes(type)))
    return types.map((type) => type.toUpperCase().replace('.', '_')) as Notifier['events'];
  throw new InvalidArgumentError(`Choose from: ${EVENTS.join(', ')}.`);
}
