import { SegmentedControl } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactElement, type ReactNode } from 'react';
import { Loaded } from '../../ui/states';
import { EntryBody, ofEntry, readBody } from '../parts/entry-body';
import type { Entry } from '../parts/journal-entry';
import { Conversation } from './conversation';
import type { ToolCall, ToolResult } from './message';
import { callsIn, gistOf, readAnswer, readPrompt, resultsOf } from './read';

/** A row's few words are not worth a larger download. */
const MAX_GIST_BYTES = 1024 * 1024;

interface ModelCallProps {
  runId: string;
  asked: Entry;
  answered?: Entry;
  /** The model calls that began next. One of them may bring the results of this one's tool calls. */
  later: Entry[];
}

export function ModelCall({ runId, asked, answered, later }: ModelCallProps): ReactElement {
  const [view, setView] = useState('Conversation');
  const turn = useQuery(
    ofEntry(['turn', runId, asked.position, answered?.position], async (signal) => {
      const [request, reply] = await Promise.all([
        readBody(runId, asked, signal),
        answered ? readBody(runId, answered, signal) : '',
      ]);
      return { prompt: readPrompt(request, asked.detail.line), answer: readAnswer(reply) };
    }),
  );
  const calls = callsIn(turn.data?.answer?.messages ?? []);
  const results = useQuery({
    ...ofEntry(['results', runId, asked.position, calls.length, later.length], (signal) =>
      findResults(runId, calls, later, signal),
    ),
    enabled: calls.length > 0,
  }).data;
  const rawAnswer = answered && answered.bodyBytes > 0 && (
    <EntryBody title="Answer" runId={runId} entry={answered} />
  );

  return (
    <Loaded from={turn}>
      {({ prompt, answer }) => (
        <>
          {prompt && (
            <SegmentedControl
              size="xs"
              w="fit-content"
              aria-label="Show the call as"
              data={['Conversation', 'Raw']}
              value={view}
              onChange={setView}
            />
          )}
          {prompt && view === 'Conversation' ? (
            <>
              <Conversation
                prompt={prompt}
                answer={answer}
                results={
                  new Map(calls.flatMap((call, index) => (results?.[index] ? [[call, results[index]]] : [])))
                }
              />
              {!answer && rawAnswer}
            </>
          ) : (
            <>
              <EntryBody title="Request" runId={runId} entry={asked} />
              {rawAnswer}
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

/** In the order of the calls. */
async function findResults(
  runId: string,
  calls: ToolCall[],
  later: Entry[],
  signal: AbortSignal,
): Promise<(ToolResult | undefined)[]> {
  for (const entry of later) {
    const prompt = readPrompt(await readBody(runId, entry, signal), entry.detail.line);
    const found = prompt && resultsOf(calls, prompt);
    if (found?.size) return calls.map((call) => found.get(call));
  }
  return [];
}

/** What a model answered, in a few words. `isWanted` holds the download back while its row is only passing by. */
export function Gist({
  runId,
  answered,
  isWanted,
}: {
  runId: string;
  answered: Entry;
  isWanted: boolean;
}): ReactNode {
  return useQuery({
    ...ofEntry(['gist', runId, answered.position], async (signal) => {
      const answer = readAnswer(await readBody(runId, answered, signal));
      return answer ? gistOf(answer) : '';
    }),
    gcTime: 300_000,
    enabled: isWanted && answered.bodyBytes <= MAX_GIST_BYTES,
  }).data;
}
