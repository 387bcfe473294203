import { Box, Group, Text, TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { JsonView } from '../code/json-view';
import { openAction, ScopedButton } from '../ui/action';
import { pretty, sentence, shortId } from '../ui/format';
import { JsonField } from '../ui/json-field';
import { Pane } from '../ui/layout';
import { Dim } from '../ui/text';
import { Time } from '../ui/time';
import { openAnswer } from './answer-form';

export const APPROVAL = graphql(`
  fragment Approval on Approval {
    id
    kind
    uses
    fields
    arguments
    description
    allowedDecisions
    createdAt
    expiresAt
  }
`);
type Approval = FragmentOf<typeof APPROVAL>;

const DECIDE = graphql(`
  mutation Decide($input: ApprovalDecideInput!) {
    approvalDecide(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

const DECISIONS = ['APPROVE', 'EDIT', 'REJECT'] as const;

/** What waits for a person: a question, or a call with the whole of its arguments. */
export function ApprovalCard({ approval, asker }: { approval: Approval; asker?: ReactNode }): ReactElement {
  const { id, uses, description, createdAt, expiresAt } = approval;
  const isQuestion = approval.kind === 'QUESTION';
  return (
    <Pane
      title={isQuestion ? 'Question' : uses}
      label={isQuestion ? `Question ${shortId(id)}` : `${uses}, approval ${shortId(id)}`}
      actions={
        <Dim>
          {asker ?? 'Asked'} <Time at={createdAt} />
          {expiresAt && (
            <>
              , expires <Time at={expiresAt} />
            </>
          )}
        </Dim>
      }
    >
      <Box px={14} pt="sm">
        <Description text={description} />
      </Box>
      {isQuestion ? <QuestionActions question={approval} /> : <Call approval={approval} />}
    </Pane>
  );
}

function Call({ approval }: { approval: Approval }): ReactElement {
  return (
    <>
      <JsonView label="Arguments" text={pretty(approval.arguments)} maxHeight="none" />
      <Group gap="xs" px={14} pb="sm">
        {DECISIONS.filter((decision) => approval.allowedDecisions.includes(decision)).map((decision) => (
          <ScopedButton
            key={decision}
            needs="APPROVE"
            size="xs"
            variant={decision === 'APPROVE' ? 'filled' : 'default'}
            onClick={() => openDecision(approval, decision)}
          >
            {sentence(decision)}
          </ScopedButton>
        ))}
      </Group>
    </>
  );
}

/** Each header that the call passes on, such as the account that it acts in, has a line of its own. */
function Description({ text }: { text: string }): ReactElement {
  return (
    <Text size="sm" className="prose">
      {text}
    </Text>
  );
}

function QuestionActions({ question }: { question: Approval }): ReactElement {
  return (
    <Group gap="xs" px={14} py="sm">
      <ScopedButton needs="APPROVE" size="xs" onClick={() => openAnswer(question)}>
        Answer
      </ScopedButton>
      <ScopedButton needs="APPROVE" size="xs" variant="default" onClick={() => openDecline(question)}>
        Decline
      </ScopedButton>
    </Group>
  );
}

function openDecline({ id, description }: Approval): void {
  openAction({
    title: 'Decline the question',
    about: <span className="prose">{description}</span>,
    fields: (
      <TextInput
        name="comment"
        label="Comment"
        description="The agent gets it, in an error."
        data-autofocus
      />
    ),
    confirm: 'Decline',
    danger: true,
    mutation: DECIDE,
    input: (answers) => ({ id, decision: 'REJECT' as const, comment: answers.optional('comment') }),
    done: 'The question was declined.',
  });
}

const VERBS = { APPROVE: 'Approve', EDIT: 'Approve with edits', REJECT: 'Reject' };

/** The dialog repeats the call: the inbox is live, and may have moved under the pointer. */
function openDecision(
  { id, uses, description, arguments: given }: Approval,
  decision: keyof typeof VERBS,
): void {
  const isEdit = decision === 'EDIT';
  openAction({
    title: uses,
    size: 'lg',
    fields: (
      <>
        {description !== uses && <Description text={description} />}
        {isEdit ? (
          <JsonField name="arguments" label="Arguments" defaultValue={pretty(given)} required />
        ) : (
          <Pane>
            <JsonView label="Arguments" text={pretty(given)} maxHeight="none" />
          </Pane>
        )}
        <TextInput name="comment" label="Comment" description="For the run's journal." data-autofocus />
      </>
    ),
    confirm: VERBS[decision],
    danger: decision === 'REJECT',
    mutation: DECIDE,
    input: (answers) => ({
      id,
      decision,
      comment: answers.optional('comment'),
      arguments: isEdit ? answers.json('arguments') : undefined,
    }),
    done: `${uses} was ${decision === 'REJECT' ? 'rejected' : 'approved'}.`,
  });
}
