import { examples, oneOf } from '../arguments.js';
import { graphql } from '../graphql.js';
import { readObject, readSecret } from '../input.js';
import { Session, type Program } from '../session.js';
import { addCommonTriggerCommands, lastFiringOf, targetOf, TRIGGER } from './triggers.js';

const WEBHOOK = graphql(
  `fragment Webhook on Webhook { ...Trigger signature mapping when deliveryId session signal runId lacksSecret }`,
  [TRIGGER],
);
const WEBHOOKS = graphql(
  `query Webhooks($environment: String, $first: Int, $after: String) {
    webhooks(environment: $environment, first: $first, after: $after) {
      nodes { ...Webhook } pageInfo { hasNextPage endCursor } } }`,
  [WEBHOOK],
);
const SET = graphql(
  `mutation WebhookSet($input: WebhookSetInput!) { webhookSet(input: $input) {
    webhook { ...Webhook } path secret userErrors { code message field stage file line } } }`,
  [WEBHOOK],
);

export function addWebhookCommands(program: Program): void {
  const webhooks = program.command('webhooks').description('start runs from other systems');

  webhooks
    .command('set')
    .description('create a webhook, or change the parts of it that you name; "none" clears a part')
    .argument('<name>')
    .option('--create', 'refuse if there is one of this name already')
    .option('--agent <name>', 'the agent to run')
    .option('--workflow <name>', 'or the workflow to run')
    .option(
      '--signature <scheme>',
      'github, slack, stripe or standard: refuse what is not signed that way',
      oneOf('GITHUB', 'SLACK', 'STRIPE', 'STANDARD', 'NONE'),
    )
    .option('--own-secret', "ask for the sender's secret, or read it from stdin (default: make one)")
    .option('--mapping <json>', 'the params, with ${body...} and ${headers...}; or @file (default: the body)')
    .option('--when <json>', 'a predicate that a delivery must meet; or @file')
    .option('--delivery-id <reference>', 'where the id of a delivery is, such as ${body.id}')
    .option('--session <template>', 'the session of a delivery, such as ${body.event.channel}')
    .option(
      '--signal <name>',
      'start no run, and send this signal to the one that --run-id or --session picks',
    )
    .option('--run-id <reference>', 'where the id of the run to signal is, such as ${body.run}')
    .option('--rotate-url', 'make a new URL, and end the old one')
    .option('--rotate-secret', 'make a new signing secret, and end the old one')
    .addHelpText(
      'after',
      examples(
        'pawl webhooks set greet --agent greeter',
        'pawl webhooks set review --agent reviewer --signature github --mapping \'{"pr": "${body.number}"}\' --when @opened.json',
      ),
    )
    .action(async (name, { ownSecret, signature, mapping, when, deliveryId, ...options }) => {
      const session = new Session(program.opts());
      const input = {
        ...options,
        environment: session.environment,
        name,
        signature: signature === 'NONE' ? null : signature,
        mapping: await unlessNone(mapping, readObject),
        when: await unlessNone(when, readObject),
        deliveryId: unlessNone(deliveryId, String),
        session: unlessNone(options.session, String),
        signal: unlessNone(options.signal, String),
        runId: unlessNone(options.runId, String),
        secret: ownSecret && (await readSecret('Signing secret')),
      };
      const { webhook, path, secret } = await session.api.mutate(SET, input);
      const url = path && session.api.url + path;
      const lines = [
        `${name} ${webhook.signal ? `sends the signal ${webhook.signal} to runs of` : 'runs'} ${targetOf(webhook)}.`,
        url && `URL (shown once): ${url}`,
        secret && `Signing secret (shown once): ${secret}`,
        webhook.lacksSecret && `It needs the sender's signing secret: pawl webhooks set ${name} --own-secret`,
      ];
      session.answer({ ...webhook, url, secret }, lines.filter(Boolean).join('\n'));
    });

  webhooks
    .command('list')
    .description('show the webhooks, with the last result of each')
    .addHelpText('after', examples('pawl webhooks list'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(WEBHOOKS, {}),
        {
          NAME: ({ name }) => name,
          RUNS: targetOf,
          SIGNAL: ({ signal }) => signal,
          SIGNATURE: ({ signature }) => signature?.toLowerCase(),
          STATUS: ({ paused, lacksSecret }) =>
            paused ? 'paused' : lacksSecret ? 'needs its secret' : 'active',
          LAST: lastFiringOf,
        },
        'There is no webhook yet.',
      );
    });

  addCommonTriggerCommands(program, webhooks, 'webhook', 'review');
}

/** For the API, undefined leaves a part as it is, and null clears it. */
function unlessNone<T>(text: string | undefined, read: (text: string) => T): T | null | undefined {
  if (text === undefined) return undefined;
  return /^none$/i.test(text) ? null : read(text);
}
