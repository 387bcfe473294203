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

export const APPROVAL = graphql(`
  fragment Approval on Approval {
    id
    uses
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

/** A call that waits for a person, with the whole of its arguments. */
export function ApprovalCard({ approval, asker }: { approval: Approval; asker?: ReactNode }): ReactElement {
  const { id, uses, description, allowedDecisions, createdAt, expiresAt } = approval;
  return (
    <Pane
      title={uses}
      label={`${uses}, approval ${shortId(id)}`}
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
      <JsonView label="Arguments" text={pretty(approval.arguments)} maxHeight="none" />
      <Group gap="xs" px={14} pb="sm">
        {DECISIONS.filter((decision) => allowedDecisions.includes(decision)).map((decision) => (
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
    </Pane>
  );
}

/** Each header that the call passes on, such as the account that it acts in, has a line of its own. */
function Description({ text }: { text: string }): ReactElement {
  return (
    <Text size="sm" style={{ whiteSpace: 'pre-line', overflowWrap: 'anywhere' }}>
      {text}
    </Text>
  );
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
