import { Group, Progress } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { useAgent } from '../agents/current-agent';
import { useViewer } from '../shell/viewer';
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
  const agent = useAgent();
  const { flag } = useViewer();
  const { version, baseline, evidence, minRuns, state } = canary;
  const settled = Math.min(evidence?.settled ?? 0, minRuns);
  const share = `on ${canary.percent}% of runs`;
  const standing =
    state !== 'RUNNING' ? `was ${share}` : flag.enabled ? share : 'gets no runs while versioning is off';
  const actions = (
    <Group gap="xs">
      <ScopedButton {...SMALL} needs="DEPLOY" onClick={() => openWithdraw(agent, version.number)}>
        Withdraw
      </ScopedButton>
      {flag.enabled && (
        <ScopedButton {...SMALL} needs="DEPLOY" onClick={() => openPromote(agent, version.number)}>
          Promote now
        </ScopedButton>
      )}
    </Group>
  );
  return (
    <Pane
      title={`Canary: v${version.number} ${standing}`}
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
          Ended: canary.endedAt && <Time at={canary.endedAt} />,
        }}
      />
      {canary.reason && <Facts cols={1} of={{ Reason: canary.reason }} />}
    </Pane>
  );
}

/** The agent's canary while it runs. One that was withdrawn stays until a newer version has gone live. */
export function LatestCanary(): ReactNode {
  const { latestCanary: canary, activeVersion } = useAgent();
  const isNews =
    canary?.state === 'WITHDRAWN' && activeVersion && canary.version.number > activeVersion.number;
  return (isNews || canary?.state === 'RUNNING') && <CanaryProgress canary={canary} />;
}
