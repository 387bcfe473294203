import { Group, Progress } from '@mantine/core';
import type { ReactElement } from 'react';
import { refOf, useAgent } from '../agents/current-agent';
import { ScopedButton, SMALL } from '../ui/action';
import { count, percent } from '../ui/format';
import { Facts, Pane } from '../ui/layout';
import { Status } from '../ui/status';
import { Time } from '../ui/time';
import type { Canary } from './canary.fragment';
import { openPromote, openWithdraw } from './version.actions';

const failing = (failures: number, runs: number): string =>
  runs === 0 ? 'No runs yet' : `${count(failures)} of ${count(runs)} (${percent(failures / runs)})`;

export function CanaryProgress({ canary }: { canary: Canary }): ReactElement {
  const ref = refOf(useAgent());
  const { version, baseline, evidence, minRuns, state } = canary;
  const settled = Math.min(evidence?.settled ?? 0, minRuns);
  const actions = (
    <Group gap="xs">
      <ScopedButton {...SMALL} needs="DEPLOY" onClick={() => openWithdraw(ref, version.number)}>
        Withdraw
      </ScopedButton>
      <ScopedButton {...SMALL} needs="DEPLOY" onClick={() => openPromote(ref, version.number)}>
        Promote now
      </ScopedButton>
    </Group>
  );
  return (
    <Pane
      title={`Canary: v${version.number} on ${canary.percent}% of runs`}
      actions={state === 'RUNNING' ? actions : <Status of={state} />}
    >
      <Facts
        of={{
          'Runs needed for a verdict': state === 'RUNNING' && (
            <Group gap="xs" wrap="nowrap" style={{ whiteSpace: 'nowrap' }}>
              <Progress
                value={(settled / minRuns) * 100}
                color="violet"
                size={6}
                flex="0 1 140px"
                aria-label="Runs so far"
              />
              {`${settled} of ${minRuns}`}
            </Group>
          ),
          [`Failed on v${version.number}`]: evidence && failing(evidence.failures, evidence.runs),
          [`Failed on v${baseline.number}`]:
            evidence && failing(evidence.baselineFailures, evidence.baselineRuns),
          Started: <Time at={canary.startedAt} />,
          Reason: canary.reason,
        }}
      />
    </Pane>
  );
}
