import { useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { useMemo, type ReactElement } from 'react';
import { request } from '../../api/client';
import { graphql } from '../../api/graphql';
import { JsonView } from '../../code/json-view';
import { Copy } from '../../ui/buttons';
import { size } from '../../ui/format';
import { Pane } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { Dim } from '../../ui/text';
import { indented } from './indented';
import type { Entry } from './journal-entry';

const BODY = graphql(`
  query JournalBody($id: ID!, $position: Int!) {
    run(id: $id) {
      journalBody(position: $position)
    }
  }
`);

/** An entry's whole body. A short answer has come with its entry already. */
export async function readBody(
  id: string,
  { position, type, body, bodyBytes }: Entry,
  signal: AbortSignal,
): Promise<string> {
  const isWhole = new TextEncoder().encode(body).length === bodyBytes && !body.endsWith('\ufffd');
  if (isWhole && type === 'RESULT') return body;
  return (await request(BODY, { id, position }, signal)).run?.journalBody ?? '';
}

/** For what is made of an entry, which never changes. It can be large, so it is not kept for long. */
export const ofEntry = <Data,>(
  key: unknown[],
  read: (signal: AbortSignal) => Promise<Data>,
): UseQueryOptions<Data> => ({
  queryKey: key,
  queryFn: ({ signal }) => read(signal),
  staleTime: 'static',
  gcTime: 10_000,
});

export function EntryBody({
  title,
  runId,
  entry,
}: {
  title: string;
  runId: string;
  entry: Entry;
}): ReactElement {
  const reading = useQuery(
    ofEntry(['body', runId, entry.position], (signal) => readBody(runId, entry, signal)),
  );
  const text = useMemo(() => indented(reading.data ?? ''), [reading.data]);
  const { blob } = entry.detail;
  return (
    <Pane title={title} actions={reading.data && <Copy value={reading.data} />}>
      <Loaded from={reading}>{() => text && <JsonView label={title} text={text} />}</Loaded>
      {(blob || reading.data === '') && (
        <div style={{ padding: 'var(--cell-padding)' }}>
          <Dim>
            {blob ? `Its ${size(blob.bytes)} of content are kept in the blob store.` : 'It is empty.'}
          </Dim>
        </div>
      )}
    </Pane>
  );
}
