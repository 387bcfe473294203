import { Button, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { save } from '../../api/files';
import { graphql } from '../../api/graphql';
import { useStream } from '../../api/hooks';
import { LogView } from '../../code/log-view';
import { SMALL } from '../../ui/action';
import { Pane } from '../../ui/layout';
import { Problem } from '../../ui/states';

const RUN_LOGS = graphql(`
  subscription RunLogs($id: ID!) {
    runLogs(id: $id) {
      text
    }
  }
`);

export function RunLog({ id }: { id: string }): ReactElement {
  const {
    data: text,
    error,
    ended,
  } = useStream(RUN_LOGS, id, (before: string | null, { runLogs }) => (before ?? '') + runLogs.text);
  return (
    <Pane
      title="Log"
      actions={
        text && (
          <Button {...SMALL} onClick={() => save(`${id}.log`, new Blob([text], { type: 'text/plain' }))}>
            Download
          </Button>
        )
      }
    >
      <Problem error={error} />
      {text ? (
        <LogView label="Log" text={text} maxHeight="min(60dvh, 520px)" />
      ) : (
        <Text size="sm" c="dimmed" p={14}>
          {ended ? 'No output to show.' : 'Waiting for output…'}
        </Text>
      )}
    </Pane>
  );
}
