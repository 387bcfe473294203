import { Group, NumberInput, TextInput } from '@mantine/core';
import { headOf, refOf, type Agent } from '../agents/current-agent';
import { graphql } from '../api/graphql';
import { openAction } from '../ui/action';
import { whatEnds } from './what-ends';

const ROLLBACK = graphql(`
  mutation Rollback($input: AgentRollbackInput!) {
    agentRollback(input: $input) {
      warnings
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const PROMOTE = graphql(`
  mutation Promote($input: AgentPromoteInput!) {
    agentPromote(input: $input) {
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const WITHDRAW = graphql(`
  mutation Withdraw($input: CanaryWithdrawInput!) {
    canaryWithdraw(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const CANCEL = graphql(`
  mutation BuildCancel($input: BuildCancelInput!) {
    buildCancel(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);

const reason = (
  <TextInput name="reason" label="Reason" description="For the agent's history." data-autofocus />
);

export function openRollback(agent: Agent, versionNumber: number): void {
  openAction({
    title: `Roll back to v${versionNumber}`,
    about: `New runs use it at once, and runs under way keep their version. ${whatEnds(agent)}${agent.hasCode && !agent.activeVersion ? ' The single file that is serving is kept as a new version.' : ''} It does not undo what later versions wrote to the agent's state.`,
    fields: reason,
    confirm: 'Roll back',
    mutation: ROLLBACK,
    input: (answers) => ({
      ...refOf(agent),
      versionNumber,
      expectedVersion: headOf(agent),
      reason: answers.optional('reason'),
      force: answers.checked('force'),
    }),
    done: `${agent.name} is serving v${versionNumber}.`,
    warn: ({ warnings }) => warnings,
  });
}

export function openPromote(agent: Agent, versionNumber: number): void {
  openAction({
    title: `Promote v${versionNumber}`,
    about: `Every new run uses it, and runs under way keep their version. ${whatEnds(agent, { below: versionNumber })}`,
    fields: reason,
    confirm: 'Promote',
    mutation: PROMOTE,
    input: (answers) => ({
      ...refOf(agent),
      versionNumber,
      rehearse: !answers.checked('unrehearsed'),
      reason: answers.optional('reason'),
      force: answers.checked('force'),
    }),
    done: `${agent.name} is serving v${versionNumber}.`,
  });
}

export function openCanary(agent: Agent, versionNumber: number): void {
  openAction({
    title: `Try v${versionNumber} as a canary`,
    about: `It gets a share of new runs, and is then promoted or withdrawn by its failure rate. ${whatEnds(agent, { below: versionNumber })}`,
    fields: (
      <Group grow>
        <NumberInput
          name="percent"
          label="Percent of runs"
          defaultValue={10}
          min={1}
          max={99}
          allowDecimal={false}
          required
        />
        <NumberInput
          name="minRuns"
          label="Runs before a verdict"
          defaultValue={20}
          min={1}
          allowDecimal={false}
          required
        />
      </Group>
    ),
    confirm: 'Start',
    mutation: PROMOTE,
    input: (answers) => ({
      ...refOf(agent),
      versionNumber,
      force: answers.checked('force'),
      rehearse: !answers.checked('unrehearsed'),
      canary: { percent: Number(answers.text('percent')), minRuns: Number(answers.text('minRuns')) },
    }),
  });
}

export function openWithdraw(agent: Agent, versionNumber: number): void {
  openAction({
    title: `Withdraw v${versionNumber}`,
    about: 'It gets no more runs.',
    fields: reason,
    confirm: 'Withdraw',
    danger: true,
    mutation: WITHDRAW,
    done: `v${versionNumber} is withdrawn.`,
    input: (answers) => ({ ...refOf(agent), versionNumber, reason: answers.optional('reason') }),
  });
}

export function openCancelBuild(agent: Agent, versionNumber: number): void {
  openAction({
    title: `Stop building v${versionNumber}`,
    about: 'It is kept as a failed version. What is serving does not change.',
    confirm: 'Stop the build',
    danger: true,
    mutation: CANCEL,
    input: () => ({ ...refOf(agent), versionNumber }),
  });
}
