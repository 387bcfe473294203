import { useState, type ReactElement } from 'react';
import { ENTRYPOINT } from '../../../src/runtimes/files';
import { TEMPLATES } from '../../../src/runtimes/templates';
import { useAgent, type Agent } from '../agents/current-agent';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { Loaded } from '../ui/states';
import { useStoredDraft } from './draft-store';
import { Editor } from './editor';
import type { Source } from './use-draft';

const SOURCE = graphql(`
  query Source($environment: String, $name: String!, $number: Int!) {
    agent(environment: $environment, name: $name) {
      code
      version(number: $number) {
        number
        entrypoint
        files {
          path
          content
          base64
        }
      }
    }
  }
`);

export default function EditorTab(): ReactElement {
  const agent = useAgent();
  const { id, environment, name } = agent;
  const { flag } = useViewer();
  const { stored } = useStoredDraft(id);
  const [number] = useState(flag.enabled ? versionToOpen(agent, stored !== null) : 0);
  return (
    <Loaded from={useData(SOURCE, { environment, name, number }, { once: true })}>
      {(result) => <Editor opened={sourceOf(agent.runtime, result)} />}
    </Loaded>
  );
}

/** The newest that is live or on its way. An agent whose every deploy failed opens its last attempt. */
function versionToOpen({ activeVersion, latestVersion, canary, hasCode }: Agent, hasDraft: boolean): number {
  // A draft must not be taken for deployed while its build can still fail.
  const isOnItsWay = latestVersion?.status === 'READY' || (latestVersion?.status === 'BUILDING' && !hasDraft);
  return (isOnItsWay || !hasCode ? latestVersion : (canary?.version ?? activeVersion))?.number ?? 0;
}

function sourceOf(runtime: Agent['runtime'], { agent }: ResultOf<typeof SOURCE>): Source {
  if (agent?.version) return agent.version;
  const texts = typeof agent?.code === 'string' ? { [ENTRYPOINT[runtime]]: agent.code } : TEMPLATES[runtime];
  const files = Object.entries(texts).map(([path, content]) => ({ path, content, base64: false }));
  return { number: 0, entrypoint: ENTRYPOINT[runtime], files };
}
