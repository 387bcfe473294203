import { useState, type ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import { Loaded, Loading } from '../ui/states';
import { holdsWork, useDraftStore, type DraftStore } from './draft-store';
import { Editor } from './editor';
import { isSameOrigin, useSource } from './source';
import { originOf } from './use-draft';
import { useLast } from './use-last';
import { useStanding, type Standing } from './use-standing';

export default function EditorTab(): ReactElement {
  const store = useDraftStore(useAgent().id);
  // The last deploy is still shown once its draft is gone.
  const [key, setKey] = useState('');
  const sentKey = store.stored?.sent?.key ?? key;
  if (sentKey !== key) setKey(sentKey);
  const { data, error, refetch } = useStanding(sentKey);
  const last = useLast(data);
  return (
    <Loaded from={{ data: last, error, refetch }}>
      {(standing) => <OnItsBase store={store} standing={standing} sentKey={sentKey} />}
    </Loaded>
  );
}

/** A draft is shown on the files that it began from. With no draft, the editor follows the agent. */
function OnItsBase(props: { store: DraftStore; standing: Standing; sentKey: string }): ReactElement {
  const { stored } = props.store;
  const pinned = stored && holdsWork(stored) ? originOf(stored) : null;
  const wanted = useSource(pinned ?? props.standing.tip);
  const data = useLast(wanted.data);
  return (
    <Loaded from={{ ...wanted, data }}>
      {(base) => (!pinned || isSameOrigin(pinned, base) ? <Editor {...props} base={base} /> : <Loading />)}
    </Loaded>
  );
}
