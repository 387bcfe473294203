import { Paper, Stack } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useCallback, useMemo, useState, type ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { useViewer } from '../shell/viewer';
import { Conflict } from './conflict';
import { DeployPanel } from './deploy-panel';
import { holdsWork, type DraftStore } from './draft-store';
import { EditorBar } from './editor-bar';
import './editor.css';
import { FileList } from './file-list';
import { findMarkers } from './merge';
import { modeFor } from '../versions/modes';
import { ForeignDraftNotice, SingleFileNotice, UnreleasedNotice } from './notices';
import { OpenFiles } from './open-files';
import { expecting, type Press } from './send-deploy';
import { isSameOrigin, nameOf, type Source } from './source';
import type { SourceFile } from './source-file';
import { useDeploy } from './use-deploy';
import { useDraft } from './use-draft';
import type { Standing } from './use-standing';

interface EditorProps {
  store: DraftStore;
  standing: Standing;
  base: Source;
  /** The key of the last deploy. */
  sentKey: string;
}

export function Editor({ store, standing, base, sentKey }: EditorProps): ReactElement {
  const { archivedAt } = useAgent();
  const { flag, can } = useViewer();
  const { tip, tipVersion } = standing;
  const draft = useDraft(store, base, modeFor(tipVersion));
  const { files, entrypoint, update } = draft;
  const deploy = useDeploy(store, draft, standing, sentKey);
  const [chosen, setChosen] = useState(entrypoint);
  const [focus, setFocus] = useState<Fault>();
  const open = useCallback((path: string, fault?: Fault): void => {
    setChosen(path);
    setFocus(fault && { ...fault });
  }, []);

  const find = (wanted: string): SourceFile | undefined => files.find(({ path }) => path === wanted);
  const file = (flag.enabled && find(chosen)) || find(entrypoint) || (files[0] as SourceFile);
  const readOnly = !can('DEPLOY') || archivedAt !== null;
  const edit = (path: string, content: string): void =>
    update({ edits: [[path, { ...find(path), path, content, base64: false }]] });

  const overlaps = useMemo(() => findMarkers(store.stored?.edits ?? []), [store.stored]);
  const faults = overlaps.length > 0 ? overlaps : deploy.faults;
  // A last attempt that failed is no change to the agent, and the author's own deploy is no conflict.
  const hasFailed = tipVersion?.status === 'FAILED';
  const isOwn = deploy.busy || standing.key !== sentKey;
  const isBehind =
    store.stored && holdsWork(store.stored) && !isSameOrigin(base, tip) && !hasFailed && !isOwn;

  /** The button and Ctrl-S deploy only what is new. A choice from the menu is meant in any case. */
  const start = (press?: Press): void => {
    const [overlap] = overlaps;
    const isUnbuilt = base.number === 0 ? flag.enabled || base.code === undefined : hasFailed;
    if (readOnly || deploy.busy) return;
    if (overlap) open(overlap.file ?? chosen, overlap);
    else if (press || draft.isEdited || isUnbuilt) deploy.start(press ?? {});
    else notifications.show({ id: 'unedited', message: `Nothing has changed since ${nameOf(base)}.` });
  };
  useHotkeys([['mod+S', () => start()]], [], true);

  return (
    <Stack gap="sm" className="editor-tab">
      {!flag.enabled && <SingleFileNotice />}
      {store.foreign && !readOnly && <ForeignDraftNotice {...store.foreign} />}
      {standing.saved?.number !== tip.number && <UnreleasedNotice draft={draft} standing={standing} />}
      {isBehind && (
        <Conflict
          draft={draft}
          standing={standing}
          onMerged={deploy.forget}
          onOverwrite={
            readOnly
              ? undefined
              : (theirs) => start({ ...deploy.refused, over: expecting(theirs, flag.enabled) })
          }
        />
      )}
      <Paper className="editor">
        {flag.enabled && (
          <FileList
            files={files}
            entrypoint={entrypoint}
            current={file.path}
            changed={draft.changed}
            faults={faults}
            onOpen={open}
            onChange={readOnly ? undefined : update}
          />
        )}
        <div className="editor-main">
          <EditorBar
            file={file}
            store={store}
            draft={draft}
            readOnly={readOnly}
            busy={deploy.busy}
            onDeploy={start}
          />
          <OpenFiles
            files={files}
            current={file}
            readOnly={readOnly}
            faults={faults}
            focus={focus}
            onEdit={edit}
          />
          <DeployPanel
            outcome={overlaps.length > 0 ? null : deploy.outcome}
            standing={standing}
            faults={faults}
            onOpen={(fault) => open(fault.file ?? chosen, fault)}
            onAgain={(press) => start({ ...deploy.asked, ...press })}
          />
        </div>
      </Paper>
    </Stack>
  );
}
