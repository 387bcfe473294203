import { Group, Stack, Text } from '@mantine/core';
import {
  AlarmClock,
  GitFork,
  Hand,
  ListOrdered,
  MessageCircleQuestion,
  Radio,
  type LucideIcon,
} from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { graphql, type FragmentOf } from '../../api/graphql';
import { useViewer } from '../../shell/viewer';
import { ScopedButton, SMALL } from '../../ui/action';
import { count, exactTime, shortId } from '../../ui/format';
import { Pane } from '../../ui/layout';
import { Dim, Mono, TextLink } from '../../ui/text';
import { Time } from '../../ui/time';
import { openSignal } from '../run.dialogs';

const WAIT = graphql(`
  fragment Wait on Wait {
    id
    kind
    signal
    createdAt
    expiresAt
    child {
      id
    }
  }
`);
export const WAITS = graphql(
  `
    fragment Waits on Run {
      id
      waits {
        ...Wait
      }
      behind {
        id
        waits {
          ...Wait
        }
      }
    }
  `,
  [WAIT],
);
type Wait = FragmentOf<typeof WAIT>;

const MAX_SHOWN = 10;

const KINDS: Record<Wait['kind'], [icon: LucideIcon, name: string]> = {
  APPROVAL: [Hand, 'A decision on a call'],
  QUESTION: [MessageCircleQuestion, 'An answer to its question'],
  SLEEP: [AlarmClock, 'The end of a sleep'],
  SIGNAL: [Radio, 'The signal'],
  CHILD: [GitFork, 'The result of its child'],
  CHILDREN: [GitFork, 'The end of its children'],
};

/** What a run waits for, or the turn that it is queued behind and what that one waits for. */
export function RunWaits({ run }: { run: FragmentOf<typeof WAITS> }): ReactNode {
  const { to } = useViewer();
  const { behind } = run;
  const { id, waits } = behind ?? run;
  if (!behind && waits.length === 0) return null;
  // Among a thousand waits for children, the one that a person can end must not be cut off.
  const shown = waits
    .toSorted((a, b) => Number(a.kind === 'CHILD') - Number(b.kind === 'CHILD'))
    .slice(0, MAX_SHOWN);
  return (
    <Pane title="Waiting for">
      <Stack gap="sm" p="var(--cell-padding)">
        {behind && (
          <Line icon={ListOrdered}>
            Run <TextLink to={to('runs', id)}>{shortId(id)}</TextLink>, an earlier turn of its session
            {waits.length > 0 && ', which waits for:'}
          </Line>
        )}
        {shown.map((wait) => (
          <WaitLine key={wait.id} runId={id} wait={wait} />
        ))}
        {waits.length > shown.length && <Dim>And {count(waits.length - shown.length)} more.</Dim>}
      </Stack>
    </Pane>
  );
}

export function WaitLine({ runId, wait }: { runId: string; wait: Wait }): ReactElement {
  const { to } = useViewer();
  const { kind, signal, child, createdAt, expiresAt } = wait;
  const [icon, name] = KINDS[kind];
  const send = signal !== null && (
    <ScopedButton
      {...SMALL}
      needs="RUN"
      aria-label={`Send ${signal}`}
      onClick={() => openSignal(runId, signal)}
    >
      Send it
    </ScopedButton>
  );
  return (
    <Line icon={icon} action={send}>
      {name} {signal !== null && <Mono>{signal}</Mono>}
      {child && <TextLink to={to('runs', child.id)}>{shortId(child.id)}</TextLink>}
      <br />
      <Dim>
        Began <Time at={createdAt} />.{' '}
        {expiresAt && (
          <>
            {kind === 'SLEEP' ? 'Wakes' : 'Times out'} <Time at={expiresAt} />, on {exactTime(expiresAt)}.
          </>
        )}
      </Dim>
    </Line>
  );
}

function Line({
  icon: Icon,
  action,
  children,
}: {
  icon: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}): ReactElement {
  return (
    <Group gap="sm" wrap="nowrap" align="flex-start">
      <Icon size={16} style={{ flexShrink: 0, marginTop: 2 }} />
      <Text size="sm" flex={1} miw={0} className="prose">
        {children}
      </Text>
      {action}
    </Group>
  );
}
