import { TextInput } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { actionsColumn, actorColumn, timeColumn, type Column } from '../ui/columns';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';

const REVOCATIONS = graphql(`
  query Revocations($environment: String, $after: String) {
    revocations(environment: $environment, after: $after) {
      nodes {
        target
        reason
        createdBy
        createdAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation ToolRevoke($input: ToolRevokeInput!) {
    toolRevoke(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const RESTORE = graphql(`
  mutation ToolRestore($input: ToolRestoreInput!) {
    toolRestore(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

/** It takes no room while nothing is cut off. */
export function Revocations(): ReactNode {
  const { environment } = useViewer();
  const pages = usePages(REVOCATIONS, { environment }, ({ revocations }) => revocations);
  if (!pages.error && !pages.data?.length) return null;
  const restore = (target: string): void =>
    openAction({
      title: `Restore ${target}`,
      about:
        'Runs that start from now on can call it again, if their snapshot grants it and nothing else here covers it. Runs that have already started, and their children, stay cut off to their end.',
      confirm: 'Restore',
      mutation: RESTORE,
      input: () => ({ environment, target }),
    });
  const columns: Column<ResultOf<typeof REVOCATIONS>['revocations']['nodes'][number]>[] = [
    { title: 'Tool, call or model', look: 'mono', cell: ({ target }) => target },
    { title: 'Reason', from: 'xs', cell: ({ reason }) => reason },
    actorColumn('By', ({ createdBy }) => createdBy),
    timeColumn('When', ({ createdAt }) => createdAt, 'md'),
    actionsColumn(105, ({ target }) => (
      <ScopedButton {...SMALL} needs="APPLY" onClick={() => restore(target)}>
        Restore
      </ScopedButton>
    )),
  ];
  return (
    <Pane title="Cut off from every run">
      <PagedRows pages={pages} keyOf={({ target }) => target} columns={columns} />
    </Pane>
  );
}

export function CutOffButton(): ReactElement {
  const { environment } = useViewer();
  const open = (): void =>
    openAction({
      title: 'Cut a tool off',
      about:
        'Every run loses it at once, whatever its snapshot grants. Restoring it gives it back only to runs that start after that.',
      fields: (
        <>
          <TextInput
            name="target"
            label="Tool, call or model"
            placeholder="github, tool.github.get.* or openai/gpt-5"
            required
            data-autofocus
          />
          <TextInput name="reason" label="Reason" />
        </>
      ),
      confirm: 'Cut it off',
      danger: true,
      mutation: REVOKE,
      input: (answers) => ({
        environment,
        target: answers.text('target'),
        reason: answers.optional('reason'),
      }),
    });
  return (
    <ScopedButton needs="APPLY" variant="default" onClick={open}>
      Cut a tool off
    </ScopedButton>
  );
}
