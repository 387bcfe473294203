import { Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { Webhook as WebhookIcon } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { pretty } from '../ui/format';
import { JsonField } from '../ui/json-field';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { changed } from './changed';
import { targetIn, TRIGGER, triggerColumns, TriggerFields } from './trigger';

const WEBHOOKS = graphql(
  `
    query Webhooks($environment: String, $after: String) {
      webhooks(environment: $environment, after: $after) {
        nodes {
          ...Trigger
          signature
          mapping
          when
          session
          signal
          runId
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [TRIGGER],
);
const SET = graphql(`
  mutation WebhookSet($input: WebhookSetInput!) {
    webhookSet(input: $input) {
      path
      secret
      userErrors {
        code
        message
      }
    }
  }
`);
type Webhook = ResultOf<typeof WEBHOOKS>['webhooks']['nodes'][number];

const SIGNATURES = {
  '': 'None',
  GITHUB: 'GitHub',
  SLACK: 'Slack',
  STRIPE: 'Stripe',
  STANDARD: 'Standard Webhooks',
};

export function Webhooks(): ReactElement {
  const viewer = useViewer();
  const { environment } = viewer;
  const columns = triggerColumns<Webhook>(
    viewer,
    [
      { title: 'Signature', from: 'lg', cell: ({ signature }) => SIGNATURES[signature ?? ''] },
      {
        title: 'Filtered',
        width: 100,
        look: 'dim',
        right: true,
        from: 'lg',
        cell: ({ when }) => (when ? 'Yes' : 'No'),
      },
    ],
    (webhook) => openWebhook(environment, webhook),
  );
  return (
    <Pane
      title="Webhooks"
      actions={
        <ScopedButton {...SMALL} needs="RUN" onClick={() => openWebhook(environment)}>
          New webhook
        </ScopedButton>
      }
    >
      <PagedRows
        pages={usePages(WEBHOOKS, { environment }, ({ webhooks }) => webhooks)}
        keyOf={({ id }) => id}
        columns={columns}
        empty={
          <Empty icon={WebhookIcon} title="No webhooks yet">
            A webhook starts a run for each POST to its secret URL.
          </Empty>
        }
      />
    </Pane>
  );
}

function openWebhook(environment: string, webhook?: Webhook): void {
  const textOf = (value: unknown): string => (value ? pretty(value) : '');
  openAction({
    title: webhook ? `Edit ${webhook.name}` : 'New webhook',
    fields: (
      <>
        <TriggerFields trigger={webhook} />
        <NativeSelect
          name="signature"
          label="Signature"
          data={Object.entries(SIGNATURES).map(([value, label]) => ({ value, label }))}
          defaultValue={webhook?.signature ?? ''}
        />
        <TextInput
          name="secret"
          type="password"
          autoComplete="new-password"
          label="Sender's secret"
          description="Slack and Stripe make their own. Leave it empty to keep the one that it has."
        />
        <JsonField
          name="mapping"
          label="Params"
          description="Without them, the body is the params."
          placeholder={'{"pr": "${body.number}"}'}
          defaultValue={textOf(webhook?.mapping)}
        />
        <JsonField
          name="when"
          label="Only when"
          placeholder={'{"field": "body.action", "equals": "opened"}'}
          defaultValue={textOf(webhook?.when)}
        />
        <TextInput
          name="session"
          label="Session"
          placeholder="${body.event.channel}"
          defaultValue={webhook?.session ?? ''}
        />
        <TextInput
          name="signal"
          label="Signal"
          description="With a name here, a delivery starts no run. It signals the session's run, or the one with the id below."
          defaultValue={webhook?.signal ?? ''}
        />
        <TextInput
          name="runId"
          label="Id of the run"
          placeholder="${body.run}"
          defaultValue={webhook?.runId ?? ''}
        />
        {webhook && <Checkbox name="rotateUrl" label="Replace its URL" />}
      </>
    ),
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      ...changed(webhook, {
        ...targetIn(answers),
        signature: (answers.optional('signature') ?? null) as Webhook['signature'],
        mapping: answers.json('mapping') ?? null,
        when: answers.json('when') ?? null,
        session: answers.optional('session') ?? null,
        signal: answers.optional('signal') ?? null,
        runId: answers.optional('runId') ?? null,
      }),
      secret: answers.optional('secret'),
      rotateUrl: answers.checked('rotateUrl'),
    }),
    reveal: ({ path, secret }) => ({ URL: path && location.origin + path, 'Signing secret': secret }),
  });
}
