import { Box, Group, Paper, SegmentedControl, SimpleGrid, Skeleton, Stack, Text } from '@mantine/core';
import { lazy, Suspense, useMemo, type ReactElement, type ReactNode } from 'react';
import { endedRuns } from '../agents/health';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { useFilter } from '../ui/filters';
import { count, dollars, duration, NONE, percent } from '../ui/format';
import { Problem } from '../ui/states';
import { Dim } from '../ui/text';
import type { ChartProps } from './chart';
import { useRunFilters } from './run-filters';

/** The chart library is the largest part of the dashboard, so the figures and the runs do not wait for it. */
const Chart = lazy(() => import('./chart'));

const SERIES = graphql(`
  query RunSeries(
    $environment: String
    $agent: String
    $version: Int
    $workflow: String
    $interval: Interval
    $last: Int
  ) {
    runSeries(
      environment: $environment
      agent: $agent
      versionNumber: $version
      workflow: $workflow
      interval: $interval
      last: $last
    ) {
      startsAt
      succeeded
      failed
      cancelled
      failureRate
      medianMs
      p95Ms
      costUsd
    }
  }
`);
type Period = ResultOf<typeof SERIES>['runSeries'][number];

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const RANGES = {
  '1h': { label: 'hour', interval: 'MINUTE', last: 60, times: CLOCK },
  '24h': { label: 'day', interval: 'HOUR', last: 24, times: CLOCK },
  '30d': { label: 'month', interval: 'DAY', last: 30, times: DATE },
} as const;

const waiting = <Skeleton h="100%" />;

const total = (periods: Period[], read: (period: Period) => number): number =>
  periods.reduce((sum, period) => sum + read(period), 0);

const TILES: Record<string, Omit<ChartProps, 'periods'> & { figure: (periods: Period[]) => ReactNode }> = {
  Volume: {
    kind: 'bars',
    format: count,
    series: [
      { name: 'succeeded', label: 'Succeeded', color: 'var(--good)' },
      { name: 'failed', label: 'Failed', color: 'var(--bad)' },
      { name: 'cancelled', label: 'Cancelled', color: 'gray.5' },
    ],
    figure: (periods) => count(total(periods, endedRuns)),
  },
  'Failure rate': {
    kind: 'lines',
    format: percent,
    top: (highest) => Math.max(Math.ceil(highest * 10), 1) / 10,
    series: [{ name: 'failureRate', label: 'Failed', color: 'var(--bad)' }],
    figure: (periods) => {
      const judged = total(periods, ({ succeeded, failed }) => succeeded + failed);
      return percent(judged > 0 ? total(periods, ({ failed }) => failed) / judged : null);
    },
  },
  'Latency, latest median': {
    kind: 'lines',
    format: duration,
    series: [
      { name: 'p95Ms', label: 'p95', color: 'indigo.3' },
      { name: 'medianMs', label: 'Median', color: 'indigo.6' },
    ],
    figure: (periods) => {
      const latest = periods.findLast(({ medianMs }) => medianMs !== null);
      if (!latest) return NONE;
      return (
        <>
          {duration(latest.medianMs)}{' '}
          <Text span size="sm" fw={400} c="dimmed" visibleFrom="xs">
            p95 {duration(latest.p95Ms)}
          </Text>
        </>
      );
    },
  },
  Cost: {
    kind: 'bars',
    format: dollars,
    series: [{ name: 'costUsd', label: 'Cost', color: 'indigo.5' }],
    figure: (periods) => dollars(total(periods, ({ costUsd }) => costUsd)),
  },
};

export function RunCharts({ agent }: { agent: string | null }): ReactElement {
  const { environment } = useViewer();
  const [chosen, setRange] = useFilter<keyof typeof RANGES>('range');
  const range = chosen && Object.hasOwn(RANGES, chosen) ? chosen : '24h';
  const { label, interval, last, times } = RANGES[range];
  const [subject] = useRunFilters(agent);
  const { data, error, refetch } = useData(SERIES, { environment, ...subject, interval, last });
  const whose = subject.version ? ` of v${subject.version}` : subject.workflow && ` of ${subject.workflow}`;
  const periods = useMemo(
    () => data?.runSeries.map((period) => ({ ...period, time: times.format(new Date(period.startsAt)) })),
    [data, times],
  );
  const isQuiet = periods && total(periods, endedRuns) === 0;

  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Dim>
          {isQuiet ? `No run${whose ?? ''}` : `Runs${whose ?? ''} that`} ended in the last {label}
        </Dim>
        <SegmentedControl
          size="xs"
          aria-label="Range"
          data={Object.keys(RANGES)}
          value={range}
          onChange={setRange}
        />
      </Group>
      <Problem error={error} retry={refetch} />
      <SimpleGrid cols={{ base: 2, lg: 4 }} spacing="sm" style={{ overflowX: 'clip' }}>
        {Object.entries(TILES).map(([title, { figure, ...chart }]) => (
          <Paper key={title} component="section" aria-label={title} p="sm" pb={6} miw={0}>
            <Dim>{title}</Dim>
            <Text size="xl" fw={600} mb={4} truncate>
              {periods ? figure(periods) : NONE}
            </Text>
            {(periods ? !isQuiet : !error) && (
              <Box h={120}>
                <Suspense fallback={waiting}>
                  {periods ? <Chart {...chart} periods={periods} /> : waiting}
                </Suspense>
              </Box>
            )}
          </Paper>
        ))}
      </SimpleGrid>
    </Stack>
  );
}
