import { Alert, Group, Stack, Text } from '@mantine/core';
import { memo, type ReactElement, type ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useData } from '../../api/hooks';
import { JsonPane } from '../../code/json-view';
import { useViewer } from '../../shell/viewer';
import { count, dollars, duration, exactTime, shortId } from '../../ui/format';
import { Loaded } from '../../ui/states';
import { Mono, TextLink } from '../../ui/text';
import { ModelCall } from '../conversation/model-call';
import { EntryBody } from '../parts/entry-body';
import type { Entry } from '../parts/journal-entry';
import { Remedy } from '../parts/remedy';
import { isTimed, type Span } from './span';
import { KINDS, StateTag } from './span-row';

/** How far to look for the turn that follows one, among those of conversations that run beside it. */
const MAX_LATER_TURNS = 16;

const CHILD = graphql(`
  query ChildRun($id: ID!) {
    run(id: $id) {
      status
      finishedAt
      params
      output
    }
  }
`);

interface InspectorProps {
  span: Span;
  spans: Span[];
  /** When the run was dispatched. */
  since: number;
}

/** All that is known of one span. */
export const Inspector = memo(function Inspector({ span, spans, since }: InspectorProps): ReactElement {
  const [Icon, kindName] = KINDS[span.kind];
  const { remedy, error = span.child?.error } = span.last?.detail ?? {};
  return (
    <Stack component="section" aria-label="Details" tabIndex={0} className="inspector" gap="sm">
      <div data-kind={span.kind} data-state={span.state}>
        <Group gap="xs" wrap="nowrap">
          <span className="span-icon" role="img" aria-label={kindName}>
            <Icon size={13} />
          </span>
          <Text fw={600} className="prose">
            {span.name}
          </Text>
          <StateTag span={span} />
        </Group>
        <Figures span={span} since={since} />
      </div>
      {error && (
        <Alert color="red" role="note" title={<Mono>{error.code}</Mono>} className="prose">
          {error.message}
        </Alert>
      )}
      {remedy && <Remedy yaml={remedy} />}
      <Contents span={span} spans={spans} />
    </Stack>
  );
});

function Figures({ span, since }: Omit<InspectorProps, 'spans'>): ReactElement {
  const { kind, start, end, use, last } = span;
  const { usage, status, estimated, masked, decidedBy } = last?.detail ?? {};
  const of = (part: number | undefined, name: string): string => (part ? `, ${count(part)} ${name}` : '');
  const about = estimated ? 'about ' : '';
  const figures: Record<string, ReactNode> = {
    At: Number.isFinite(start) && (
      <span title={exactTime(new Date(start).toISOString())}>+{duration(Math.max(start - since, 0))}</span>
    ),
    Took: end !== null && isTimed(span) && duration(end - start),
    Status: (kind === 'model' || kind === 'tool') && status,
    'Tokens in':
      use.tokensIn > 0 && `${about}${count(use.tokensIn)}${of(usage?.cache_read_tokens, 'cached')}`,
    'Tokens out':
      use.tokensOut > 0 &&
      `${about}${count(use.tokensOut)}${of(usage?.output_reasoning_tokens, 'reasoning')}`,
    Cost: use.costUsd > 0 && about + dollars(use.costUsd),
    By: decidedBy,
    'Secrets masked': masked,
  };
  return (
    <dl className="span-figures">
      {Object.entries(figures).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

function Contents({ span, spans }: Omit<InspectorProps, 'since'>): ReactNode {
  const { kind, runId, first, last, child, about } = span;
  const body = (title: string, entry: Entry): ReactElement => <EntryBody {...{ title, runId, entry }} />;
  const words = (
    <Text size="sm" className="prose">
      {about}
    </Text>
  );
  if (child) return <ChildRun id={child.id} />;
  if (!first) return last ? body('Value', last) : words;
  const answered = last?.type === 'RESULT' ? last : undefined;
  if (kind === 'model')
    return <ModelCall runId={runId} asked={first} answered={answered} later={turnsAfter(span, spans)} />;
  const { line } = first.detail;
  return (
    <>
      {line && <span className="mono prose">{line}</span>}
      {last?.type === 'DECISION' && words}
      {body('Arguments', first)}
      {last?.detail.status === 'EDITED' && body('Arguments as edited', last)}
      {answered?.detail.status !== undefined && body('Result', answered)}
    </>
  );
}

function turnsAfter({ runId, last }: Span, spans: Span[]): Entry[] {
  return spans
    .flatMap((each) => (each.kind === 'model' && each.runId === runId && each.first) || [])
    .filter(({ position }) => position > (last?.position ?? Infinity))
    .sort((a, b) => a.position - b.position)
    .slice(0, MAX_LATER_TURNS);
}

function ChildRun({ id }: { id: string }): ReactElement {
  const { to } = useViewer();
  return (
    <>
      <Text size="sm">
        <TextLink to={to('runs', id)}>Open run {shortId(id)}</TextLink>
      </Text>
      <Loaded from={useData(CHILD, { id }, { until: ({ run }) => run?.finishedAt !== null })}>
        {({ run }) => (
          <>
            <JsonPane title="Its params" value={run?.params} />
            {run?.status === 'SUCCEEDED' && <JsonPane title="Its output" value={run.output} />}
          </>
        )}
      </Loaded>
    </>
  );
}
