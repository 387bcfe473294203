import { BarChart, LineChart } from '@mantine/charts';
import '@mantine/charts/styles.css';
import { Group, Paper, SegmentedControl, SimpleGrid, Skeleton, Stack, Text } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { endedRuns } from '../agents/health';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { useFilter } from '../ui/filters';
import { count, dollars, duration, NONE, percent } from '../ui/format';
import { Dim } from '../ui/layout';
import { Problem } from '../ui/states';

const SERIES = graphql(`
  query RunSeries($environment: String, $agent: String, $interval: Interval, $last: Int) {
    runSeries(environment: $environment, agent: $agent, interval: $interval, last: $last) {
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

const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const RANGES = {
  '1h': { label: 'Hour', interval: 'MINUTE', last: 60, format: CLOCK },
  '24h': { label: 'Day', interval: 'HOUR', last: 24, format: CLOCK },
  '30d': {
    label: 'Month',
    interval: 'DAY',
    last: 30,
    format: { month: 'short', day: 'numeric', timeZone: 'UTC' },
  },
} as const;

export function RunCharts({ agent }: { agent: string | null }): ReactElement {
  const { environment } = useViewer();
  const [chosen, setRange] = useFilter<keyof typeof RANGES>('range');
  const range = chosen && Object.hasOwn(RANGES, chosen) ? chosen : '24h';
  const { interval, last, format } = RANGES[range];
  const { data, error, refetch } = useData(SERIES, { environment, agent, interval, last });
  const periods =
    data?.runSeries.map((period) => ({
      ...period,
      time: new Date(period.startsAt).toLocaleString(undefined, format),
    })) ?? [];
  const total = (read: (period: (typeof periods)[number]) => number): number =>
    periods.reduce((sum, period) => sum + read(period), 0);
  const failed = total((period) => period.failed);
  const judged = failed + total((period) => period.succeeded);
  const latest = periods.findLast(({ medianMs }) => medianMs !== null);
  const chart = (formatter: (value: number) => string) => ({
    h: 120,
    pl: 8,
    gridProps: { syncWithTicks: true },
    data: periods,
    dataKey: 'time',
    tickLine: 'none' as const,
    valueFormatter: formatter,
    xAxisProps: { minTickGap: 28, height: 28, interval: 'equidistantPreserveStart' as const },
    yAxisProps: { width: 'auto' as const, tickCount: 3, interval: 0, padding: { top: 8 } },
  });
  const lines = {
    curveType: 'linear',
    strokeWidth: 1.5,
    connectNulls: false,
    dotProps: { r: 1.5, strokeWidth: 0 },
  } as const;
  const tile = (title: string, figure: ReactNode, children: ReactNode): ReactElement => (
    <Paper component="section" aria-label={title} p="sm" pb={6} miw={0}>
      <Dim>{title}</Dim>
      <Text size="xl" fw={600} mb={4} truncate>
        {data ? figure : '\u00a0'}
      </Text>
      {data ? children : <Skeleton h={120} />}
    </Paper>
  );

  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Dim>Runs that ended in the last {RANGES[range].label.toLowerCase()}</Dim>
        <SegmentedControl
          size="xs"
          aria-label="Range"
          data={Object.keys(RANGES)}
          value={range}
          onChange={setRange}
        />
      </Group>
      <Problem error={error} retry={refetch} />
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 4 }} spacing="sm">
        {tile(
          'Volume',
          count(total(endedRuns)),
          <BarChart
            {...chart(count)}
            type="stacked"
            series={[
              { name: 'succeeded', label: 'Succeeded', color: 'var(--good)' },
              { name: 'failed', label: 'Failed', color: 'var(--bad)' },
              { name: 'cancelled', label: 'Cancelled', color: 'gray.5' },
            ]}
          />,
        )}
        {tile(
          'Failure rate',
          percent(judged > 0 ? failed / judged : null),
          <LineChart
            {...chart(percent)}
            {...lines}
            series={[{ name: 'failureRate', label: 'Failed', color: 'var(--bad)' }]}
          />,
        )}
        {tile(
          'Latency',
          latest ? (
            <>
              {duration(latest.medianMs)} <Dim>latest median, p95 {duration(latest.p95Ms)}</Dim>
            </>
          ) : (
            NONE
          ),
          <LineChart
            {...chart(duration)}
            {...lines}
            series={[
              { name: 'p95Ms', label: 'p95', color: 'indigo.3' },
              { name: 'medianMs', label: 'Median', color: 'indigo.6' },
            ]}
          />,
        )}
        {tile(
          'Cost',
          dollars(total(({ costUsd }) => costUsd)),
          <BarChart {...chart(dollars)} series={[{ name: 'costUsd', label: 'Cost', color: 'indigo.5' }]} />,
        )}
      </SimpleGrid>
    </Stack>
  );
}
