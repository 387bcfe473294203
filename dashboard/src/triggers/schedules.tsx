import { Group, Text, TextInput } from '@mantine/core';
import { CalendarClock } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { timeColumn } from '../ui/columns';
import { editOf, OVERWRITE } from '../ui/edit';
import { pretty } from '../ui/format';
import { JsonField } from '../ui/json-field';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Mono } from '../ui/text';
import { targetIn, TRIGGER, triggerColumns, TriggerFields } from './trigger';

const SCHEDULES = graphql(
  `
    query Schedules($environment: String, $after: String) {
      schedules(environment: $environment, after: $after) {
        nodes {
          ...Trigger
          cron
          timeZone
          params
          nextTimes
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
  mutation ScheduleSet($input: ScheduleSetInput!) {
    scheduleSet(input: $input) {
      userErrors {
        code
        message
        field
      }
    }
  }
`);
type Schedule = ResultOf<typeof SCHEDULES>['schedules']['nodes'][number];

export function Schedules(): ReactElement {
  const viewer = useViewer();
  const { environment } = viewer;
  const columns = triggerColumns<Schedule>(
    viewer,
    [
      {
        title: 'When',
        from: 'md',
        cell: ({ cron, timeZone }) => (
          <>
            <Mono>{cron}</Mono>
            <Text size="xs" c="dimmed">
              {timeZone}
            </Text>
          </>
        ),
      },
      timeColumn('Next', ({ nextTimes, paused }) => (paused ? null : nextTimes[0]), 'lg'),
    ],
    (schedule) => openSchedule(environment, schedule),
  );
  return (
    <Pane
      title="Schedules"
      actions={
        <ScopedButton {...SMALL} needs="RUN" onClick={() => openSchedule(environment)}>
          New schedule
        </ScopedButton>
      }
    >
      <PagedRows
        pages={usePages(SCHEDULES, { environment }, ({ schedules }) => schedules)}
        keyOf={({ id }) => id}
        columns={columns}
        empty={
          <Empty icon={CalendarClock} title="No schedules yet">
            A schedule starts a run at the times of a cron line.
          </Empty>
        }
      />
    </Pane>
  );
}

function openSchedule(environment: string, schedule?: Schedule): void {
  openAction({
    title: schedule ? `Edit ${schedule.name}` : 'New schedule',
    fields: (
      <>
        <TriggerFields trigger={schedule} />
        <Group grow gap="xs">
          <TextInput
            name="cron"
            label="Cron line"
            placeholder="0 9 * * MON-FRI"
            defaultValue={schedule?.cron}
            required
          />
          <TextInput
            name="timeZone"
            label="Time zone"
            defaultValue={schedule?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
            required
          />
        </Group>
        <JsonField name="params" label="Params" defaultValue={schedule && pretty(schedule.params)} />
      </>
    ),
    overrides: [OVERWRITE],
    confirm: 'Save',
    mutation: SET,
    input: (answers) => ({
      environment,
      name: answers.text('name'),
      ...editOf(schedule, answers, {
        ...targetIn(answers),
        cron: answers.text('cron'),
        timeZone: answers.text('timeZone'),
        params: answers.json('params') ?? {},
      }),
    }),
  });
}
