import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useStream } from '../../api/hooks';
import { LogView } from '../../code/log-view';
import { Copy } from '../../ui/action';
import { Pane } from '../../ui/layout';
import { Problem } from '../../ui/states';
import { addEvent, type StreamText } from './stream-text';

const RUN_EVENTS = graphql(`
  subscription RunEvents($id: ID!) {
    runEvents(id: $id) {
      position
      value
      replacesFrom
    }
  }
`);

/** What the run emits, live. There is nothing to see until it has emitted a value. */
export function RunStream({ id }: { id: string }): ReactNode {
  const { data, error } = useStream(RUN_EVENTS, id, (before: StreamText | null, { runEvents }) =>
    addEvent(before, runEvents),
  );
  if (!data) return <Problem error={error} />;
  return (
    <Pane title="Stream" actions={<Copy value={data.text} />}>
      <Problem error={error} />
      <LogView key={data.retractions} label="Stream" text={data.text} maxHeight="min(60dvh, 520px)" />
    </Pane>
  );
}
