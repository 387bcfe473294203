import { BarChart, LineChart, type ChartSeries } from '@mantine/charts';
import '@mantine/charts/styles.css';
import { memo, type ReactElement } from 'react';

export interface ChartProps {
  kind: 'bars' | 'lines';
  series: ChartSeries[];
  format: (value: number) => string;
  /** Where its axis ends, given the highest value. */
  top?: (highest: number) => number;
  periods: { time: string }[];
}

function Chart({ kind, series, format, top, periods }: ChartProps): ReactElement {
  const common = {
    h: '100%',
    pl: 8,
    styles: { tooltip: { minWidth: 0, whiteSpace: 'nowrap' } },
    tooltipProps: { wrapperStyle: { zIndex: 1 } },
    series,
    data: periods,
    dataKey: 'time',
    valueFormatter: format,
    tickLine: 'none',
    gridProps: { syncWithTicks: true },
    xAxisProps: { minTickGap: 28, height: 28, interval: 'equidistantPreserveStart' },
    yAxisProps: { domain: [0, top ?? 'auto'], width: 'auto', tickCount: 3, interval: 0, padding: { top: 8 } },
  } as const;
  if (kind === 'bars') return <BarChart {...common} type="stacked" />;
  return (
    <LineChart
      {...common}
      curveType="linear"
      strokeWidth={1.5}
      connectNulls={false}
      dotProps={{ r: 1.5, strokeWidth: 0 }}
    />
  );
}

export default memo(Chart);
