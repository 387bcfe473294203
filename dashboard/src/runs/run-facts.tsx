import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { between, count, dollars, shortDigest, shortId } from '../ui/format';
import { Facts, Pane } from '../ui/layout';
import { Mono, TextLink } from '../ui/text';
import { Time } from '../ui/time';
import { RUN_ROW } from './run-list';
import type { Outline } from './timeline/outline';
import { totalOf } from './timeline/span';
import { storyOf } from './timeline/story';

export const RUN_FACTS = graphql(
  `
    fragment RunFacts on Run {
      ...RunRow
      session
      snapshot {
        digest
      }
      parent {
        id
      }
    }
  `,
  [RUN_ROW],
);

export function RunFacts({
  run,
  outline,
}: {
  run: FragmentOf<typeof RUN_FACTS>;
  outline?: Outline | null;
}): ReactElement {
  const { to } = useViewer();
  const { agent, version, snapshot, parent, session, step, workflow } = run;
  const { tokensIn, tokensOut } = totalOf(outline?.isWhole ? storyOf(outline) : []);
  return (
    <Pane>
      <Facts
        of={{
          Agent: agent && <TextLink to={to('agents', agent.name)}>{agent.name}</TextLink>,
          Workflow: workflow && (
            <TextLink to={parent && step ? to('runs', parent.id) : `${to('runs')}?workflow=${workflow}`}>
              {workflow}
            </TextLink>
          ),
          Parent: parent && !step && <TextLink to={to('runs', parent.id)}>{shortId(parent.id)}</TextLink>,
          Session: agent && session && (
            <TextLink to={`${to('agents', agent.name, 'state')}?session=${encodeURIComponent(session)}`}>
              {session}
            </TextLink>
          ),
          Local: run.local && 'No statistic counts it, and its state was a copy',
          Version:
            agent &&
            (version ? (
              <TextLink to={to('agents', agent.name, 'versions', version.number)}>v{version.number}</TextLink>
            ) : run.local && !parent ? (
              "Its author's working copy"
            ) : (
              'Single file'
            )),
          Snapshot: snapshot ? (
            <TextLink to={`${to('authority')}?snapshot=${snapshot.digest}`}>
              <Mono>{shortDigest(snapshot.digest)}</Mono>
            </TextLink>
          ) : (
            'None'
          ),
          Started: <Time at={run.createdAt} />,
          By: run.createdBy,
          Duration: between(run.startedAt, run.finishedAt),
          [outline?.children.length ? 'Its own tokens' : 'Tokens']:
            tokensIn + tokensOut > 0 && `${count(tokensIn)} in, ${count(tokensOut)} out`,
          Cost: dollars(run.costUsd),
        }}
      />
    </Pane>
  );
}
