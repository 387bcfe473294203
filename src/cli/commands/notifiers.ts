import { InvalidArgumentError } from '@commander-js/extra-typings';
import { historyOf, listAll } from '../actions/triggers.js';
import { examples, wholeNumber } from '../arguments.js';
import { confirm, readSecret } from '../input.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

interface Notifier {
  name: string;
  origin: string;
  events: string[];
  paused: boolean;
}

interface Notification {
  event: string;
  status: string;
  attempts: number;
  lastError: string | null;
  createdAt: string;
}

const NOTIFIER = 'name origin events paused';
const EVENTS = ['approval.needed', 'run.failed', 'deploy.failed', 'deploy.withdrawn', 'schedule.failed'];

export function addNotifierCommands(program: Program): void {
  const notifiers = program.command('notifiers').description('tell other systems of approvals and failures');

  const change = async (
    mutation: string,
    input: object,
    done: (notifier: Notifier) => string,
  ): Promise<void> => {
    const session = new Session(program.opts());
    const { notifier, secret } = await session.api.mutate<{ notifier: Notifier; secret: string | null }>(
      mutation,
      { ...input, environment: session.environment },
      `notifier { ${NOTIFIER} } secret`,
    );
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
    .option('--events <list>', `some of ${EVENTS.join(', ')} (at first: all)`, eventList)
    .option('--rotate-secret', 'make a new signing secret')
    .addHelpText(
      'after',
      examples('pawl notifiers set on-call https://example.com/pawl --events run.failed,approval.needed'),
    )
    .action(async (name, url, options) =>
      change(
        'notifierSet',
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
        await listAll<Notifier>(session, 'notifiers', NOTIFIER),
        { NAME: ({ name }) => name, TO: ({ origin }) => origin, EVENTS: eventsOf },
        'There is no notifier yet.',
      );
    });

  notifiers
    .command('test')
    .description('send a signed test message now')
    .argument('<name>')
    .addHelpText('after', examples('pawl notifiers test on-call'))
    .action((name) => change('notifierTest', { name }, ({ origin }) => `${origin} took the message.`));

  notifiers
    .command('history')
    .description('show what was sent to a notifier, newest first')
    .argument('<name>')
    .option('-n, --limit <count>', 'how many', wholeNumber, 20)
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
      await change('notifierDelete', { name }, () => `${name} is deleted.`);
    });
}

async function showHistory(session: Session, name: string, first: number): Promise<void> {
  const selection = 'id event status attempts lastError createdAt';
  session.list(
    await historyOf<Notification>(session, 'notifier', name, { field: 'notifications', selection, first }),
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

function eventList(text: string): string[] {
  const types = text.split(',').map((each) => typeOf(each.trim()));
  if (types.every((type) => EVENTS.includes(type)))
    return types.map((type) => type.toUpperCase().replace('.', '_'));
  throw new InvalidArgumentError(`Choose from: ${EVENTS.join(', ')}.`);
}
