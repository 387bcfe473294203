import { useEffect, useMemo, useState, type ReactElement } from 'react';
import { ENTRYPOINT } from '../../../src/runtimes/files';
import { TEMPLATES } from '../../../src/runtimes/templates';
import { useAgent, type Agent } from '../agents/current-agent';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { Loaded } from '../ui/states';
import { changedPaths, findDraft, storeDraft, type Draft } from './drafts';
import { Editor } from './editor';

const SOURCE = graphql(`
  query Source($environment: String, $name: String!, $number: Int!) {
    agent(environment: $environment, name: $name) {
      code
      version(number: $number) {
        number
        status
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
  const [number] = useState(flag.enabled ? versionToOpen(agent) : 0);
  const source = useData(SOURCE, { environment, name, number }, { once: true });
  const initial = useMemo(
    () => source.data && draftOf(agent.runtime, source.data),
    [agent.runtime, source.data],
  );

  // A deploy that ended while the editor was closed has saved the draft.
  useEffect(() => {
    const [draft, version] = [findDraft(id), source.data?.agent?.version];
    if (!draft || !version || version.status === 'BUILDING' || version.status === 'FAILED') return;
    if (changedPaths({ files: draft.files, saved: version.files }).size === 0) storeDraft(id, null);
  }, [id, source.data]);

  // Only edits are kept. Otherwise the next visit loads what is there by then.
  useEffect(
    () => () => {
      const draft = findDraft(id);
      if (draft && changedPaths(draft).size === 0) storeDraft(id, null);
    },
    [id],
  );
  return <Loaded from={{ ...source, data: initial }}>{(draft) => <Editor initial={draft} />}</Loaded>;
}

/** The newest that is live or on its way. An agent whose every deploy failed opens its last attempt. */
function versionToOpen({ activeVersion, latestVersion, canary, hasCode }: Agent): number {
  const isOnItsWay = latestVersion?.status === 'BUILDING' || latestVersion?.status === 'READY';
  return (isOnItsWay || !hasCode ? latestVersion : (canary?.version ?? activeVersion))?.number ?? 0;
}

function draftOf(runtime: Agent['runtime'], { agent }: ResultOf<typeof SOURCE>): Draft {
  const { version, code } = agent ?? {};
  if (version) return { files: version.files, saved: version.files, basedOn: version.number };
  const texts = typeof code === 'string' ? { [ENTRYPOINT[runtime]]: code } : TEMPLATES[runtime];
  const files = Object.entries(texts).map(([path, content]) => ({ path, content, base64: false }));
  return { files, saved: files, basedOn: 0 };
}
